"""Maya's interface: the tree of controls, script jobs, and a user who works them."""
