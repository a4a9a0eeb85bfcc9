"""Layouts, controls and menus. mypy checks the flags' names, and this checks what they do."""

from __future__ import annotations

from typing import Any, Callable

from stand_in.ui.state import record_undo_step, require_interface, run_python, ui
from stand_in.ui.tree import CAPACITIES, Control

_KINDS = [
    *(kind for kind in CAPACITIES if kind != "window"),
    "button",
    "checkBox",
    "control",
    "floatField",
    "floatSliderGrp",
    "intField",
    "menuItem",
    "radioButton",
    "radioCollection",
    "scrollField",
    "text",
    "textField",
    "textScrollList",
]
__all__ = ["deleteUI", "setParent"]
__all__ += _KINDS

_DEFAULTS = {"enable": True, "manage": True, "label": "", "text": "", "value": 0, "select": 0}


def setParent(name: str) -> None:
    assert ui.tree.current, "There is no current layout"
    ui.tree.current = ui.tree.current.parent if name == ".." else ui.tree.find(name)


def deleteUI(name: str, *, menu: bool = False) -> None:
    require_interface()
    ui.delete(_find("menu" if menu else "control", name))


def _command(kind: str) -> Callable[..., Any]:
    def command(
        name: str = "",
        *,
        exists: bool = False,
        query: bool = False,
        edit: bool = False,
        **flags: Any,
    ) -> Any:
        require_interface()
        if exists:
            return any(kind in (each.kind, "control") for each in ui.tree.matches(name))
        if query:
            return _query(_find(kind, name), *flags)
        control = _find(kind, name) if edit else _create(kind, name, flags.pop("parent", None))
        for flag, value in flags.items():
            _set(control, flag, value)
        record_undo_step()
        if kind == "workspaceControl" and not edit:
            _fill_workspace_control(control)
        return None if edit else control.path()

    return command


def _find(kind: str, name: str) -> Control:
    control = ui.tree.find(name)
    if kind not in (control.kind, "control"):
        raise RuntimeError(f"Object '{name}' is not a {kind}.")
    return control


def _create(kind: str, name: str, parent_name: str | None) -> Control:
    tree = ui.tree
    parent = tree.find(parent_name) if parent_name else tree.current
    if kind == "workspaceControl":
        if tree.matches(name):
            raise RuntimeError(f"Object's name '{name}' is not unique.")
        parent = None
    elif not parent:
        raise RuntimeError("Controls must have a layout.")
    elif (kind == "menuItem") != (parent.kind in ("menu", "optionMenu")):
        raise RuntimeError(f"A {kind} can't go in a {parent.kind}.")
    elif kind == "radioButton" and "radioCollection" not in [c.kind for c in parent.children]:
        raise RuntimeError("Collection not found, or no current collection.")
    control = tree.create(kind, name, parent)
    if kind.endswith("Layout"):
        tree.current = control
    return control


def _fill_workspace_control(control: Control) -> None:
    """The script runs in __main__, with the control as the current layout."""
    ui.tree.current = control
    run_python(control.flags["uiScript"])


def _query(control: Control, flag: str) -> Any:
    if flag == "selectIndexedItem":
        return sorted(control.selected) or None
    if flag == "allItems":
        return list(control.lines) or None
    return control.flags[flag] if flag in control.flags else _DEFAULTS[flag]


def _set(control: Control, flag: str, value: Any) -> None:
    uses = value if isinstance(value, list) else [value]
    if not uses:
        raise TypeError(f"Flag '{flag}' needs an argument.")
    if flag in ("attachForm", "attachPosition", "attachControl"):
        for child, edge, _offset, *anchor in uses:
            sibling = ui.tree.find(anchor[0]) if flag == "attachControl" else None
            control.attach(ui.tree.find(child), edge, sibling)
    elif control.kind == "textScrollList":
        _set_on_list(control, flag, uses)
    elif control.kind == "optionMenu" and flag == "select":
        _check_numbers(uses, len(control.children))
    control.flags[flag] = value


def _set_on_list(control: Control, flag: str, uses: list[Any]) -> None:
    """None of this calls the list's selectCommand."""
    if flag in ("removeAll", "deselectAll"):
        control.selected = set()
    if flag == "removeAll":
        control.lines = []
    elif flag == "append":
        control.lines += uses
    elif flag == "lineFont":
        _check_numbers([number for number, _font in uses], len(control.lines))
    elif flag == "selectIndexedItem":
        _check_numbers(uses, len(control.lines))
        is_multiple = control.flags.get("allowMultiSelection")
        control.selected = control.selected | set(uses) if is_multiple else {uses[-1]}


def _check_numbers(numbers: list[int], count: int) -> None:
    if not all(1 <= number <= count for number in numbers):
        raise RuntimeError("Index is out of range.")


globals().update({kind: _command(kind) for kind in _KINDS})
