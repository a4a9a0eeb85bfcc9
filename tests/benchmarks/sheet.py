"""Measures the commands on a sheet with every point selected: `cargo xtask bench maya`.

Arguments choose smaller meshes: `-m benchmarks.sheet 1000`.
"""

import sys
from unittest import mock

from maya import cmds
from stand_in import evaluate
from stand_in.selection import Item
from stand_in.session import session

import skinsmith

from . import large_scene
from .measure import in_own_process, measured, peak_megabytes, timed, with_traffic

# By the number of points: columns and rows.
SHEETS = {1_000: (25, 40), 100_000: (125, 800), 1_000_000: (625, 1600)}
FEW = 1_000
# An influence index and a double for each weight, and an offset for each row.
SPARSE_BYTES_PER_ROW = large_scene.WEIGHTS_PER_ROW * 10 + 4
# Each has the command's name, and a call that says how much it did.
CASES = {
    "transfer": ("Transfer", lambda: skinsmith.transfer("root", "spare", percent=50).changed),
    "prune": ("Prune", lambda: skinsmith.prune(max_influences=4).changed),
    "prune -fit": ("Prune", lambda: skinsmith.prune(max_influences=4, fit=True).changed),
    "validate": ("Validate", lambda: len(skinsmith.validate().findings)),
    "mirror": ("Mirror", lambda: skinsmith.mirror().changed),
    "fix": ("Fix", lambda: skinsmith.fix().changed),
    "influences": ("Influences", lambda: len(skinsmith.influences().skins[0].affected)),
    "influences -namesOnly": ("Influences", lambda: skinsmith.influences(names_only=True).skins),
}
ON_A_FEW = ("transfer", "prune", "influences")


def run_case(case):
    baseline = peak_megabytes()
    done, costs = measured(*CASES[case])
    assert done, f"{case} had nothing to do"
    results = {case: costs}
    if case == "transfer":
        cost = timed(cmds.undo, baseline)[1]
        results["undo of the transfer"] = with_traffic(cost, cost)
    return results


def run_cases(cases, shape, selected):
    session.select([Item(shape, 0, "vtx", tuple((point,) for point in range(selected)))])
    return {name: costs for case in cases for name, costs in in_own_process(run_case, case).items()}


def print_table(title, columns, rows):
    print(f"\n## {title}\n\n| Command | {' | '.join(columns)} |\n|---{'|--:' * len(columns)}|")
    for name, *cells in rows:
        texts = (cell if isinstance(cell, str) else f"{cell:,.0f}" for cell in cells)
        print(f"| {name} | {' | '.join(texts)} |", flush=True)


def print_results(title, results, selected):
    rows_megabytes = selected * SPARSE_BYTES_PER_ROW / 2**20
    columns = ["cmds ms", "Python ms", "cmds peak MB", "Python peak MB", "Beyond the rows, MB"]
    columns += ["API calls", "Bulk calls", "Values read", "Values written"]

    def cells(each):
        times, peaks = zip(each.command, each.function)
        return [*times, *peaks, each.command.megabytes - rows_megabytes, *each[2:]]

    title += f" (one sparse copy of the rows is {rows_megabytes:.0f} MB)"
    print_table(title, columns, [[name, *cells(each)] for name, each in results.items()])


def print_growth(small, large, results):
    def growth(name):
        figures = [
            [*each.command, *each.function, each.calls]
            for each in (results[small][name], results[large][name])
        ]
        return [f"{after / before:.1f}x" if before else "" for before, after in zip(*figures)]

    columns = ["cmds time", "cmds peak", "Python time", "Python peak", "API calls"]
    title = f"Growth from {small:,} to {large:,} points"
    print_table(title, columns, [[name, *growth(name)] for name in results[large]])


def main(sizes):
    print(f"{large_scene.INFLUENCES} influences, {large_scene.WEIGHTS_PER_ROW} weights a row.")
    cmds.loadPlugin("skinsmith")
    results = {}
    for size in sizes:
        cmds.file(new=True, force=True)
        shape = large_scene.build(*SHEETS[size])
        results[size] = run_cases(CASES, shape, size)
        print_results(f"{size:,} points, all selected", results[size], size)
    print_results(f"{FEW:,} points selected of {size:,}", run_cases(ON_A_FEW, shape, FEW), FEW)
    if len(sizes) > 1:
        print_growth(*sizes[-2:], results)


if __name__ == "__main__":
    # The joints are in their bind pose and the coordinates are whole, so neither step moves a
    # point, and their copies would count as the plug-in's memory.
    unmoved = dict.fromkeys(["_skinned", "_as_floats"], lambda *arguments: arguments[-1])
    with mock.patch.multiple(evaluate, **unmoved):
        main([int(size) for size in sys.argv[1:]] or list(SHEETS))
