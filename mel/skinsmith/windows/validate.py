"""The options of Validate Character."""

from __future__ import annotations

from typing import Sequence

from maya import cmds

from .. import api
from .._calls import SkinsmithError
from ..results import Check, Tolerance
from . import validation
from .controls import FIELD_WIDTH, radio_row
from .findings import ResultsWindow
from .layouts import inside, row, scrolling_column, section
from .validation import REACH, RULES, SKIPPED, TOLERANCES
from .window import Button, Window


class ValidateWindow(Window):
    name = validation.NAME
    title = "Validate Character Options"
    size = (460, 600)

    def build_body(self) -> str:
        self._catalogue = catalogue = api.catalogue()
        with scrolling_column() as body:
            with section("Rules"):
                radio_row(self, REACH, "Check")
                RULES.build(self, catalogue, "The most influences on one vertex. 0 is no limit.")
            for group in dict.fromkeys(check.group for check in catalogue.checks):
                with section(f"{group} checks"):
                    self._build_checks([each for each in catalogue.checks if each.group == group])
            with section("Tolerances, in centimetres and degrees", collapsed=True):
                for tolerance in catalogue.tolerances:
                    self._build_tolerance(tolerance)
        return body

    def buttons(self) -> Sequence[Button]:
        def ticking(label: str, skipped: list[str]) -> Button:
            def store() -> None:
                SKIPPED.set(skipped)
                self.redraw()

            return Button(
                label, f"Tick {label}", f"Tick {label.lower()} of the checks.", self.reaction(store)
            )

        tip = "Run the ticked checks and show the results. Nothing in the scene changes."
        return [
            Button("Run", "Validate", tip, self.reaction(self._validate)),
            ticking("All", []),
            ticking("None", [check.id for check in self._catalogue.checks]),
        ]

    def redraw(self) -> None:
        RULES.redraw()
        skipped = SKIPPED.get()
        for check in self._catalogue.checks:
            cmds.checkBox(self._named("Check", check.id), edit=True, value=check.id not in skipped)

    def _named(self, kind: str, name: str) -> str:
        return self.control(kind + name.title().replace("-", ""))

    def _build_checks(self, checks: list[Check]) -> None:
        with inside(cmds.rowColumnLayout(numberOfColumns=2, columnWidth=[(1, 200), (2, 200)])):
            for check in checks:
                cmds.checkBox(
                    self._named("Check", check.id),
                    label=check.id,
                    annotation=check.about,
                    changeCommand=self.storing(SKIPPED, self._read_skipped),
                )

    def _read_skipped(self) -> list[str]:
        return [
            check.id
            for check in self._catalogue.checks
            if not cmds.checkBox(self._named("Check", check.id), query=True, value=True)
        ]

    def _build_tolerance(self, tolerance: Tolerance) -> None:
        """A text field, since a float field can neither be empty nor show 1e-15."""
        field = self._named("Tolerance", tolerance.name)

        def stored() -> str:
            return str(TOLERANCES.get().get(tolerance.name, ""))

        def read() -> dict[str, float]:
            text = str(cmds.textField(field, query=True, text=True)).strip()
            values = dict(TOLERANCES.get())
            values.pop(tolerance.name, None)
            try:
                return {**values, tolerance.name: float(text)} if text else values
            except ValueError:
                cmds.textField(field, edit=True, text=stored())
                message = f'"{text}" is not a number. Write it like 0.001 or 1e-3.'
                raise SkinsmithError(message) from None

        with row(tolerance.name):
            cmds.textField(
                field,
                text=stored(),
                width=FIELD_WIDTH,
                placeholderText=f"{tolerance.default:g}",
                annotation=f"{tolerance.about} Leave it empty for the profile's value.",
                changeCommand=self.storing(TOLERANCES, read),
            )

    def _validate(self) -> None:
        self.say("")
        ResultsWindow.validate()
