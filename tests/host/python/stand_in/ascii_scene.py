"""Reads a .ma file. It shares nothing with the product's reader, so that each checks the other."""

from __future__ import annotations

import json
import math
import re
from pathlib import Path
from typing import Any, Iterator

from . import attributes, evaluate
from .geometry import Geometry, UvSet
from .matrices import Point
from .scene import Node, Scene

_TOKEN = re.compile(r'//[^\n]*|"(?:[^"\\]|\\.)*"|;|[^\s;"]+')
_RANGE = re.compile(r"(.*)\[(\d+)(?::(\d+))?\]")
_FLAGS_WITH_A_VALUE = {
    *"-s -size -k -keyable -l -lock -cb -channelBox -type -typ -ch -capacityHint".split(),
    *"-n -name -p -parent".split(),
}
_CENTIMETRES = {"centimeter": 1.0, "millimeter": 0.1, "meter": 100.0, "inch": 2.54, "foot": 30.48}
_WORDS = {"yes": 1, "on": 1, "true": 1, "no": 0, "off": 0, "false": 0}
_UNREAL = {"1.#INF": "inf", "-1.#INF": "-inf", "1.#QNAN": "nan", "-1.#IND": "nan"}


def read(path: str) -> Scene:
    reader = _Reader()
    for command, *words in _statements(Path(path).read_bytes().decode("utf-8", "replace")):
        if command in ("createNode", "select", "parent", "currentUnit", "setAttr", "connectAttr"):
            getattr(reader, command)(words)
    return reader.finish()


def _statements(text: str) -> Iterator[list[str]]:
    words: list[str] = []
    for token in _TOKEN.findall(text):
        if token == ";":
            yield words or [""]
            words = []
        elif not token.startswith("//"):
            words.append(token)


def _split_flags(words: list[str], valued: set[str]) -> tuple[dict[str, str], list[str]]:
    flags, rest = {}, []
    remaining = iter(words)
    for word in remaining:
        if word[0] == "-" and word[1:2].isalpha() and word not in ("-inf", "-nan"):
            flags[word] = next(remaining).strip('"') if word in valued else ""
        else:
            rest.append(word)
    return flags, rest


def _number(word: str) -> float:
    return _WORDS[word] if word in _WORDS else float(_UNREAL.get(word, word))


def _groups(numbers: list[float], size: int) -> list[Point]:
    return [tuple(numbers[at : at + size]) for at in range(0, len(numbers), size)]


