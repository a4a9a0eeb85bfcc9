"""The Transfer Weights window."""

from __future__ import annotations

from typing import Sequence

from maya import cmds

from .. import api
from .._calls import SkinsmithError
from ..results import Influence
from .amount import AmountSlider
from .controls import check_box, ignore_locks_box, radio_row
from .influence_list import InfluenceList
from .layouts import GAP, column, inside, row, stack
from .options import Choice, Option, Passing
from .scene import Highlight, Node, require_selection, selection
from .window import NEW_SCENE, Button, Window

NAME = "skinsmithTransfer"
AFFECTED_ONLY = Option(NAME + "AffectedOnly", False)
DISTRIBUTION = Choice(
    NAME + "Distribution",
    {
        "even": ("Even", "Each target gets the same share."),
        "proportional": ("Proportional", "Targets share by the weight that they already have."),
        "distance": ("Distance", "Nearer targets get more, measured in the bind pose."),
    },
)
MODE = Choice(
    NAME + "Mode",
    {
        "percentage": ("Percentage", "Move a share of the sources' weight."),
        "value": ("Value", "Move a fixed weight, or as much of it as the sources have."),
    },
)
PERCENT = Option(NAME + "Percent", 100.0)
VALUE = Option(NAME + "Value", 1.0)
KEEP_CAP = Option(NAME + "KeepCap", False)

SWAP_WIDTH = 28
START = "Select a skinned mesh or its components, and click SET."


