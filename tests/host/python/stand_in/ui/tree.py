"""Controls and layouts, and the rules of the command reference on how they fit together."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from typing import Any, Iterator

MAIN_WINDOW = "MayaWindow"
# How many children each holds. None is any number, and a row layout says for itself.
CAPACITIES = {
    "columnLayout": None,
    "formLayout": None,
    "frameLayout": 1,
    "menu": None,
    "optionMenu": None,
    "rowColumnLayout": None,
    "rowLayout": None,
    "scrollLayout": 1,
    "window": None,
    "workspaceControl": None,
}
_AXES = {"left": "x", "right": "x", "top": "y", "bottom": "y"}
_numbers = itertools.count(1)


class Control:
    def __init__(self, kind: str, name: str, parent: Control | None) -> None:
        self.kind = kind
        self.name = name or f"{kind}{next(_numbers)}"
        if not re.fullmatch(r"[A-Za-z_]\w*", self.name, re.ASCII):
            raise RuntimeError(f"'{self.name}' is not a valid name for a control.")
        self.parent = parent
        self.children: list[Control] = []
        self.flags: dict[str, Any] = {}
        # In a form: for each attached edge, the sibling that it hangs from, if any.
        self.edges: dict[str, Control | None] = {}
        # A list's lines, and the numbers, from 1, of those that are selected.
        self.lines: list[str] = []
        self.selected: set[int] = set()
        if parent:
            parent.adopt(self)

    def adopt(self, child: Control) -> None:
        if self.kind not in CAPACITIES:
            raise RuntimeError(f"{self.name} is not a layout.")
        is_row = self.kind == "rowLayout"
        capacity = self.flags.get("numberOfColumns", 1) if is_row else CAPACITIES[self.kind]
        placed = [each for each in (*self.children, child) if each.kind != "radioCollection"]
        if capacity is not None and len(placed) > capacity:
            raise RuntimeError(f"Too many children in layout: {self.name}")
        if any(each.name == child.name for each in self.children):
            raise RuntimeError(f"Object's name '{child.name}' is not unique.")
        self.children.append(child)

    def lineage(self) -> list[Control]:
        return [*self.parent.lineage(), self] if self.parent else [self]

    def path(self) -> str:
        return "|".join(each.name for each in self.lineage())

    def walk(self) -> Iterator[Control]:
        yield self
        for child in self.children:
            yield from child.walk()

    def is_usable(self) -> bool:
        states = ("enable", "manage")
        return all(each.flags.get(state, True) for each in self.lineage() for state in states)

    def attach(self, child: Control, edge: str, sibling: Control | None = None) -> None:
        if any(each and each.parent is not self for each in (child, sibling)):
            raise RuntimeError(f"Only the immediate children of {self.name} can be attached in it.")
        if edge not in _AXES:
            raise RuntimeError(f"Unknown edge: {edge}")
        child.edges[edge] = sibling
        if child in child._anchors(set()):
            raise RuntimeError(f"A cyclical control attachment in {self.name}.")

    def is_adrift(self) -> bool:
        """A form shows a child only if it is attached in both directions."""
        in_form = self.parent is not None and self.parent.kind == "formLayout"
        return in_form and {_AXES[edge] for edge in self.edges} != {"x", "y"}

    def _anchors(self, seen: set[Control]) -> set[Control]:
        for sibling in self.edges.values():
            if sibling and sibling not in seen:
                seen.add(sibling)
                sibling._anchors(seen)
        return seen


class Tree:
    def __init__(self) -> None:
        self.roots: list[Control] = []
        self.current: Control | None = None
        self._by_name: defaultdict[str, list[Control]] = defaultdict(list)
        self.create("window", MAIN_WINDOW, None)

    def create(self, kind: str, name: str, parent: Control | None) -> Control:
        control = Control(kind, name, parent)
        self._by_name[control.name].append(control)
        if not parent:
            self.roots.append(control)
        return control

    def matches(self, name: str) -> list[Control]:
        named = self._by_name[name.rpartition("|")[2]]
        return [each for each in named if name in (each.name, each.path())]

    def find(self, name: str) -> Control:
        found = self.matches(name)
        # Maya takes the first of several, which is as good as a wrong one.
        if len(found) != 1:
            raise RuntimeError(f"Object '{name}' not found, or not unique.")
        return found[0]

    def delete(self, control: Control) -> list[Control]:
        """Returns all that went with it."""
        gone = list(control.walk())
        (control.parent.children if control.parent else self.roots).remove(control)
        for each in gone:
            self._by_name[each.name].remove(each)
        if self.current in gone:
            self.current = None
        return gone