class _Reader:
    def __init__(self) -> None:
        self.scene = Scene()
        self.node: Node | None = None
        # Each mesh's arrays, by their long names and then by index.
        self.meshes: dict[Node, dict[str, dict[int, Any]]] = {}

    def createNode(self, words: list[str]) -> None:
        flags, (node_type,) = _split_flags(words, {"-n", "-name", "-p", "-parent"})
        parent = flags.get("-p") or flags.get("-parent")
        name = flags.get("-n") or flags["-name"]
        self.node = self.scene.create(node_type, name, self._find(parent) if parent else None)

    def select(self, words: list[str]) -> None:
        self.node = self._find(words[-1])

    def parent(self, words: list[str]) -> None:
        child, parent = self._find(words[-2]), self._find(words[-1])
        if child and parent:
            self.scene.add_parent(child, parent)

    def currentUnit(self, words: list[str]) -> None:
        flags, _ = _split_flags(words, {"-l", "-linear"})
        self.scene.centimetres_per_unit = _CENTIMETRES[flags.get("-l") or flags["-linear"]]

    def connectAttr(self, words: list[str]) -> None:
        ends: list[Any] = []
        for word in [word for word in words if word.startswith('"')][:2]:
            name, _, path = word.strip('"').partition(".")
            node = self._find(name)
            if not node:
                return
            ends += [node, attributes.long_path(node.type, path)]
        self.scene.connect(*ends)

    def setAttr(self, words: list[str]) -> None:
        flags, (quoted, *values) = _split_flags(words, _FLAGS_WITH_A_VALUE)
        node = self.node
        if not node or not quoted.startswith('".'):
            return
        path = attributes.long_path(node.type, quoted[2:-1])
        name = attributes.leaf(path)
        if path == "weightList":
            node.values["rowCount"] = int(flags.get("-s") or flags.get("-size") or 0)
        if not values or name not in attributes.long_names(node.type):
            return
        if name == "weights":
            self._weights(node, path, [_number(word) for word in values])
        elif name == "cached":
            node.stored = self._control_points(node.type, values)
        elif name in ("inputComponents", "deleteComponents"):
            node.set(path, [word.strip('"') for word in values[1:]])
        elif name in ("otherType", "uvSetName"):
            node.set(path, json.loads(values[0]))
        elif name in attributes.MATRICES:
            node.set(path, tuple(map(float, values)))
        elif name == "face":
            self._faces(node, path, values)
        elif not values[0].startswith('"'):
            self._numbers(node, path, [_number(word) for word in values])

    def finish(self) -> Scene:
        for node, arrays in self.meshes.items():
            node.stored = _mesh(node, arrays)
        for cluster in self.scene.living():
            if cluster.type == "skinCluster":
                self._invent_missing_input(cluster)
        return self.scene

    def _find(self, name: str) -> Node | None:
        found = self.scene.matches(name.strip('"'))
        return found[0][0] if found else None

    def _numbers(self, node: Node, path: str, numbers: list[float]) -> None:
        name = attributes.leaf(path).rstrip("XYZ")
        if name in attributes.ANGLES:
            numbers = [math.radians(each) for each in numbers]
        elif name in attributes.LENGTHS:
            numbers = [each * self.scene.centimetres_per_unit for each in numbers]
        elif node.type == "animCurveTA":
            numbers[1::2] = [math.radians(each) for each in numbers[1::2]]
        span = _RANGE.fullmatch(path)
        if not span:
            node.set(path, numbers if len(numbers) > 1 else numbers[0])
            return
        indices = range(int(span[2]), int(span[3] or span[2]) + 1)
        items = zip(indices, _groups(numbers, len(numbers) // len(indices)))
        if name in ("vrts", "edge", "uvSetPoints"):
            self.meshes.setdefault(node, {}).setdefault(span[1], {}).update(items)
            return
        for index, item in items:
            node.set(f"{span[1]}[{index}]", item if len(item) > 1 else item[0])

    def _weights(self, cluster: Node, path: str, numbers: list[float]) -> None:
        rows, slots = path.split(".")
        points = evaluate.listed_indices([rows])
        if "[" in slots:
            row = cluster.rows.setdefault(points[0], {})
            row.update(zip(evaluate.listed_indices([slots]), numbers))
            return
        remaining = iter(numbers)
        for point in points:
            row = cluster.rows.setdefault(point, {})
            for _ in range(int(next(remaining))):
                slot = int(next(remaining))
                row[slot] = next(remaining)

    def _faces(self, mesh: Node, path: str, words: list[str]) -> None:
        arrays = self.meshes.setdefault(mesh, {})
        face = evaluate.listed_indices([path])[0] - 1
        for tag, text in re.findall(r"([a-z]+)([^a-z]*)", " ".join(words)):
            numbers = [int(word) for word in text.split()]
            if tag == "f":
                face += 1
                arrays.setdefault("face", {})[face] = numbers[1:]
            elif tag == "mu":
                arrays.setdefault(f"mapped[{numbers[0]}]", {}).setdefault(face, numbers[2:])

    def _control_points(self, kind: str, words: list[str]) -> Geometry:
        remaining = iter(words)

        def take(count: int) -> tuple[int, ...]:
            return tuple(int(_number(next(remaining))) for _ in range(count))

        def knot_count() -> int:
            return len([next(remaining) for _ in range(take(1)[0])])

        degrees: tuple[int, ...] = (0, 0, 0)
        forms = degrees
        if kind == "lattice":
            size = take(3)
        else:
            if kind == "nurbsCurve":
                degree, _spans, form, _rational, _dimensions = take(5)
                degrees, forms = (degree,), (form,)
            else:
                degrees, forms, _ = take(2), take(2), take(1)
            size = tuple(knot_count() - degree + 1 for degree in degrees)
        (count,) = take(1)
        numbers = [float(word) * self.scene.centimetres_per_unit for word in remaining]
        points = [point[:3] for point in _groups(numbers, len(numbers) // count)]
        return Geometry(kind, size, lambda: points, degrees, forms)

    def _invent_missing_input(self, cluster: Node) -> None:
        """Stands loose points in for a primitive, such as polyCube, that Maya would build."""
        if not evaluate.geometry(self.scene, cluster, "input[0].inputGeometry"):
            count = max(cluster.values.get("rowCount", 0), max(cluster.rows, default=-1) + 1)
            points = [(1.0 + number, 0.0, 0.0) for number in range(count)]
            head = evaluate.upstream(cluster, "outputGeometry[0]")[-1]
            head.stored = Geometry("mesh", (count,), lambda: points)
        self.scene.changed()


def _mesh(node: Node, arrays: dict[str, dict[int, Any]]) -> Geometry | None:
    def in_order(name: str) -> list[Any]:
        return [item for _, item in sorted(arrays.get(name, {}).items())]

    points = in_order("vrts")
    edges = [(int(first), int(second)) for first, second, _ in in_order("edge")]
    faces = [[edges[e][0] if e >= 0 else edges[-e - 1][1] for e in f] for f in in_order("face")]
    numbers = {*node.indices("uvSet"), *(int(n) for key in arrays for n in re.findall(r"\d+", key))}
    uv_sets = [
        UvSet(
            node.values.get(f"uvSet[{number}].uvSetName", ""),
            in_order(f"uvSet[{number}].uvSetPoints"),
            arrays.get(f"mapped[{number}]", {}),
        )
        for number in sorted(numbers)
    ]
    mesh = Geometry(
        "mesh", (len(points),), lambda: points, edges=edges, faces=faces, uv_sets=uv_sets
    )
    return mesh if points else None
