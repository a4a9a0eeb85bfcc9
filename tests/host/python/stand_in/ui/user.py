"""What a user does. Callbacks get the arguments that Maya gives them, and then Maya is idle."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Any, Iterator

from maya import mel

from .state import ui
from .tree import Control

SHIFT, CTRL = 1, 4


@contextmanager
def holding(keys: int) -> Iterator[None]:
    ui.modifiers = keys
    try:
        yield
    finally:
        ui.modifiers = 0


def click(name: str) -> None:
    """A button, a check box, a radio button or a menu item."""
    control = _reach(name)
    if control.kind == "checkBox":
        control.flags["value"] = not control.flags.get("value")
        _call(control, "changeCommand", control.flags["value"])
    elif control.kind == "radioButton":
        assert control.parent
        for sibling in control.parent.children:
            sibling.flags["select"] = sibling is control
        _call(control, "onCommand", True)
    elif control.flags.get("sourceType") == "mel":
        mel.eval(control.flags["command"])
        ui.idle()
    else:
        _call(control, "command", False)


def pick(name: str, start: str) -> None:
    """Clicks the first line of a list that starts so, indent aside. Ctrl toggles it."""
    control = _reach(name)
    starts = [line.lstrip().startswith(start) for line in control.lines]
    assert any(starts), f"No line starts with {start}: {control.lines}"
    number = {starts.index(True) + 1}
    toggles = ui.modifiers & CTRL and control.flags.get("allowMultiSelection")
    control.selected = control.selected ^ number if toggles else number
    _call(control, "selectCommand")


def choose(name: str, label: str) -> None:
    """In an option menu."""
    control = _reach(name)
    control.flags["select"] = [item.flags["label"] for item in control.children].index(label) + 1
    _call(control, "changeCommand", label)


def enter(name: str, value: Any) -> None:
    """Types into a field, and presses Enter."""
    control = _reach(name)
    if control.kind == "textField":
        control.flags["text"] = value
        _call(control, "textChangedCommand", value)
    else:
        control.flags["value"] = value = _in_range(control, value)
    _call(control, "changeCommand", value)


def drag(name: str, *stops: float) -> list[float]:
    """Returns what the slider showed at each stop. Letting go restores the pointer's own value."""
    control, shown = _reach(name), []
    for stop in stops:
        control.flags["value"] = _in_range(control, stop)
        _call(control, "dragCommand", control.flags["value"])
        shown.append(control.flags["value"])
    enter(name, stops[-1])
    return shown


def close(name: str) -> None:
    """A workspace control is only hidden unless it was made with retain off."""
    control = _reach(name)
    if control.flags.get("retain", True):
        control.flags["manage"] = False
    else:
        ui.delete(control)
    ui.idle()


def _in_range(control: Control, value: float) -> float:
    low, high = control.flags.get("minValue", value), control.flags.get("maxValue", value)
    return type(value)(max(low, min(high, value)))


def _reach(name: str) -> Control:
    ui.idle()
    control = ui.tree.find(name)
    assert control.is_usable(), f"{name} is disabled or hidden"
    assert not any(each.is_adrift() for each in control.lineage()), f"{name} is not attached"
    return control


def _call(control: Control, flag: str, *arguments: Any) -> None:
    if flag in control.flags:
        control.flags[flag](*arguments)
    ui.idle()
