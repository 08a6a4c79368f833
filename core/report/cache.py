"""Results that are worth keeping between two reports on the same data."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable
from typing import Any, cast

from ..experiment import Experiment

MOST_KEPT = 200


class Cache:
    """A key is a tuple of all that the result depends on. An experiment in it counts by identity."""

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[Hashable, ...], Any] = OrderedDict()
        self._lock = threading.Lock()

    def get[Value](self, key: tuple[Hashable, ...], compute: Callable[[], Value]) -> Value:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return cast(Value, self._kept[key])
        value = compute()  # unlocked, so that two metrics can be worked out at once
        with self._lock:
            self._kept[key] = value
            while len(self._kept) > MOST_KEPT:
                self._kept.popitem(last=False)
        return value

    def keep_only(self, experiments: Collection[Experiment]) -> None:
        """Let go of other experiments, whose values their results would keep in memory."""
        with self._lock:
            for key in list(self._kept):
                if any(isinstance(part, Experiment) and part not in experiments for part in key):
                    del self._kept[key]
