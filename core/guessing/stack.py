"""Several typed tables as one. A row's position counts through them all."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..arrays import Flags, Floats, Ints, Moments, count_codes, first_and_last
from ..importing import Profile, Table
from ..importing.names import key
from .words import natural_order

# A flag, or a cell, for each row: an array here, and an expression where the rows stay in their engine.
type Marks = Any
type Cells = Any
KEPT_NUMBERS = 2  # columns; a metric reads its own several times, and then has its sample
KEPT_LABELS = 8
FIRST_ROWS = 50
EVERY_ROW = slice(None)


@dataclass(frozen=True, eq=False)
class Part:
    table: Table
    columns: dict[str, str]  # the table's own name for each of the stack's columns that it has
    size: int  # its first rows, when a group's column ends above the others
    group: str | None = None  # the name of its group, when each column is one


@dataclass(frozen=True, eq=False)
class Amounts:
    values: Floats  # NaN where blank or unreadable
    unreadable: Flags
    marks: frozenset[str]
    signs: frozenset[str]


@dataclass(frozen=True, eq=False)
class Labels:
    names: tuple[str, ...]  # in natural order
    codes: Ints  # a place in `names` for every row; -1 for a blank
    counts: Ints | None = None  # how many rows each code stands for, where they were counted in their engine

    def sizes(self, chosen: Flags | slice = EVERY_ROW) -> Ints:
        weights = None if self.counts is None else self.counts[chosen]
        return count_codes(self.codes[chosen], len(self.names), weights)


def label_key(label: object) -> str:
    """Case, spacing and a closing full stop do not tell labels apart, nor does the ".0" in "1.0"."""
    return re.sub(r"^(-?[0-9]+)[.,]0{1,2}$|(?<=\w)\.$", r"\1", key(str(label)))


def spread_out(cells: NDArray[Any]) -> NDArray[Any]:
    """At most 10,000 of them, from end to end."""
    return cells[:: len(cells) // 10_000 + 1]


def has_times(moments: Moments) -> bool:
    some = spread_out(moments)
    return bool((some > some.astype("datetime64[D]")).any())


def one_id_type(ids: Sequence[pa.Array]) -> list[pa.Array]:
    """So that 123 and "123" are the same id."""
    kinds = {own.type for own in ids}
    if len(kinds) == 1:
        return list(ids)
    return [own.cast(pa.int64() if all(map(pa.types.is_integer, kinds)) else pa.string()) for own in ids]


class Stack:
    """A part that lacks a column is blank there."""

    is_remote = False

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = tuple(parts)
        self.names = tuple(dict.fromkeys(name for part in parts for name in part.columns))
        self.starts = np.cumsum([0, *(part.size for part in parts)])
        self.size = int(self.starts[-1])
        self._labels: dict[str, Labels] = {}
        self._moments: dict[str, Moments] = {}
        self._numbers: dict[str, Amounts] = {}
        self._reading = threading.Lock()  # a column that is being read ahead is waited for

    def _having(self, name: str) -> Iterator[tuple[Table, str]]:
        return ((part.table, part.columns[name]) for part in self.parts if name in part.columns)

    def _gathered(self, name: str, found: Iterator[NDArray], blank: object) -> NDArray:
        pieces = [
            next(found)[: part.size] if name in part.columns else np.full(part.size, blank)
            for part in self.parts
        ]
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)

    def _each(self, name: str, read: Callable[[Table, str], NDArray], blank: object) -> NDArray:
        return self._gathered(name, (read(*own) for own in self._having(name)), blank)

    def part_codes(self) -> Ints:
        return np.repeat(np.arange(len(self.parts), dtype=np.int16), np.diff(self.starts))

    def profiles(self, name: str) -> list[Profile]:
        return [table.profile(own) for table, own in self._having(name)]

    @cached_property
    def _head(self) -> pa.Table:
        return self.parts[0].table.preview(FIRST_ROWS)

    def first_cells(self, name: str) -> list[str]:
        own = self.parts[0].columns.get(name)
        return [] if own is None else [str(cell) for cell in self._head[own].to_pylist()]

    def numbers(self, name: str) -> Amounts:
        with self._reading:
            if (found := self._numbers.get(name)) is None:
                read = [table.numbers(own) for table, own in self._having(name)]
                values = (own.values.to_numpy(zero_copy_only=False) for own in read)
                found = Amounts(
                    self._gathered(name, values, np.nan),
                    self._gathered(name, (own.unreadable for own in read), False),
                    frozenset(own.mark for own in read if own.mark),
                    frozenset().union(*(own.signs for own in read)),
                )
                self._numbers = dict([*self._numbers.items(), (name, found)][-KEPT_NUMBERS:])
            return found

    def forget_numbers(self) -> None:
        self._numbers = {}

    def moments(self, name: str) -> Moments:
        def read(table: Table, own: str) -> Moments:
            return table.moments(own).to_numpy(zero_copy_only=False)

        with self._reading:
            if name not in self._moments:
                self._moments[name] = self._each(name, read, np.datetime64("NaT", "us"))
            return self._moments[name]

    def is_blank(self, name: str) -> Marks:
        return self._each(name, lambda table, own: table.is_blank(own), True)

    def labels(self, name: str) -> Labels:
        if (found := self._labels.get(name)) is None:
            read = [table.labels(own) for table, own in self._having(name)]
            spellings = [own.dictionary.to_pylist() for own in read]
            shown = {label_key(text): text for texts in reversed(spellings) for text in texts}
            places = {own: place for place, own in enumerate(sorted(shown, key=natural_order))}
            kind = np.int16 if len(places) < 2**15 - 1 else np.int32
            recoded = (
                np.array([*(places[label_key(text)] for text in texts), -1], kind)[
                    own.indices.fill_null(len(texts)).to_numpy()
                ]
                for own, texts in zip(read, spellings, strict=True)
            )
            names = tuple(shown[own] for own in places)
            found = Labels(names, self._gathered(name, recoded, kind(-1)))
            self._labels = dict([*self._labels.items(), (name, found)][-KEPT_LABELS:])
        return found

    def ids(self, name: str) -> pa.ChunkedArray:
        read = one_id_type([table.ids(own) for table, own in self._having(name)])
        found = iter(read)
        return pa.chunked_array(
            next(found)[: part.size] if name in part.columns else pa.nulls(part.size, read[0].type)
            for part in self.parts
        )

    # What follows is all that a rule may ask of a whole column, if it is to hold for a remote table too.

    def number_cells(self, name: str) -> Cells:
        return self.numbers(name).values + 0.0  # Arrow would not find -0.0 in a list that has 0

    def moment_cells(self, name: str, by_day: bool = False) -> Cells:
        return self.moments(name).astype("datetime64[D]") if by_day else self.moments(name)

    def id_cells(self, name: str, as_text: bool = False) -> Cells:
        return self.ids(name).cast(pa.string()) if as_text else self.ids(name)

    def label_cells(self, name: str) -> Cells:
        return self.labels(name).codes

    def lacks_id(self, name: str) -> Marks:
        return self.ids(name).is_null().to_numpy()

    def lacks_number(self, name: str, unreadable: bool = True) -> Marks:
        found = self.numbers(name)
        return np.isnan(found.values) if unreadable else np.isnan(found.values) & ~found.unreadable

    def zeros(self, name: str) -> Marks:
        return self.numbers(name).values == 0

    def has_amount(self, name: str) -> Marks:
        return ~self.lacks_number(name) & ~self.zeros(name)

    def count(self, marks: Marks) -> int:
        return int(np.count_nonzero(marks))

    def has(self, marks: Marks) -> bool:
        return bool(marks.any())

    def count_ids(self, name: str, marks: Marks = None) -> int:
        return int(
            pc.count_distinct(self.ids(name) if marks is None else self.ids(name).filter(marks)).as_py()
        )

    def ends(self, name: str, are_moments: bool) -> NDArray[Any]:
        if are_moments:
            return first_and_last(self.moments(name))
        cells = self.numbers(name).values
        return np.array([np.fmin.reduce(cells), np.fmax.reduce(cells)])

    def rounded_ids(self, name: str) -> int:
        return sum(table.rounded_ids(own) for table, own in self._having(name))

    def text(self, name: str, rows: Ints) -> pa.Array:
        """The cells at these positions, as they were written."""
        part_of = self.starts.searchsorted(rows, side="right") - 1
        taken = []
        for index, part in enumerate(self.parts):
            own = rows[part_of == index] - self.starts[index]
            has_it = name in part.columns
            taken.append(part.table.text(part.columns[name], own) if has_it else pa.repeat("", len(own)))
        if len(taken) == 1:
            return taken[0]
        return pa.concat_arrays(taken).take(np.argsort(np.argsort(part_of, kind="stable")))

    def codes(self, name: str, rows: Ints) -> Ints:
        """Equal for the cells at these positions that are written alike, and -1 for blanks."""
        if len(self.parts) == 1:
            return self.parts[0].table.codes(self.parts[0].columns[name], rows).astype(np.int64)
        codes = self.text(name, rows).dictionary_encode("encode").indices.to_numpy()
        return np.where(self.is_blank(name)[rows], np.int64(-1), codes)

    def sample(self, name: str) -> Counter[str]:
        return sum((profile.sample for profile in self.profiles(name)), Counter())

    def place(self, row: int) -> str:
        """Where a user finds this position: "line 7", and in which file when there are several."""
        index = int(self.starts.searchsorted(row, side="right")) - 1
        table = self.parts[index].table
        line = table.place(row - int(self.starts[index]))
        is_alone = all(part.table is table for part in self.parts)
        return line if is_alone else f"{line} of {table.title}"
