"""Selection lists: their names, and what soft selection and symmetry add to them."""

from __future__ import annotations

import itertools
import re
from typing import Any, Iterable, Iterator, NamedTuple

from . import evaluate, matrices
from .geometry import Element, Geometry
from .scene import Node, Scene

# By the type of shape and the component's name.
COMPONENT_TYPES = {
    ("mesh", "vtx"): "kMeshVertComponent",
    ("mesh", "e"): "kMeshEdgeComponent",
    ("mesh", "f"): "kMeshPolygonComponent",
    ("mesh", "vtxFace"): "kMeshVtxFaceComponent",
    ("mesh", "map"): "kMeshMapComponent",
    ("nurbsCurve", "cv"): "kCurveCVComponent",
    ("nurbsSurface", "cv"): "kSurfaceCVComponent",
    ("lattice", "pt"): "kLatticeComponent",
}
POINT_NAMES = {"mesh": "vtx", "nurbsCurve": "cv", "nurbsSurface": "cv", "lattice": "pt"}
_SEAM = 1e-3


class Item(NamedTuple):
    node: Node
    instance: int = 0
    # The component's name, such as "vtx". Empty for the node itself.
    part: str = ""
    elements: tuple[Element, ...] = ()
    weights: tuple[float, ...] = ()

    def names(self, scene: Scene, long: bool, flatten: bool) -> list[str]:
        node, instance = self.node, self.instance
        if self.part and len(node.parents) == 1 and len(node.parents[0].shapes()) == 1:
            node = node.parents[0]
        name = node.full_path(instance) if long else scene.partial_path(node, instance)
        if not self.part:
            return [name]
        runs = [[element] for element in self.elements] if flatten else _runs(self.elements)
        return [f"{name}.{self.part}{_brackets(run[0], run[-1])}" for run in runs]


def flat(names: Iterable[Any]) -> Iterator[str]:
    for name in names:
        yield from [name] if isinstance(name, str) else flat(name)


def parse(scene: Scene, name: str) -> list[Item]:
    node_name, _, component = name.partition(".")
    found = list({node: (node, at) for node, at in reversed(scene.matches(node_name))}.values())
    if found and not component:
        return [Item(*each) for each in found]
    node, instance = scene.find_instance(node_name)
    part = component.partition("[")[0]
    shape = next((each for each in node.shapes() if (each.type, part) in COMPONENT_TYPES), None)
    spans = re.findall(r"\[([^\]]*)\]", component)
    if shape and spans:
        sizes = _sizes(evaluate.shape_geometry(scene, shape), part)
        elements = tuple(itertools.product(*map(_span, [*spans, "*", "*"], sizes)))
        path = node.full_path(instance) + ("" if shape is node else f"|{shape.name}")
        if elements:
            return [Item(*scene.find_instance(path), part, elements)]
    raise ValueError(f"No object matches name: {name}")


def merged(items: list[Item]) -> list[Item]:
    groups: dict[tuple[Node, int, str], set[Element]] = {}
    for item in items:
        groups.setdefault(item[:3], set()).update(item.elements)
    return [Item(*key, tuple(sorted(elements))) for key, elements in groups.items()]


def without(items: list[Item], removed: list[Item]) -> list[Item]:
    gone = {item[:3]: set(item.elements) for item in merged(removed)}
    kept = [
        item._replace(elements=tuple(set(item.elements) - gone.get(item[:3], set())))
        for item in items
    ]
    return [item for item in kept if item.elements or item[:3] not in gone]


def as_points(scene: Scene, item: Item) -> Item:
    mesh = evaluate.shape_geometry(scene, item.node)
    if item.part not in ("e", "f"):
        return item
    ends = mesh.edges if item.part == "e" else mesh.faces
    vertices = sorted({(vertex,) for (index,) in item.elements for vertex in ends[index]})
    return item._replace(part="vtx", elements=tuple(vertices))


def softened(scene: Scene, item: Item, radius: float, onto: Item | None = None) -> Item:
    """The points that the item's falloff reaches: its own shape's, or those of `onto`."""
    item = as_points(scene, item)
    places = _places(scene, item)
    centres = [places[chosen] for chosen in item.elements]
    item = onto or item
    weights = {
        element: 1 - min(_distance(place, centre) for centre in centres) / radius
        for element, place in _places(scene, item).items()
    }
    # Descending, so that an element's position is not its index.
    reached = tuple(sorted((each for each in weights if weights[each] > 0), reverse=True))
    return item._replace(elements=reached, weights=tuple(weights[each] for each in reached))


def mirrored(scene: Scene, item: Item, with_seam: bool) -> Item:
    item = as_points(scene, item)
    places = _places(scene, item)
    twins = {}
    for element, weight in zip(item.elements, item.weights or itertools.repeat(1.0)):
        x, y, z = places[element]
        if with_seam or abs(x) > _SEAM:
            near = (each for each in places if _distance(places[each], (-x, y, z)) < _SEAM)
            twins.update(dict.fromkeys(near, weight))
    weights = tuple(twins.values()) if item.weights else ()
    return item._replace(elements=tuple(twins), weights=weights)


def _places(scene: Scene, item: Item) -> dict[Element, matrices.Point]:
    shape = evaluate.shape_geometry(scene, item.node)
    world = evaluate.world_matrix(scene, item.node, item.instance)
    points = shape.points()
    return {each: matrices.carry(points[shape.number(each)], world) for each in shape.elements()}


def _distance(first: matrices.Point, second: matrices.Point) -> float:
    return float(sum((a - b) ** 2 for a, b in zip(first, second)) ** 0.5)


def _sizes(shape: Geometry, part: str) -> tuple[int, ...]:
    sizes = {"e": (len(shape.edges),), "f": (len(shape.faces),)}
    return (*shape.size, len(shape.faces)) if part == "vtxFace" else sizes.get(part, shape.size)


def _span(text: str, size: int) -> range:
    ends = text.split(":")
    return range(size) if text == "*" else range(int(ends[0]), min(int(ends[-1]) + 1, size))


def _runs(elements: Iterable[Element]) -> list[list[Element]]:
    """Splits elements into runs whose last index counts up."""
    runs = itertools.groupby(enumerate(elements), lambda at: (at[1][:-1], at[1][-1] - at[0]))
    return [[element for _, element in run] for _, run in runs]


def _brackets(first: Element, last: Element) -> str:
    return "".join(f"[{a}]" if a == b else f"[{a}:{b}]" for a, b in zip(first, last))
