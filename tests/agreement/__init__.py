"""Tests that compare the plug-in with the command line."""
