"""Changes to other packages that can be undone."""

from collections.abc import Callable
from functools import partial
from typing import Any


class Patches:
    def __init__(self) -> None:
        self._undoings: list[Callable[[], object]] = []

    def set(self, owner: Any, name: str, value: object) -> None:
        if name in vars(owner):
            self._undoings.append(partial(setattr, owner, name, vars(owner)[name]))
        else:
            self._undoings.append(partial(delattr, owner, name))
        setattr(owner, name, value)

    def replace_code(self, function: Any, by: Any) -> None:
        """Unlike `set`, this reaches every name that the function has. It keeps its defaults and its globals."""
        self._undoings.append(partial(setattr, function, "__code__", function.__code__))
        function.__code__ = by.__code__

    def enter(self, context: Any) -> None:
        context.__enter__()
        self._undoings.append(partial(context.__exit__, None, None, None))

    def undo(self) -> None:
        while self._undoings:
            self._undoings.pop()()
