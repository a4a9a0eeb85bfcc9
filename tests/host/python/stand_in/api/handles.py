"""Data handles on arrays. open_maya/handles.h walks the pages that these give it."""

from __future__ import annotations

from array import array
from typing import Any

from ..session import session
from ..wire import MObject, fallible, infallible
from .objects import unwrap

_ELEMENTS_PER_PAGE = 16_384


@fallible
def MPlug_asMDataHandle(plug: MObject) -> int:
    indices = array("i", unwrap(plug).indices(plug.plug))
    if session.unsure.elements_are_reordered:
        indices.reverse()
    session.open_handles.append(indices)
    return len(indices)


@infallible
def MPlug_destructHandle() -> None:
    session.open_handles.pop()


@fallible
def MArrayDataHandle_page(plug: MObject, first: int) -> list[array[Any]]:
    node, indices = unwrap(plug), session.open_handles[-1][first : first + _ELEMENTS_PER_PAGE]
    starts, slots, values = array("i", [0]), array("i"), array("d")
    for index in indices:
        if plug.plug == "weightList":
            row = node.rows.get(index, {})
            slots.extend(row)
            values.extend(row.values())
        else:
            values.extend(node.get(f"{plug.plug}[{index}]"))
        starts.append(len(values))
    session.meter.values_read += len(values)
    return [indices, starts, slots, values]
