"""The Transfer window's slider."""

from __future__ import annotations

from maya import cmds

from .controls import FIELD_WIDTH, SHIFT
from .layouts import GAP, LABEL_WIDTH
from .options import Option
from .window import Window


class AmountSlider:
    """From 0 to the option's default. With Shift held, a drag moves in twentieths of that."""

    STEPS = 20

    def __init__(self, window: Window, option: Option[float], tip: str, precision: int) -> None:
        self._option = option
        self._snapping = False
        top = option.default
        cmds.floatSliderGrp(
            option.name,
            label="Amount:",
            annotation=f"{tip} Hold Shift while you drag for steps of {top / self.STEPS:g}.",
            field=True,
            precision=precision,
            minValue=0.0,
            maxValue=top,
            value=min(max(option.get(), 0.0), top),
            columnWidth=[(1, LABEL_WIDTH + GAP), (2, FIELD_WIDTH)],
            adjustableColumn=3,
            dragCommand=window.reaction(self._dragged),
            changeCommand=window.reaction(self._settled),
        )

    def value(self) -> float:
        return float(cmds.floatSliderGrp(self._option.name, query=True, value=True))

    def show(self, shown: bool) -> None:
        cmds.floatSliderGrp(self._option.name, edit=True, manage=shown)

    def _dragged(self) -> None:
        self._snapping = bool(cmds.getModifiers() & SHIFT)
        self._snap()

    def _settled(self) -> None:
        # Letting go may report the pointer's own position once more.
        self._snap()
        self._snapping = False
        self._option.set(self.value())

    def _snap(self) -> None:
        if self._snapping:
            top = self._option.default
            snapped = round(self.value() / top * self.STEPS) * top / self.STEPS
            cmds.floatSliderGrp(self._option.name, edit=True, value=snapped)
