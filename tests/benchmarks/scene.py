"""Measures operations on one of xtask's scenes: `-m benchmarks.scene FILE OPERATION...`.

For each it prints the seconds and peak bytes of the command, and then of the function, as JSON.
"""

import json
import sys

from maya import cmds
from stand_in import evaluate
from stand_in.session import session

import skinsmith

from .measure import in_own_process, measured

RUNS = 3
SOURCES = ["joint4", "joint14", "joint24", "joint34"]
OPERATIONS = {
    "info": ("Influences", skinsmith.influences),
    "transfer": ("Transfer", lambda: skinsmith.transfer(SOURCES, to_parent=True)),
    "prune": ("Prune", skinsmith.prune),
    "prune --fit": ("Prune", lambda: skinsmith.prune(fit=True)),
    "validate": ("Validate", skinsmith.validate),
    "mirror": ("Mirror", lambda: skinsmith.mirror(keep_unpaired=True)),
    "fix": ("Fix", skinsmith.fix),
    "smooth": ("Smooth", skinsmith.smooth),
    "reduce": ("Reduce", lambda: skinsmith.reduce(max_joints=75)),
    "copy": ("Copy", lambda: skinsmith.copy(source=sys.argv[1], match="surface")),
    "save": ("Save", lambda: skinsmith.save(saved_weights())),
    "load": ("Load", lambda: skinsmith.load(saved_weights())),
    "compare": ("Compare", lambda: skinsmith.compare(saved_weights())),
}


def saved_weights():
    return f"{sys.argv[1]}.skin"


def costs_of(operation):
    return measured(*OPERATIONS[operation])[1][:2]


def best_costs(operation):
    runs = [in_own_process(costs_of, operation) for _ in range(RUNS)]
    best = map(min, zip(*runs))
    return [[cost.milliseconds / 1000, cost.megabytes * 2**20] for cost in best]


def main(path, *operations):
    cmds.loadPlugin("skinsmith")
    cmds.file(path, open=True, force=True)
    # Maya has evaluated a scene by the time that a command runs.
    for shape in (node for node in session.scene.living() if node.type == "mesh"):
        evaluate.shape_geometry(session.scene, shape).points()
    # A command starts threads, which a process that is forked afterwards would wait for in vain.
    in_own_process(costs_of, "save")
    print(json.dumps([best_costs(operation) for operation in operations]))


if __name__ == "__main__":
    main(*sys.argv[1:])