class TransferWindow(Window):
    name = NAME
    title = "Transfer Weights"
    size = (440, 600)

    def __init__(self) -> None:
        self._cluster: Node | None = None
        self._influences: list[Influence] = []
        self._affected: list[Influence] = []
        self._selection: list[str] = []
        self._complaint = ""
        self._sources = InfluenceList(self, "Sources", "Source (from)")
        self._targets = InfluenceList(self, "Targets", "Target (to)")
        self._highlight = Highlight()
        self._ignore_locks = Passing(NAME + "IgnoreLocks", False)

    def build_body(self) -> str:
        with inside(cmds.formLayout()) as form:
            above, lists, below = self._build_finder(), self._build_lists(), self._build_amount()
        stack(form, [above, lists, below], lists)
        self.watch(["SelectionChanged"], self._follow_selection)
        self.watch(["Undo", "Redo", "NameChanged"], self._read_scene)
        self.watch(NEW_SCENE, self._enter_scene)
        return form

    def buttons(self) -> Sequence[Button]:
        tip = "Move the weight on the selected components. Soft selection and symmetry count."
        return [Button("Run", "Transfer Weights", tip, self.action(self._transfer))]

    def opened(self) -> None:
        self._enter_scene()

    def redraw(self) -> None:
        self._percent.show(MODE.get() == "percentage")
        self._value.show(MODE.get() == "value")

    def closed(self) -> None:
        self._highlight.show([])

    def _build_finder(self) -> str:
        with column() as layout:
            with row("Skin cluster", 2, stretch=True):
                cmds.textField(
                    self.control("Cluster"),
                    annotation="The skin cluster to edit. Click SET, or type its name.",
                    changeCommand=self.reaction(self._set_from_field),
                )
                cmds.button(
                    self.control("Set"),
                    label="SET",
                    width=56,
                    annotation="Use the skin cluster of the selected mesh or components.",
                    command=self.reaction(self._set_from_selection),
                )
            with row("Filter", 2, stretch=True):
                cmds.textField(
                    self.control("Filter"),
                    placeholderText="arm hand",
                    annotation="Show the influences whose names contain any of these words.",
                    textChangedCommand=self.reaction(self._draw_lists),
                )
                tip = "Show the influences with weight on the selected components, heaviest first."
                check_box(self, AFFECTED_ONLY, "Affected Only", tip, then=self._read_scene)
        return layout

    def _build_lists(self) -> str:
        with inside(cmds.formLayout()) as form:
            sources = self._sources.build("The influences to take weight from.", self._light_up)
            swap = cmds.button(
                self.control("Swap"),
                label="<>",
                width=SWAP_WIDTH,
                annotation="Swap the sources and the targets.",
                command=self.reaction(self._swap),
            )
            targets = self._targets.build("The influences to give weight to.", self._light_up)
        ends = [(part, end, 0) for part in (sources, targets) for end in ("top", "bottom")]
        clearance = (SWAP_WIDTH + GAP) // 2
        cmds.formLayout(
            form,
            edit=True,
            attachForm=[*ends, (sources, "left", 0), (targets, "right", 0)],
            attachPosition=[
                (sources, "right", clearance, 50),
                (targets, "left", clearance, 50),
                (swap, "top", 0, 48),
            ],
            attachControl=(swap, "left", GAP // 2, sources),
        )
        return form

    def _build_amount(self) -> str:
        with column() as layout:
            radio_row(self, DISTRIBUTION, "Distribution")
            radio_row(self, MODE, "Mode")
            self._percent = AmountSlider(self, PERCENT, "The percentage to move.", precision=1)
            self._value = AmountSlider(self, VALUE, "The weight to move.", precision=3)
            with row("", 2):
                tip = "Give weight only to the targets that fit under the cluster's max influences."
                check_box(self, KEEP_CAP, "Keep cap", tip)
                ignore_locks_box(self, self._ignore_locks)
        return layout

    def _cluster_name(self) -> str | None:
        return self._cluster.name() if self._cluster else None

    def _set_from_selection(self) -> None:
        require_selection("a skinned mesh or its components")
        names = [skin.cluster for skin in api.influences(names_only=True).skins]
        current = self._cluster_name()
        place = (names.index(current) + 1) % len(names) if current in names else 0
        self._use_cluster(names[place])
        if len(names) > 1:
            self.say(f"Skin cluster {place + 1} of {len(names)}. Click SET again for the next.")

    def _set_from_field(self) -> None:
        typed = str(cmds.textField(self.control("Cluster"), query=True, text=True)).strip()
        cmds.textField(self.control("Cluster"), edit=True, text=self._cluster_name() or "")
        if typed:
            found = api.influences(cluster=typed, whole_scene=True, names_only=True)
            self._use_cluster(found.skins[0].cluster)

    def _use_cluster(self, name: str) -> None:
        self._cluster = Node(name)
        self.say("Choose sources and targets, then select the components to change.")
        self._read_scene()

    def _enter_scene(self) -> None:
        if not self._cluster_name():
            self._cluster = None
            self._sources.chosen, self._targets.chosen = set(), set()
        self.say("" if self._cluster else START)
        self._read_scene()

    def _follow_selection(self) -> None:
        # Maya may count our own highlighting as a change of selection.
        if selection() != self._selection:
            self._read_scene()

    def _read_scene(self) -> None:
        self._selection = selection()
        cluster = self._cluster_name()
        cmds.textField(self.control("Cluster"), edit=True, text=cluster or "")
        self._influences, self._affected = [], []
        complaint = ""
        try:
            if cluster:
                self._read_influences(cluster)
        except SkinsmithError as error:
            # This runs on every selection, and selecting another mesh is no cause for a warning.
            complaint = str(error)
        if complaint != self._complaint:
            self._complaint = complaint
            self.say(complaint)
        self._draw_lists()
        self._light_up()

    def _read_influences(self, cluster: str) -> None:
        skin = api.influences(cluster=cluster, whole_scene=True, names_only=True).skins[0]
        self._influences = skin.influences
        by_name = {each.name: each for each in skin.influences}
        for side in (self._sources, self._targets):
            side.chosen.intersection_update(by_name)
        if AFFECTED_ONLY.get() and self._selection:
            skins = api.influences(cluster=cluster).skins
            self._affected = [by_name[each.name] for skin in skins for each in skin.affected]

    def _draw_lists(self) -> None:
        words = str(cmds.textField(self.control("Filter"), query=True, text=True)).lower().split()
        shown = self._affected if AFFECTED_ONLY.get() else self._influences
        if words:
            shown = [each for each in shown if any(word in each.name.lower() for word in words)]
        self._sources.show(shown)
        self._targets.show(shown)

    def _paths(self, side: InfluenceList) -> list[str]:
        return [each.path for each in self._influences if each.name in side.chosen]

    def _light_up(self) -> None:
        self._highlight.show(self._paths(self._sources) + self._paths(self._targets))

    def _swap(self) -> None:
        self._sources.chosen, self._targets.chosen = self._targets.chosen, self._sources.chosen
        self._draw_lists()

    def _transfer(self) -> None:
        self._read_scene()
        cluster = self._cluster_name()
        if not cluster:
            gone = f"{self._cluster.last_name} is no longer in the scene. " if self._cluster else ""
            raise SkinsmithError(gone + START)
        sources, targets = self._paths(self._sources), self._paths(self._targets)
        if not (sources and targets):
            raise SkinsmithError("Choose a source on the left and a target on the right.")
        require_selection("vertices, CVs or lattice points")
        by_value = MODE.get() == "value"
        outcome = api.transfer(
            sources,
            targets,
            cluster=cluster,
            percent=None if by_value else self._percent.value(),
            value=self._value.value() if by_value else None,
            distribution=DISTRIBUTION.get(),
            keep_cap=KEEP_CAP.get(),
            ignore_locks=self._ignore_locks.get(),
        )
        self._read_scene()
        self.say(outcome.summary)
