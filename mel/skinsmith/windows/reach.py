"""The choice of what a window's command covers."""

from __future__ import annotations

from .. import api
from .options import Choice
from .scene import require_selection

SELECTION = {"selection": ("Selection", "The selected components, or all of a selected mesh.")}
MESHES = {"meshes": ("Whole mesh", "All of each mesh that is selected, or has a part selected.")}
SCENE = {"scene": ("Scene", "Every skinned polygon mesh, whatever is selected.")}


def covered(reach: Choice) -> tuple[list[str] | None, bool]:
    """A command's `objects` and `whole_scene`."""
    if reach.get() in SCENE:
        return None, True
    require_selection("a skinned mesh or its components")
    if reach.get() in SELECTION:
        return None, False
    return [skin.shape for skin in api.influences(names_only=True).skins], False
