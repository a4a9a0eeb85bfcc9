"""The undo queue."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple


class Step(NamedTuple):
    undo: Callable[[], None]
    redo: Callable[[], None]
    # Set for a plug-in's command, which the queue keeps alive.
    discard: Callable[[], None] | None = None


class UndoQueue:
    def __init__(self) -> None:
        self.enabled = True
        self.done: list[list[Step]] = []
        self.undone: list[list[Step]] = []
        self.open_chunks = 0
        self._chunk_started = False

    def record(self, step: Step) -> None:
        if not self.enabled:
            _discard([[step]])
            return
        _discard(self.undone)
        if not (self._chunk_started and self.done):
            self.done.append([])
        self._chunk_started = self.open_chunks > 0
        self.done[-1].append(step)

    def swap(self, assign: Callable[[Any], None], old: Any, new: Any) -> None:
        """Assigns `new`, as a step that assigns `old` to undo."""
        assign(new)
        self.record(Step(lambda: assign(old), lambda: assign(new)))

    def open_chunk(self) -> None:
        self.open_chunks += 1

    def close_chunk(self) -> None:
        self.open_chunks = max(self.open_chunks - 1, 0)
        self._chunk_started &= self.open_chunks > 0

    def undo(self) -> None:
        for step in reversed(self._move(self.done, self.undone, "undo")):
            step.undo()

    def redo(self) -> None:
        for step in self._move(self.undone, self.done, "redo"):
            step.redo()

    def flush(self) -> None:
        _discard(self.done)
        _discard(self.undone)

    def holds_a_plugin_command(self) -> bool:
        return any(step.discard for chunk in self.done + self.undone for step in chunk)

    def _move(self, source: list[list[Step]], target: list[list[Step]], verb: str) -> list[Step]:
        if self.open_chunks:
            raise AssertionError("An undo chunk was left open, which corrupts Maya's queue.")
        if not source:
            raise RuntimeError(f"There are no more commands to {verb}.")
        target.append(source.pop())
        return target[-1]


def _discard(chunks: list[list[Step]]) -> None:
    while chunks:
        for step in chunks.pop():
            if step.discard:
                step.discard()
