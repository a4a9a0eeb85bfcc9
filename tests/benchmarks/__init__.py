"""Measurements on the stand-in, which `cargo xtask bench` runs."""

import maya.standalone

# It puts the module's scripts on the path.
maya.standalone.initialize()
