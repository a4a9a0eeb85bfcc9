"""Tests that use only `maya.cmds`, and so run on the stand-in and under a real mayapy alike."""
