"""A symmetric sheet of any size, built straight into the stand-in, for the benchmark."""

from array import array

from stand_in import matrices
from stand_in.geometry import Geometry, UvSet
from stand_in.session import session

INFLUENCES, WEIGHTS_PER_ROW = 500, 8
# Two joints are on the centre line. The rest are a left and a right chain.
CHAIN = (INFLUENCES - 2) // 2


class PackedRows:
    """Rows in memory that is all in use from the start, so that the peak is the plug-in's."""

    # Mirroring can double a row on the centre line.
    ROOM = 2 * WEIGHTS_PER_ROW

    def __init__(self, points):
        self.counts = array("B", [0]) * points
        self.slots = array("H", [0]) * (points * self.ROOM)
        self.values = array("d", [0]) * (points * self.ROOM)

    def __iter__(self):
        return iter(range(len(self.counts)))

    def get(self, point, _default):
        span = slice(point * self.ROOM, point * self.ROOM + self.counts[point])
        return dict(zip(self.slots[span], self.values[span]))

    def __setitem__(self, point, row):
        span = slice(point * self.ROOM, point * self.ROOM + len(row))
        self.counts[point] = len(row)
        self.slots[span], self.values[span] = array("H", row), array("d", row.values())


def build(columns, rows):
    """`columns` is odd. Returns the shape. Its two sides are weighted differently."""
    scene = session.scene
    body = scene.create("transform", "body")
    shape, source = (scene.create("mesh", name, body) for name in ("bodyShape", "bodyShapeOrig"))
    source.set("intermediateObject", True)
    source.stored = _sheet(columns, rows)
    skin = scene.create("skinCluster", "skin")
    scene.connect(source, "worldMesh[0]", skin, "input[0].inputGeometry")
    scene.connect(skin, "outputGeometry[0]", shape, "inMesh")

    def bind(name, parent, x, y):
        joint, slot = scene.create("joint", name, parent), len(skin.elements["matrix"])
        joint.set("translate", (x, y, 0))
        scene.connect(joint, "worldMatrix[0]", skin, f"matrix[{slot}]")
        scene.connect(joint, "lockInfluenceWeights", skin, f"lockWeights[{slot}]")
        skin.set(f"bindPreMatrix[{slot}]", matrices.translation((x, y, 0), -1))
        return joint

    root = bind("root", None, 0, 0)
    bind("spare", root, 0, 1)
    for side, x in (("L", columns / 4), ("R", -columns / 4)):
        for link in range(CHAIN):
            bind(f"{side}_bone{link}", root, x, link * rows / CHAIN)

    # Every row has the root, and a run of joints that moves up its side's chain with the point.
    total = sum(range(1, WEIGHTS_PER_ROW + 1))
    shares = [share / total for share in range(1, WEIGHTS_PER_ROW + 1)]
    skin.rows = PackedRows(columns * rows)
    for y in range(rows):
        first = 2 + y * (CHAIN - WEIGHTS_PER_ROW) // rows
        left = dict(zip([0, *range(first, INFLUENCES)], shares))
        right = dict(zip([0, *range(first + CHAIN, INFLUENCES)], reversed(shares)))
        for x in range(columns):
            skin.rows[y * columns + x] = right if x < columns // 2 else left
    return shape


def _sheet(columns, rows):
    numbers = list(range(columns * rows))
    xs, ys = [float(x - columns // 2) for x in range(columns)], list(map(float, range(rows)))
    points = [(x, y, 0.0) for y in ys for x in xs]
    across = [(a, b) for a, b in zip(numbers, numbers[1:]) if b % columns]
    faces = [(a, b, numbers[b + columns], numbers[a + columns]) for a, b in across[: 1 - columns]]
    edges = across + list(zip(numbers, numbers[columns:]))
    uv_sets = [UvSet("map1", [point[:2] for point in points], dict(enumerate(faces)))]
    size = (len(points),)
    return Geometry("mesh", size, lambda: points, edges=edges, faces=faces, uv_sets=uv_sets)
