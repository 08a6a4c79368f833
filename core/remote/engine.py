"""What Narwhals cannot ask of every engine in one way."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ..errors import InputError
from .passwords import hidden

SHOWN_LENGTH = 300
LONGEST_INTEGER = 18  # digits that always fit in 64 bits


class Unreachable(InputError):
    """The engine failed or cannot be reached. That says nothing against the analysis or any one metric."""


@dataclass
class Usage:
    queries: int = 0
    rows: int = 0


def key_at(place: int) -> str:
    return f"c{place}"


class Engine(ABC):
    """One connection. Its methods take and give the engine's own tables."""

    name: str
    passwords: tuple[str, ...] = ()

    def __init__(self) -> None:
        self.traffic = Usage()
        self._turn = threading.RLock()  # a connection serves one query at a time

    @abstractmethod
    def plain(self, native: Any) -> tuple[list[str], Any]:
        """The names of the columns that hold single values, and those columns: keyed and plainly typed."""

    @abstractmethod
    def with_bucket(self, native: Any, column: str, buckets: int, name: str) -> Any: ...

    @abstractmethod
    def with_log(self, native: Any, column: str) -> Any: ...

    @abstractmethod
    def fetch(self, native: Any) -> pa.Table: ...

    @abstractmethod
    def can_join(self, native: Any, other: Any) -> bool: ...

    def kept(self, native: Any) -> Any:
        """Nothing is stored in what belongs to somebody else."""
        return native

    def explain(self, error: Exception, title: str) -> str:
        return f"{self.name} could not read {title}: {first_line(error, self.passwords)}"

    @contextmanager
    def asking(self, title: str) -> Iterator[None]:
        """Drivers share no class of error, and what they say may hold a password."""
        try:
            with self._turn:
                yield
        except InputError:
            raise
        except Exception as error:
            raise Unreachable(self.explain(error, title)) from None


def first_line(error: Exception, passwords: tuple[str, ...] = ()) -> str:
    line = hidden(str(error), passwords).strip().partition("\n")[0] or type(error).__name__
    return f"{line[:SHOWN_LENGTH]}…" if len(line) > SHOWN_LENGTH else f"{line.rstrip('.:')}."
