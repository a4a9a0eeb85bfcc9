"""Starts the stand-in as mayapy's module of this name starts Maya."""

from stand_in import modules


def initialize(name: str = "python") -> None:
    modules.add_scripts_to_path()


def uninitialize() -> None:
    """Maya doesn't unload its plug-ins at exit."""
