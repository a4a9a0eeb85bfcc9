"""A small, hostile imitation of Maya. `session.session` holds its state and its switches."""
