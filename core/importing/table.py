"""One table, whose columns are given a type when they are asked for."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Flags, Ints
from ..formats import quoted
from ..reading import DecimalMark, Reading
from . import cells, dates, labels, numbers
from .framing import Frame
from .grid import Grid
from .limits import Budget
from .numbers import Numbers
from .profiles import Profile

SAMPLE_SIZE = 500
SHOWN_LENGTH = 200


class Table:
    def __init__(self, grid: Grid, frame: Frame, reading: Reading, budget: Budget) -> None:
        self._grid, self._frame, self._reading, self._budget = grid, frame, reading, budget
        self._profiles: dict[str, Profile] = {}
        self.file, self.upload, self.sheet, self.title = grid.file, grid.upload, grid.sheet, grid.title
        self.names, self.size = tuple(frame.places), len(frame.rows)
        self.has_header, self.skipped, self.encoding = frame.has_header, frame.skipped, grid.encoding

    def profile(self, name: str) -> Profile:
        if name not in self._profiles:
            glance = self._grid.glance
            column = glance(self._frame.places[name]) if glance else self._filled_part(name)
            sample = _sample(column, len(column))
            if sample.total() < SAMPLE_SIZE / 10 < len(column) / 10:
                column = self._filled_part(name)
                sample = _sample(column, np.flatnonzero(~cells.is_blank(column)))
            self._profiles[name] = Profile(sample, is_stored=not cells.is_text(column))
        return self._profiles[name]

    def numbers(self, name: str) -> Numbers:
        """May raise the question of the decimal mark."""
        mark, describe = self._reading.decimal, partial(self._describe, name)
        column = self._column(name)

        def otherwise() -> DecimalMark | None:
            is_quoted = self._grid.separator == ","
            return self._common_mark() or (
                "point" if is_quoted and numbers.groups_by_commas(column) else None
            )

        found = numbers.read_numbers(column, self._grid.is_written, mark, otherwise, describe)
        if not len(self._frame.overlong):
            return found
        is_overlong = np.isin(np.arange(self.size), self._frame.overlong)
        values = pc.if_else(is_overlong, None, found.values)
        return replace(found, values=values, unreadable=found.unreadable | is_overlong)

    def moments(self, name: str) -> pa.Array:
        """Times as written, without a zone. May raise the question of whether the day comes first."""
        return dates.read_moments(self._column(name), self._reading.day_first, partial(self._describe, name))

    def labels(self, name: str) -> pa.DictionaryArray:
        """Spellings that differ in case, spacing or ".0" are one label. A blank is null."""
        return labels.read_labels(self._padded(name), self._frame.overlong)

    def ids(self, name: str) -> pa.Array:
        """Integers or text, with every digit. An id that is missing or has lost digits is null."""
        return labels.read_ids(self._affordable(self._column(name)))

    def rounded_ids(self, name: str) -> int:
        return int(labels.are_rounded(self._column(name)).sum())

    def text(self, name: str, rows: Ints | None = None) -> pa.Array:
        """The cells as they were written."""
        if rows is None:
            return cells.as_text(self._affordable(self._column(name)))
        rows, own = np.asarray(rows, np.int64), self._frame.rows
        in_grid = rows + own.start if isinstance(own, range) else own[rows]
        return cells.as_text(self._affordable(self._grid.take(self._frame.places[name], in_grid)))

    def codes(self, name: str, rows: Ints) -> Ints:
        """Equal for cells that are written alike, and -1 for blanks. Unlike `text`, it unfolds nothing."""
        column = self._column(name).take(np.asarray(rows, np.int64))
        codes = np.asarray((column if cells.is_coded(column) else column.dictionary_encode("encode")).indices)
        return np.where(cells.is_blank(column), -1, codes)

    def is_blank(self, name: str) -> Flags:
        place = self._frame.places[name]
        is_full = place in self._grid.words and len(self._grid.columns[place]) == len(self._grid.lines)
        if is_full and not len(self._grid.find(place, self._frame.rows[0], cells.is_empty)):
            return np.zeros(self.size, bool)
        return cells.is_blank(self._padded(name))

    def place(self, row: int) -> str:
        return f"line {self._grid.lines[self._frame.rows[row]]}"

    def preview(self, size: int = 100) -> pa.Table:
        """The first rows. Stored numbers stay numbers, which show with fewer digits than their text."""
        shown, size = {}, min(size, self.size)
        for name, place in self._frame.places.items():
            column = (self._grid.glance(place) if self._grid.glance else self._filled_part(name))[:size]
            column = column if pa.types.is_floating(column.type) else cells.shortened(column, SHOWN_LENGTH)
            shown[name] = pa.concat_arrays([column, pa.nulls(size - len(column), column.type)])
        return pa.table(shown)

    def _filled_part(self, name: str) -> pa.Array:
        """The column, up to where the rest of it is blank."""
        place, rows = self._frame.places[name], self._frame.rows
        column = self._grid.columns[place]
        column = (
            column[rows.start : rows.stop]
            if isinstance(rows, range)
            else column.take(rows[rows < len(column)])
        )
        if place in self._grid.words and column.null_count:  # not all of its data is integers
            return self.text(name, np.arange(len(column)))
        return column

    def _padded(self, name: str) -> pa.Array:
        column = self._filled_part(name)
        if len(column) < self.size:
            column = pa.concat_arrays([cells.as_text(column), pa.repeat("", self.size - len(column))])
        return column

    def _column(self, name: str) -> pa.Array:
        return cells.without_unused(self._padded(name))

    def _affordable(self, column: pa.Array) -> pa.Array:
        """A few long texts that repeat can unfold into gigabytes."""
        if cells.is_coded(column):
            size = pc.sum(pc.binary_length(column.dictionary).take(column.indices), min_count=0).as_py()
            self._budget.check(4 * size)  # with the copies that work on it makes
        return column

    def _describe(self, name: str, trouble: str, chosen: Flags) -> str:
        row = int(chosen.argmax())
        cell = self.text(name, np.array([row]))[0].as_py().strip()
        return f"The column {quoted(name)} {trouble}: {self.place(row)} of {self.title} has {quoted(cell)}"

    def _common_mark(self) -> DecimalMark | None:
        """The one decimal mark that other measurements show. Few distinct values may be versions, as 2.1."""
        found: set[DecimalMark] = set()
        for profile in map(self.profile, self.names if self._grid.is_written else ()):
            if profile.kind == "number" and 2 * len(profile.present) > sum(profile.present.values()):
                votes, _ = numbers.count_votes(pa.array(list(profile.present), pa.string()))
                found.update(mark for mark, count in votes.items() if count)
        return found.pop() if len(found) == 1 else None


def _sample(column: pa.Array, rows: int | Ints) -> Counter[str]:
    """Random, as a fixed stride can follow alternating groups."""
    count = rows if isinstance(rows, int) else len(rows)
    drawn = np.random.default_rng(0).choice(rows, min(count, SAMPLE_SIZE), replace=False)
    return Counter(filter(None, cells.trimmed(cells.shortened(column.take(drawn), SHOWN_LENGTH)).to_pylist()))
