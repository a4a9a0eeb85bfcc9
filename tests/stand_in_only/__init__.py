"""Tests that need the switches of the stand-in."""
