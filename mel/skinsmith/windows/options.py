"""What the windows remember."""

from __future__ import annotations

import json
from typing import Generic, TypeVar

from maya import cmds

T = TypeVar("T")


class Option(Generic[T]):
    """A value in Maya's preferences: JSON, in an optionVar that is named after its control.

    Anything there of another type than the default, as another version may leave, counts as unset.
    """

    def __init__(self, name: str, default: T) -> None:
        self.name = name
        self.default = default

    def get(self) -> T:
        if not cmds.optionVar(exists=self.name):
            return self.default
        # Unlike other commands' query flag, this one takes a name. The stubs lack it.
        stored = cmds.optionVar(query=self.name)  # type: ignore[call-overload]
        try:
            value = json.loads(str(stored))
        except ValueError:
            return self.default
        return value if isinstance(value, type(self.default)) else self.default

    def set(self, value: T) -> None:
        cmds.optionVar(stringValue=(self.name, json.dumps(value)))


class Passing(Option[T]):
    """A value that is too risky to remember: it lasts as long as its window."""

    def __init__(self, name: str, default: T) -> None:
        super().__init__(name, default)
        self._value = default

    def get(self) -> T:
        return self._value

    def set(self, value: T) -> None:
        self._value = value


class Choice(Option[str]):
    """One of a few words. The first is the default, and each has a label and a tooltip."""

    def __init__(self, name: str, choices: dict[str, tuple[str, str]]) -> None:
        super().__init__(name, next(iter(choices)))
        self.choices = choices

    def get(self) -> str:
        value = super().get()
        return value if value in self.choices else self.default
