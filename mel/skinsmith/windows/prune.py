"""The Prune Weights window."""

from __future__ import annotations

from typing import Sequence

from maya import cmds

from .. import api
from ..results import PruneOutcome
from .controls import float_field, ignore_locks_box, radio_row, row, scrolling_column, section
from .options import Choice, Option, Passing
from .reach import MESHES, SCENE, SELECTION, covered
from .rules import Rules
from .window import NEW_SCENE, Button, Window

NAME = "skinsmithPrune"
REACH = Choice(NAME + "Reach", {**SELECTION, **MESHES, **SCENE})
RULES = Rules(NAME)
MIN_WEIGHT = Option(NAME + "MinWeight", 0.0)

CAP_CHECK = "max-influences"


def prune_as_saved(*, dry_run: bool = False, ignore_locks: bool = False) -> PruneOutcome:
    objects, whole_scene = covered(REACH)
    return api.prune(
        objects,
        whole_scene=whole_scene,
        profile=RULES.profile(),
        max_influences=RULES.max_influences(),
        min_weight=MIN_WEIGHT.get(),
        dry_run=dry_run,
        ignore_locks=ignore_locks,
    )


class PruneWindow(Window):
    name = NAME
    title = "Prune Weights"
    size = (460, 440)
    status_height = 110

    def __init__(self) -> None:
        self._ignore_locks = Passing(NAME + "IgnoreLocks", False)

    def build_body(self) -> str:
        catalogue = api.catalogue()
        with scrolling_column() as body, section("Limits"):
            radio_row(self, REACH, "Prune")
            RULES.build(self, catalogue, "Keep this many influences on a vertex. 0 is no cap.")
            with row("Minimum weight"):
                float_field(self, MIN_WEIGHT, "Drop the weights that are below this.", precision=4)
            with row(""):
                ignore_locks_box(self, self._ignore_locks)
        self.watch(NEW_SCENE, self.opened)
        return body

    def buttons(self) -> Sequence[Button]:
        return [
            Button(
                "Run",
                "Prune",
                "Prune and renormalise, as one undo step.",
                self.action(lambda: self._prune(dry_run=False)),
            ),
            Button(
                "DryRun",
                "Dry Run",
                "Say what would change, and change nothing.",
                self.reaction(lambda: self._prune(dry_run=True)),
            ),
            Button(
                "SelectOverCap",
                "Select Over Cap",
                "Select the vertices with more influences than the cap.",
                self.action(self._select_over_cap),
            ),
        ]

    def opened(self) -> None:
        self.say("Dry Run says what a prune would change.")

    def redraw(self) -> None:
        RULES.redraw()

    def _prune(self, *, dry_run: bool) -> None:
        self.say(prune_as_saved(dry_run=dry_run, ignore_locks=self._ignore_locks.get()).summary)

    def _select_over_cap(self) -> None:
        objects, whole_scene = covered(REACH)
        report = api.validate(
            objects,
            whole_scene=whole_scene,
            profile=RULES.profile(),
            max_influences=RULES.max_influences(),
            only=[CAP_CHECK],
        )
        findings = [*report.findings, *report.waived]
        if findings:
            cmds.select([item for each in findings for item in each.selection], replace=True)
        lines = [f"{each.node}: {each.message}" for each in findings]
        lines += [f"{each.node} was not checked: {each.reason}." for each in report.not_checked]
        self.say("\n".join(lines) or "Nothing is over the cap.")
