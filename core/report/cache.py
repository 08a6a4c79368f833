"""Results that are worth keeping between two reports on the same data."""

from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable
from typing import Any, TypeVar

from ..experiment import Experiment

Value = TypeVar("Value")

MOST_KEPT = 120


class Cache:
    """A key is a tuple of all that the result depends on. An experiment in it counts by identity."""

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[Hashable, ...], Any] = OrderedDict()

    def __contains__(self, key: tuple[Hashable, ...]) -> bool:
        return key in self._kept

    def get(self, key: tuple[Hashable, ...], compute: Callable[[], Value]) -> Value:
        if key not in self._kept:
            self._kept[key] = compute()
        self._kept.move_to_end(key)
        found: Value = self._kept[key]
        while len(self._kept) > MOST_KEPT:
            self._kept.popitem(last=False)
        return found

    def keep_only(self, experiments: Collection[Experiment]) -> None:
        """Let go of other experiments, whose values their results would keep in memory."""
        for key in list(self._kept):
            if any(isinstance(part, Experiment) and part not in experiments for part in key):
                del self._kept[key]
