"""What the windows hold on to in the scene, and how they point at it."""

from __future__ import annotations

from typing import Iterable, Sequence

from maya import cmds

from .._calls import SkinsmithError


class Node:
    """A node, followed through renames, a deletion that is undone, and a scene that is reopened."""

    def __init__(self, name: str) -> None:
        self.last_name = name
        self._uuids = cmds.ls(name, uuid=True)

    def name(self) -> str | None:
        """None when it isn't in the scene."""
        names = cmds.ls(self._uuids) if self._uuids else []
        # Two references to one file share their UUIDs.
        if self.last_name not in names:
            if len(names) != 1:
                return None
            self.last_name = names[0]
        return self.last_name


class Highlight:
    """Shows nodes in the viewport through the hilite list, which leaves the selection alone."""

    def __init__(self) -> None:
        self._ours: list[Node] = []

    def show(self, paths: Iterable[str]) -> None:
        wanted = set(paths)
        ours = {path: node for node in self._ours for path in _long_names(node)}
        lit = set(cmds.ls(hilite=True, long=True) or ())
        stale, missing = (ours.keys() - wanted) & lit, wanted - lit
        if stale:
            cmds.hilite(sorted(stale), unHilite=True)
        if missing:
            cmds.hilite(sorted(missing))
        self._ours = [ours[path] for path in (ours.keys() & wanted) - missing]
        self._ours += [Node(path) for path in missing]


def _long_names(node: Node) -> list[str]:
    name = node.name()
    return cmds.ls(name, long=True) if name else []


def selection() -> list[str]:
    return cmds.ls(selection=True, long=True) or []


def require_selection(what: str) -> None:
    """A command takes an empty selection for the whole scene, which a click must never mean."""
    if not selection():
        raise SkinsmithError(f"Nothing is selected. Select {what} first.")


def select_and_frame(items: Sequence[str]) -> None:
    try:
        cmds.select(items, replace=True)
    except ValueError:
        message = "That has been renamed or deleted since the last run. Run it again."
        raise SkinsmithError(message) from None
    cmds.viewFit()
