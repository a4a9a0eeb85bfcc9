"""Layouts, and controls that keep an option. Each goes into the current layout."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Callable, Iterator

from maya import cmds

from .options import Choice, Option
from .window import GAP, Window

LABEL_WIDTH = 112
FIELD_WIDTH = 72
# The bits of getModifiers.
SHIFT, CTRL, COMMAND = 1, 4, 16


@contextmanager
def inside(layout: str) -> Iterator[str]:
    """Leaves a layout that has just been created, once it is filled."""
    yield layout
    cmds.setParent("..")


@contextmanager
def column() -> Iterator[str]:
    with inside(cmds.columnLayout(adjustableColumn=True, rowSpacing=GAP // 2)) as layout:
        yield layout


@contextmanager
def scrolling_column() -> Iterator[str]:
    with inside(cmds.scrollLayout(childResizable=True)) as layout, column():
        yield layout


@contextmanager
def section(label: str, *, collapsed: bool = False) -> Iterator[None]:
    frame = cmds.frameLayout(
        label=label, collapsable=True, collapse=collapsed, marginWidth=GAP, marginHeight=GAP
    )
    with inside(frame), column():
        yield


@contextmanager
def row(label: str, controls: int = 1, *, stretch: bool = False) -> Iterator[None]:
    """A label, and room for controls beside it. With `stretch`, the first takes the spare width."""
    layout = cmds.rowLayout(
        numberOfColumns=controls + 1,
        columnWidth=(1, LABEL_WIDTH),
        columnAttach=[(1, "right", 0), *((at + 2, "left", GAP) for at in range(controls))],
    )
    if stretch:
        cmds.rowLayout(layout, edit=True, adjustableColumn=2, columnAttach=(2, "both", GAP))
    with inside(layout):
        cmds.text(label=f"{label}:" if label else "")
        yield


def check_box(
    window: Window,
    option: Option[bool],
    label: str,
    tip: str,
    then: Callable[[], None] | None = None,
) -> None:
    def read() -> bool:
        return bool(cmds.checkBox(option.name, query=True, value=True))

    cmds.checkBox(
        option.name,
        label=label,
        annotation=tip,
        value=option.get(),
        changeCommand=window.storing(option, read, then),
    )


def ignore_locks_box(window: Window, option: Option[bool]) -> None:
    check_box(window, option, "Ignore locks", "Change the weights of locked influences too.")


def radio_row(window: Window, option: Choice, label: str) -> None:
    def button(value: str) -> None:
        text, tip = option.choices[value]
        name = option.name + value.capitalize()
        cmds.radioButton(name, label=text, annotation=tip)
        if value == option.get():
            cmds.radioButton(name, edit=True, select=True)
        # Last, so that selecting it can't run a callback in a window that is half built.
        cmds.radioButton(name, edit=True, onCommand=window.storing(option, lambda: value))

    with row(label, len(option.choices)):
        cmds.radioCollection()
        for value in option.choices:
            button(value)


def int_field(window: Window, option: Option[int], tip: str) -> None:
    """For a number from 0 up."""

    def read() -> int:
        return int(cmds.intField(option.name, query=True, value=True))

    cmds.intField(
        option.name,
        annotation=tip,
        width=FIELD_WIDTH,
        minValue=0,
        value=max(option.get(), 0),
        changeCommand=window.storing(option, read),
    )


def float_field(window: Window, option: Option[float], tip: str, precision: int) -> None:
    def read() -> float:
        return float(cmds.floatField(option.name, query=True, value=True))

    cmds.floatField(
        option.name,
        annotation=tip,
        width=FIELD_WIDTH,
        precision=precision,
        value=option.get(),
        changeCommand=window.storing(option, read),
    )


def selected_rows(scroll_list: str) -> list[int]:
    """Counted from 0. Maya counts from 1, and gives None for no rows."""
    found: object = cmds.textScrollList(scroll_list, query=True, selectIndexedItem=True)
    return [number - 1 for number in found] if isinstance(found, list) else []


def fill_list(scroll_list: str, lines: list[tuple[str, str]]) -> None:
    """Each line is its text and its font, which is empty for the list's own."""
    cmds.textScrollList(scroll_list, edit=True, removeAll=True)
    if lines:
        cmds.textScrollList(scroll_list, edit=True, append=[text for text, _ in lines])
    for number, (_, font) in enumerate(lines, 1):
        if font:
            cmds.textScrollList(scroll_list, edit=True, lineFont=(number, font))
