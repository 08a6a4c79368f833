"""All the cells of one file or sheet, before anything is taken for a header or skipped."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Flags, Ints
from ..errors import Question
from ..formats import quoted
from ..threads import in_parallel
from . import cells
from .limits import MEGABYTE, SKIPPED_LINES, check_count

Words = tuple[Ints, pa.Array]  # rows, and their text
MOST_WORDS = 1000
LONGEST_CELL = 1000  # characters of a cell that tell a name, a total or a note


@dataclass(frozen=True, eq=False, kw_only=True)
class Grid:
    columns: Sequence[pa.Array]  # a column that ends early is blank from there on
    lines: range | Ints  # each row's line in the file, from 1
    nbytes: int
    names: tuple[str, ...] | None = None  # where the format itself names the columns
    reach: Ints | None = None  # otherwise, each row's cells up to its last filled one
    widths: tuple[int, ...] = ()  # in text, how many cells each of the first rows has
    words: dict[int, Words] = field(default_factory=dict)  # by place, the other cells in a column of figures
    glance: Callable[[int], pa.Array] | None = None  # part of a column that is costly to load
    file: str = ""
    upload: str = ""
    sheet: str | None = None
    encoding: str | None = None
    is_written: bool = False  # whether its numbers are as a person or a program spelled them
    is_pasted: bool = False
    separator: str | None = None
    doubt: Question | None = None  # `Reading.decimal` decides how its lines are split

    @classmethod
    def of_text(cls, columns: list[pa.ChunkedArray], lines: range | Ints, **details: Any) -> Grid:
        """The list is taken over and packed in place, so that few columns are ever held twice."""

        def pack(place: int) -> Words | None:
            columns[place], words = _packed(columns[place])
            if columns[place].nbytes > MEGABYTE:
                cells.release_memory()
            return words

        words = {place: own for place, own in enumerate(in_parallel(pack, range(len(columns)))) if own}
        reach = np.zeros(len(lines), np.min_scalar_type(len(columns)))
        for place, column in reversed(list(enumerate(columns))):
            own = reach[: len(column)]
            if not own.all():
                own[(own == 0) & ~_passing(column, words.get(place), cells.is_empty)] = place + 1
        nbytes = reach.nbytes + sum(column.nbytes for column in columns)
        return cls(columns=columns, words=words, lines=lines, reach=reach, nbytes=nbytes, **details)

    @property
    def title(self) -> str:
        return self.file if self.sheet is None else f"{self.file}, sheet {quoted(self.sheet)}"

    @property
    def key(self) -> str:
        return self.file if self.sheet is None else f"{self.file}/{self.sheet}"

    def rows(self, rows: Ints) -> list[tuple[str, ...]]:
        """The trimmed cells of a few rows: the first ones, or those that may be no data."""
        check_count(
            len(rows), min(SKIPPED_LINES, 20 * SKIPPED_LINES // len(self.columns)), "lines that are no data"
        )
        columns = (
            cells.shortened(self.take(place, rows), LONGEST_CELL) for place in range(len(self.columns))
        )
        return list(zip(*(cells.trimmed(column).to_pylist() for column in columns), strict=True))

    def take(self, place: int, rows: Ints) -> pa.Array:
        column = self.columns[place]
        taken = column.take(pa.array(rows, mask=rows >= len(column)))
        if place not in self.words or cells.is_text(column):
            return taken
        own, words = self.words[place]
        return pc.coalesce(words.take(pc.index_in(pa.array(rows), pa.array(own))), cells.as_text(taken))

    def text(self, place: int, rows: Ints) -> pa.Array:
        return cells.as_text(self.take(place, rows))

    def find(self, place: int, start: int, test: Callable[[pa.Array], Any]) -> Ints:
        """The rows from `start` on whose cell passes a test that no figure can pass."""
        passes = _passing(self.columns[place], self.words.get(place), test)
        return np.flatnonzero(passes[start:]) + start


def _passing(column: pa.Array, words: Words | None, test: Callable[[pa.Array], Any]) -> Flags:
    if words is None:
        return cells.among_words(column, test)
    (rows, text), passes = words, np.zeros(len(column), bool)
    passes[rows] = cells.among_words(text, test)
    return passes


def _packed(text: pa.ChunkedArray) -> tuple[pa.Array, Words | None]:
    """With the few cells of a column of figures that are none, which alone can be a header or a note."""
    middle = text[len(text) // 2].as_py()
    if middle.isdecimal() and not cells.repeat(text) and (integers := _as_integers(text)):
        return integers
    column = cells.compact(text)
    has_figures = middle[:1].isdecimal() and not cells.is_coded(column)
    others = _few_others(map(cells.leads_with_digit, cells.slices(column))) if has_figures else None
    return column, None if others is None else (others, column.take(others))


def _few_others(are_usual: Iterable[pa.BooleanArray]) -> Ints | None:
    is_other = pc.invert(pa.concat_arrays(are_usual))
    return np.asarray(pc.indices_nonzero(is_other), np.int64) if is_other.true_count <= MOST_WORDS else None


def _as_integers(text: pa.ChunkedArray) -> tuple[pa.Array, Words] | None:
    """Ids take a third of the memory as integers. Cells that would not be written back alike stay text."""
    parts, are_integers = zip(*in_parallel(_integers, text.chunks), strict=True)
    others = _few_others(are_integers)
    if others is None:
        return None
    kind = pa.int64() if any(part.type == pa.int64() for part in parts) else pa.int32()
    words = pa.array([text[row].as_py() for row in others], pa.string())  # `take` would join the chunks
    return pa.concat_arrays([part.cast(kind) for part in parts]), (others, words)


def _integers(text: pa.Array) -> tuple[pa.Array, pa.BooleanArray]:
    lengths = pc.binary_length(text)
    is_integer = pc.and_(pc.ascii_is_decimal(text), pc.less_equal(lengths, pa.scalar(18, lengths.type)))
    if (leads_with_zero := pc.starts_with(text, "0")).true_count:
        is_integer = pc.and_not(is_integer, pc.and_(leads_with_zero, pc.not_equal(text, "0")))
    if is_integer.false_count:
        text, lengths = pc.if_else(is_integer, text, None), lengths.filter(is_integer)
    return text.cast(pa.int32() if np.asarray(lengths).max(initial=0) <= 9 else pa.int64()), is_integer
