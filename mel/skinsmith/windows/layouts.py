"""Layouts. Each goes into the current one."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Iterator, Sequence

from maya import cmds

GAP = 6
LABEL_WIDTH = 112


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


def stack(form: str, parts: Sequence[str], stretching: str, margin: int = 0) -> None:
    """Lays out a form's children from top to bottom. One takes the spare height."""
    at = parts.index(stretching)
    sides = [(part, side, margin) for part in parts for side in ("left", "right")]
    pairs = list(zip(parts, parts[1:]))
    cmds.formLayout(
        form,
        edit=True,
        attachForm=[*sides, (parts[0], "top", margin), (parts[-1], "bottom", margin)],
        attachControl=[
            *((lower, "top", GAP, upper) for upper, lower in pairs[:at]),
            *((upper, "bottom", GAP, lower) for upper, lower in pairs[at:]),
        ],
    )
