"""Lets an immutable object keep what was derived from it, for as long as it lives."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Memo:
    def __init__(self) -> None:
        self._derived: dict[tuple[Any, ...], Any] = {}

    def derived(self, function: Callable[..., Result], *arguments: Hashable) -> Result:
        """`function(self, *arguments)`, computed once. Threads that race all get the first result."""
        key = (function, *arguments)
        if key in self._derived:
            return self._derived[key]
        return self._derived.setdefault(key, function(self, *arguments))
