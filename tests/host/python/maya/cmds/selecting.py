"""The selection, and the modes that widen it."""

from __future__ import annotations

from typing import Any

from stand_in import selection
from stand_in.session import session
from stand_in.ui.state import ui

__all__ = ["ls", "select", "softSelect", "symmetricModelling"]


def select(
    *names: Any,
    add: bool = False,
    replace: bool = False,
    deselect: bool = False,
    clear: bool = False,
    noExpand: bool = False,
) -> None:
    items = [
        item for name in selection.flat(names) for item in selection.parse(session.scene, name)
    ]
    if deselect:
        items = selection.without(session.selection, items)
    elif add:
        items = session.selection + items
    session.undo.swap(session.select, session.selection, selection.merged(items))


def ls(*names: Any, long: bool = False, flatten: bool = False, **flags: Any) -> list[str]:
    scene, given = session.scene, list(selection.flat(names))
    wanted_type, selected = flags.pop("type", None), flags.pop("selection", False)
    hilited, uuid = flags.pop("hilite", False), flags.pop("uuid", False)
    if flags:
        raise TypeError(f"Invalid flag '{next(iter(flags))}'")
    if selected:
        items = session.selection
    elif hilited:
        items = [selection.Item(node) for node in ui.hilited if node in scene.living()]
    elif given:
        known = [name for name in given if scene.matches(name.partition(".")[0])]
        items = [item for name in known for item in selection.parse(scene, name)]
        items += [selection.Item(node) for node in scene.living() if node.uuid in given]
    else:
        items = [selection.Item(node) for node in scene.living()]
    items = [item for item in items if wanted_type in (None, item.node.type)]
    if uuid:
        return [item.node.uuid for item in items]
    return [text for item in items for text in item.names(scene, long, flatten)]


def softSelect(
    *,
    softSelectEnabled: bool,
    softSelectDistance: float = 5.0,
    softSelectCurve: str = "",
    softSelectFalloff: int = 0,
) -> None:
    """The falloff is always linear, and by distance in space. Mode 2 reaches other meshes."""
    session.soft_falloff_is_global = softSelectFalloff == 2
    session.soft_radius = softSelectDistance if softSelectEnabled else None


def symmetricModelling(*, symmetry: bool, about: str = "world", axis: str = "x") -> None:
    """The mirror is always the world's YZ plane."""
    session.symmetry = bool(symmetry)
