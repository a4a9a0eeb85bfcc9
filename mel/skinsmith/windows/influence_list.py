"""One of the Transfer window's two lists."""

from __future__ import annotations

from typing import Callable, Sequence

from maya import cmds

from ..results import Influence
from .controls import COMMAND, CTRL, SHIFT, fill_list, selected_rows
from .layouts import inside, stack
from .window import Window


class InfluenceList:
    """The chosen names are kept here, not in the control, so that a filter can hide them."""

    def __init__(self, window: Window, role: str, title: str) -> None:
        self.chosen: set[str] = set()
        self._window = window
        self._title = title
        self._list = window.control(role)
        self._heading = window.control(role + "Heading")
        self._shown: list[Influence] = []

    def build(self, tip: str, changed: Callable[[], None]) -> str:
        def clicked() -> None:
            self._read()
            changed()

        with inside(cmds.formLayout()) as form:
            heading = cmds.text(self._heading, label=self._title, font="boldLabelFont")
            items = cmds.textScrollList(
                self._list,
                allowMultiSelection=True,
                annotation=f"{tip} Ctrl+click or Shift+click for more than one.",
                selectCommand=self._window.reaction(clicked),
            )
        stack(form, [heading, items], items)
        return form

    def show(self, influences: Sequence[Influence]) -> None:
        # Refilling scrolls the list back to its top.
        if list(influences) != self._shown:
            self._shown = list(influences)
            fill_list(self._list, [_line(each) for each in influences])
        rows = [at for at, each in enumerate(influences) if each.name in self.chosen]
        if rows != sorted(selected_rows(self._list)):
            cmds.textScrollList(self._list, edit=True, deselectAll=True)
            if rows:
                numbers = [at + 1 for at in rows]
                cmds.textScrollList(self._list, edit=True, selectIndexedItem=numbers)
        self._draw_heading()

    def _read(self) -> None:
        """A plain click replaces the hidden choices too, as it would if they could be seen."""
        adding = cmds.getModifiers() & (SHIFT | CTRL | COMMAND)
        clicked = {self._shown[at].name for at in selected_rows(self._list)}
        self.chosen = clicked | self._hidden() if adding else clicked
        self._draw_heading()

    def _hidden(self) -> set[str]:
        return self.chosen - {each.name for each in self._shown}

    def _draw_heading(self) -> None:
        hidden = len(self._hidden())
        label = f"{self._title} [{len(self.chosen)}]" + (f", {hidden} hidden" if hidden else "")
        cmds.text(self._heading, edit=True, label=label)


def _line(influence: Influence) -> tuple[str, str]:
    if influence.locked:
        return f"{influence.name}  (locked)", "obliqueLabelFont"
    return influence.name, ""
