"""The data that flows from shape to shape."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field, replace
from typing import Callable, Sequence, Tuple

from .matrices import Point

# A component's indices: one for a vertex, two for a surface CV, three for a lattice point.
Element = Tuple[int, ...]

PERIODIC = 2


@dataclass
class UvSet:
    name: str = ""
    uvs: list[Point] = field(default_factory=list)
    # By face. An unmapped face is absent.
    faces: dict[int, list[int]] = field(default_factory=dict)


@dataclass
class Geometry:
    # The type of shape that holds it.
    kind: str
    size: tuple[int, ...]
    # Lazy, since most callers want only the size.
    points: Callable[[], Sequence[Point]]
    degrees: tuple[int, ...] = (0, 0, 0)
    # As the `form` attribute counts them.
    forms: tuple[int, ...] = (0, 0, 0)
    edges: Sequence[Sequence[int]] = ()
    faces: Sequence[Sequence[int]] = ()
    uv_sets: Sequence[UvSet] = ()
    _edges_by_vertex: dict[int, list[int]] = field(default_factory=dict, init=False)

    def moved(self, move: Callable[[Sequence[Point]], Sequence[Point]]) -> Geometry:
        cache: list[Sequence[Point]] = []

        def points() -> Sequence[Point]:
            if not cache:
                cache.append(move(self.points()))
            return cache[0]

        return replace(self, points=points)

    def edges_by_vertex(self) -> dict[int, list[int]]:
        if not self._edges_by_vertex:
            for number, ends in enumerate(self.edges):
                for vertex in ends:
                    self._edges_by_vertex.setdefault(vertex, []).append(number)
        return self._edges_by_vertex

    def elements(self) -> list[Element]:
        """Repeated CVs included."""
        return list(itertools.product(*map(range, self.size)))

    def has(self, element: Element) -> bool:
        return all(0 <= index < size for index, size in zip(element, self.size))

    def number(self, element: Element) -> int:
        """The element's index in `points`, and in a cluster's `weightList`."""
        if self.kind == "nurbsSurface":
            return element[0] * self.size[1] + element[1]
        if self.kind == "lattice":
            return element[0] + self.size[0] * (element[1] + self.size[1] * element[2])
        return element[0]

    def original(self, element: Element) -> Element:
        """For a repeated CV, the one that it repeats."""
        axes = zip(element, self.size, self.degrees, self.forms)
        return tuple(
            at % (size - degree) if form == PERIODIC else at for at, size, degree, form in axes
        )

    def without_faces(self, deleted: set[int]) -> Geometry:
        faces = [face for number, face in enumerate(self.faces) if number not in deleted]
        kept = {old: new for new, old in enumerate(sorted(set(itertools.chain(*faces))))}
        return replace(
            self.moved(lambda points: [points[old] for old in kept]),
            size=(len(kept),),
            edges=[[kept[end] for end in edge] for edge in self.edges if set(edge) <= kept.keys()],
            faces=[[kept[corner] for corner in face] for face in faces],
            uv_sets=(),
        )
