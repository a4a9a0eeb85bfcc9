"""A validation as its options window last set it, which can be run again."""

from __future__ import annotations

from typing import Any

from .. import api
from .._calls import SkinsmithError
from ..results import Finding, FixOutcome, Report
from .mirror import SIDE
from .options import Choice, Option
from .reach import SCENE, covered
from .rules import Rules
from .scene import Node

NAME = "skinsmithValidate"
REACH = Choice(
    NAME + "Reach",
    {**SCENE, "meshes": ("Selected meshes", "The skinned shapes that are selected.")},
)
RULES = Rules(NAME)
# The unticked ones are kept, so that a later version's new checks start ticked.
SKIPPED: Option[list[str]] = Option(NAME + "Skipped", [])
TOLERANCES: Option[dict[str, float]] = Option(NAME + "Tolerances", {})


class Validation:
    """Keeps to the shapes that it began with, since looking at a finding changes the selection."""

    def __init__(self) -> None:
        shapes, self._whole_scene = covered(REACH)
        self._shapes = [Node(shape) for shape in shapes or ()]
        self._rules: dict[str, Any] = {}

    def run(self) -> Report:
        rules = _saved_rules()
        report = api.validate(**self._scope(), **rules)
        # A fix repairs what was shown, even if the options have changed since.
        self._rules = rules
        return report

    def fix_all(self) -> FixOutcome:
        return api.fix(**self._scope(), **self._rules)

    def fix(self, finding: Finding, shape: str) -> FixOutcome:
        """Repairs the finding's check, on its shape alone if it has one."""
        scope: dict[str, Any] = {"objects": shape} if shape else self._scope()
        return api.fix(only=finding.check, from_side=SIDE.get(), **scope, **self._rules)

    def _scope(self) -> dict[str, Any]:
        shapes = [name for name in map(Node.name, self._shapes) if name]
        if self._shapes and not shapes:
            raise SkinsmithError("The meshes that were checked are gone. Validate others.")
        return {"objects": shapes or None, "whole_scene": self._whole_scene}


def _saved_rules() -> dict[str, Any]:
    # Another version may have stored names that this one lacks.
    catalogue, skipped, tolerances = api.catalogue(), SKIPPED.get(), TOLERANCES.get()
    known = [each.name for each in catalogue.tolerances]
    return {
        "profile": RULES.profile(),
        "max_influences": RULES.max_influences(),
        "skip": [check.id for check in catalogue.checks if check.id in skipped],
        "tolerances": {name: tolerances[name] for name in known if name in tolerances},
    }
