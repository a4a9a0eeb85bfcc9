"""What all the windows share: docking, the frame, the status field, callbacks and events."""

from __future__ import annotations

from typing import Callable, ClassVar, NamedTuple, Sequence, TypeVar

from maya import cmds

from .._calls import PLUG_IN, SkinsmithError, load_plug_in
from .callbacks import errors_as_one_line, no_undo_step, one_undo_step
from .layouts import GAP, stack
from .options import Option

T = TypeVar("T")
W = TypeVar("W", bound="Window")

BUTTON_HEIGHT = 28
NEW_SCENE = ("NewSceneOpened", "SceneOpened")


class Button(NamedTuple):
    role: str
    label: str
    tip: str
    command: Callable[..., None]


class Window:
    """A dockable window: a body that stretches, a status field, and a row of buttons.

    Controls are addressed by short names that begin with the window's, so that nothing depends on
    where it is docked.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    size: ClassVar[tuple[int, int]]
    status_height: ClassVar[int] = 44
    _open: ClassVar[dict[str, Window]] = {}

    @classmethod
    def show(cls: type[W]) -> W:
        if cmds.about(batch=True):
            raise SkinsmithError(f"The {cls.title} window can't open in batch mode.")
        load_plug_in()
        with no_undo_step():
            if cls.name not in cls._open:
                # A workspace that was restored without the plug-in leaves an empty control.
                cls.close()
            if cmds.workspaceControl(cls.name, exists=True):
                cmds.workspaceControl(cls.name, edit=True, restore=True)
            else:
                cmds.workspaceControl(
                    cls.name,
                    label=cls.title,
                    # Saved workspaces replay this, so the class's name must not change.
                    uiScript=f"import skinsmith.windows; skinsmith.windows.{cls.__name__}.build()",
                    requiredPlugin=PLUG_IN,
                    loadImmediately=True,
                    retain=False,
                    floating=True,
                    initialWidth=cls.size[0],
                    initialHeight=cls.size[1],
                )
        window = cls._open[cls.name]
        assert isinstance(window, cls)
        return window

    @classmethod
    def build(cls) -> None:
        """Fills the workspace control. Maya calls this, also when it restores a workspace."""
        with no_undo_step():
            window = cls()
            window._build_frame()
            window.redraw()
            window.reaction(window.opened)()
            cls._open[cls.name] = window

    @classmethod
    def close(cls) -> None:
        if cmds.workspaceControl(cls.name, exists=True):
            cmds.deleteUI(cls.name)

    def build_body(self) -> str:
        """Creates one layout, with all that is in it, and returns its name."""
        raise NotImplementedError

    def buttons(self) -> Sequence[Button]:
        raise NotImplementedError

    def opened(self) -> None:
        """Runs once all the controls exist."""

    def redraw(self) -> None:
        """Makes the controls agree with the options."""

    def closed(self) -> None:
        """Runs after the controls are gone, and perhaps the plug-in too."""

    def control(self, role: str) -> str:
        return self.name + role

    def say(self, text: str) -> None:
        cmds.scrollField(self.control("Status"), edit=True, text=text)

    def enable(self, role: str, enabled: bool) -> None:
        cmds.control(self.control(role), edit=True, enable=enabled)

    def action(self, work: Callable[[], object]) -> Callable[..., None]:
        """A callback that may change the scene or the selection."""

        def callback(*_maya_arguments: object) -> None:
            with one_undo_step(), errors_as_one_line(self.say):
                work()

        return callback

    def reaction(self, work: Callable[[], object]) -> Callable[..., None]:
        """A callback that must change neither."""

        def callback(*_maya_arguments: object) -> None:
            with no_undo_step(), errors_as_one_line(self.say):
                work()

        return callback

    def storing(
        self, option: Option[T], read: Callable[[], T], then: Callable[[], None] | None = None
    ) -> Callable[..., None]:
        """A callback that saves a control's value, and then redraws unless told what else to do."""

        def store() -> None:
            option.set(read())
            (then or self.redraw)()

        return self.reaction(store)

    def edit_buttons(self, label: str, tip: str, run: Callable[[bool], None]) -> list[Button]:
        """An edit, and its dry run. `run` is told whether it is the dry one."""
        dry_tip = "Say what would change, and change nothing."
        return [
            Button("Run", label, tip, self.action(lambda: run(False))),
            Button("DryRun", "Dry Run", dry_tip, self.reaction(lambda: run(True))),
        ]

    def watch(self, events: Sequence[str], work: Callable[[], object]) -> None:
        """The jobs end with the window."""
        for event in events:
            cmds.scriptJob(event=(event, self.reaction(work)), parent=self.control("Frame"))

    def _build_frame(self) -> None:
        frame = cmds.formLayout(self.control("Frame"), parent=self.name)
        cmds.scriptJob(uiDeleted=(frame, self._forget), runOnce=True)
        body = self.build_body()
        # A text control would read markup in a message. This one shows it as it is.
        status = cmds.scrollField(
            self.control("Status"),
            parent=frame,
            editable=False,
            wordWrap=True,
            font="plainLabelFont",
            height=self.status_height,
            annotation="What happened last.",
        )
        stack(frame, [body, status, self._build_buttons(frame)], body, margin=GAP)

    def _build_buttons(self, frame: str) -> str:
        buttons = self.buttons()
        row = cmds.formLayout(parent=frame, numberOfDivisions=len(buttons))
        for place, (role, label, tip, command) in enumerate(buttons):
            button = cmds.button(
                self.control(role),
                parent=row,
                label=label,
                annotation=tip,
                command=command,
                height=BUTTON_HEIGHT,
            )
            cmds.formLayout(
                row,
                edit=True,
                attachForm=(button, "top", 0),
                attachPosition=[
                    (button, "left", GAP if place else 0, place),
                    (button, "right", 0, place + 1),
                ],
            )
        return row

    def _forget(self) -> None:
        # The job runs when Maya is idle, by when the window may be open again.
        if self._open.get(self.name) is self:
            del self._open[self.name]
        with no_undo_step():
            self.closed()
