"""Meshes, NURBS, lattices and components."""

from __future__ import annotations

from array import array
from itertools import chain
from typing import Sequence

from .. import evaluate
from ..geometry import Geometry, UvSet
from ..matrices import Point
from ..session import session
from ..wire import Failure, MObject, fallible
from .objects import unwrap


@fallible
def MFnMesh_numVertices(data: MObject) -> int:
    return _geometry(data, "mesh").size[0]


@fallible
def MFnMesh_numEdges(data: MObject) -> int:
    return len(_geometry(data, "mesh").edges)


@fallible
def MFnMesh_getPoints(data: MObject) -> array[float]:
    return array("d", chain.from_iterable(_geometry(data, "mesh").points()))


@fallible
def MFnMesh_getVertices(data: MObject) -> tuple[array[int], array[int]]:
    return _counted(_geometry(data, "mesh").faces)


@fallible
def MFnMesh_getEdgeVertices(data: MObject, edge: int) -> Sequence[int]:
    edges = _geometry(data, "mesh").edges
    if not 0 <= edge < len(edges):
        raise Failure
    return edges[edge]


@fallible
def MItMeshVertex_setIndex(data: MObject, vertex: int) -> None:
    if not _geometry(data, "mesh").has((vertex,)):
        raise Failure


@fallible
def MItMeshVertex_getConnectedEdges(data: MObject, vertex: int) -> array[int]:
    return array("i", _geometry(data, "mesh").edges_by_vertex().get(vertex, ()))


@fallible
def MFnMesh_getUVSetNames(data: MObject) -> list[str]:
    return [each.name for each in _geometry(data, "mesh").uv_sets]


@fallible
def MFnMesh_getUVs(data: MObject, name: str) -> list[array[float]]:
    return [array("f", (uv[axis] for uv in _uv_set(data, name).uvs)) for axis in range(2)]


@fallible
def MFnMesh_getAssignedUVs(data: MObject, name: str) -> tuple[array[int], array[int]]:
    mapped = _uv_set(data, name).faces
    return _counted([mapped.get(face, []) for face in range(len(_geometry(data, "mesh").faces))])


@fallible
def MFnNurbs_getCVs(data: MObject) -> array[float]:
    return array("d", chain.from_iterable(_geometry(data, "nurbs").points()))


@fallible
def MFnNurbs_numCVs(data: MObject, axis: int) -> int:
    return _geometry(data, "nurbs").size[axis]


@fallible
def MFnNurbs_degree(data: MObject, axis: int) -> int:
    return _geometry(data, "nurbs").degrees[axis]


@fallible
def MFnNurbs_form(data: MObject, axis: int) -> int:
    """The API counts from 1, and the attribute from 0."""
    return _geometry(data, "nurbs").forms[axis] + 1


@fallible
def MFnLatticeData_lattice(data: MObject) -> MObject:
    return data._replace(types="kLatticeGeom")


@fallible
def MFnLattice_getDivisions(data: MObject) -> tuple[int, ...]:
    return _geometry(data, "lattice").size


@fallible
def MFnLattice_point(data: MObject, s: int, t: int, u: int) -> Point:
    lattice = _geometry(data, "lattice")
    return tuple(map(float, lattice.points()[lattice.number((s, t, u))]))


@fallible
def MFnComponent_addElements(*axes: Sequence[int]) -> array[int]:
    elements = list(dict.fromkeys(zip(*axes)))
    if session.unsure.elements_are_reordered:
        elements = elements[1::2] + elements[::2]
    return array("i", chain.from_iterable(elements))


@fallible
def MFnComponent_getElements() -> None:
    """The C++ holds the elements. This is its chance to fail."""


def _geometry(data: MObject, kind: str) -> Geometry:
    geometry = evaluate.geometry(session.scene, unwrap(data), data.plug)
    if not geometry or not geometry.kind.startswith(kind):
        raise Failure
    return geometry


def _uv_set(data: MObject, name: str) -> UvSet:
    for each in _geometry(data, "mesh").uv_sets:
        if name and each.name == name:
            return each
    raise Failure


def _counted(faces: Sequence[Sequence[int]]) -> tuple[array[int], array[int]]:
    return array("i", map(len, faces)), array("i", chain.from_iterable(faces))
