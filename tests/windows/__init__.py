"""The menu, the windows and the installer, worked as a user works them. Stand-in only."""
