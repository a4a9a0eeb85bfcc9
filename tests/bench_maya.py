"""Measures the commands on the stand-in. Run it with `cargo xtask bench maya`.

Each case runs in a process of its own, so that its peak memory is its own. The peak, and the
time that is not spent in the stand-in's Python, still include the stand-in's copies of each array.
"rows MB" is one sparse copy of the selected rows. An edit holds three: read, edited, and for undo.
"""

from __future__ import annotations

import resource
import subprocess
import sys
import time
from array import array
from typing import Any, Callable

import maya.standalone
from maya import cmds
from stand_in.geometry import Geometry
from stand_in.selection import Item
from stand_in.session import Meter, session

POINTS, INFLUENCES, WEIGHTS_PER_ROW = 1_000_000, 500, 8
# An influence index and a double for each weight, and an offset for each row.
SPARSE_BYTES_PER_ROW = WEIGHTS_PER_ROW * 10 + 4
# Every row has joint0, and a run of others that moves along the skeleton with the point.
COMMANDS: dict[str, Callable[[], Any]] = {
    "transfer": lambda: cmds.skinsmithTransfer(source="joint0", target="joint499", percent=50),
    "prune": lambda: cmds.skinsmithPrune(maxInfluences=4),
    "influences": lambda: cmds.skinsmithInfluences(),
}
COLUMNS = "command|selected|API calls|bulk calls|values read|values written|own ms|peak MB|rows MB"


class PackedRows:
    """Rows in memory that is all in use from the start, so that the peak is the plug-in's."""

    ROOM = 12

    def __init__(self) -> None:
        self.counts = array("B", [0]) * POINTS
        self.slots = array("H", [0]) * (POINTS * self.ROOM)
        self.values = array("d", [0]) * (POINTS * self.ROOM)

    def get(self, point: int, _default: Any) -> dict[int, float]:
        span = slice(point * self.ROOM, point * self.ROOM + self.counts[point])
        return dict(zip(self.slots[span], self.values[span]))

    def __setitem__(self, point: int, row: dict[int, float]) -> None:
        span = slice(point * self.ROOM, point * self.ROOM + len(row))
        self.counts[point] = len(row)
        self.slots[span], self.values[span] = array("H", row), array("d", row.values())


def build_scene(selected: int) -> None:
    scene = session.scene
    body = scene.create("transform", "body")
    shape = scene.create("mesh", "bodyShape", body)
    points = [(float(point % 1000), float(point // 1000), 0.0) for point in range(POINTS)]
    source = scene.create("polyPlane", "plane")
    source.stored = Geometry("mesh", (POINTS,), lambda: points)
    skin: Any = scene.create("skinCluster", "skin")
    scene.connect(source, "output", skin, "input[0].inputGeometry")
    scene.connect(skin, "outputGeometry[0]", shape, "inMesh")
    for slot in range(INFLUENCES):
        joint = scene.create("joint", f"joint{slot}")
        scene.connect(joint, "worldMatrix[0]", skin, f"matrix[{slot}]")
        scene.connect(joint, "lockInfluenceWeights", skin, f"lockWeights[{slot}]")
        skin.create_elements(f"bindPreMatrix[{slot}]")
    skin.rows = PackedRows()
    weights = [
        share / sum(range(1, WEIGHTS_PER_ROW + 1)) for share in range(1, WEIGHTS_PER_ROW + 1)
    ]
    for point in range(selected):
        first = 1 + point * (INFLUENCES - WEIGHTS_PER_ROW - 1) // POINTS
        skin.rows[point] = dict(zip([0, *range(first, first + WEIGHTS_PER_ROW)], weights))
    session.select([Item(shape, 0, "vtx", tuple((point,) for point in range(selected)))])


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(name: str, selected: int, action: Callable[[], Any], baseline: float) -> None:
    meter = session.meter = Meter()
    started = time.perf_counter()
    action()
    own = time.perf_counter() - started - meter.seconds_in_host
    bulk = sum(meter.calls[f"MFnSkinCluster_{verb}Weights"] for verb in ("get", "set"))
    counts = (selected, sum(meter.calls.values()), bulk, meter.values_read, meter.values_written)
    sizes = (peak_megabytes() - baseline, selected * SPARSE_BYTES_PER_ROW / 2**20)
    cells = [name, *(f"{each:,.0f}" for each in (*counts, own * 1000, *sizes))]
    print(f"| {' | '.join(cells)} |", flush=True)


def run_case(name: str, selected: int) -> None:
    maya.standalone.initialize()
    cmds.loadPlugin("skinsmith")
    build_scene(selected)
    baseline = peak_megabytes()
    measure(name, selected, COMMANDS[name], baseline)
    if name == "transfer":
        measure("undo of it", selected, cmds.undo, baseline)


def main() -> None:
    print(f"A mesh of {POINTS:,} points, {INFLUENCES} influences, {WEIGHTS_PER_ROW} weights a row.")
    print(f"\n| {COLUMNS.replace('|', ' | ')} |\n{'|---' * len(COLUMNS.split('|'))}|", flush=True)
    for name in COMMANDS:
        for selected in (1_000, POINTS):
            subprocess.run([sys.executable, __file__, name, str(selected)], check=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        run_case(sys.argv[1], int(sys.argv[2]))
    else:
        main()
