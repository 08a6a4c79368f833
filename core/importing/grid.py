"""All the cells of one file or sheet, before anything is taken for a header or skipped."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ..arrays import Ints
from ..errors import Question
from ..formats import quoted
from . import cells
from .limits import Budget


@dataclass(frozen=True, eq=False, kw_only=True)
class Grid:
    columns: Sequence[pa.Array]  # a column that ends early is blank from there on
    lines: range | Ints  # each row's line in the file, from 1
    nbytes: int
    names: tuple[str, ...] | None = None  # where the format itself names the columns
    reach: Ints | None = None  # otherwise, each row's cells up to its last filled one
    widths: tuple[int, ...] = ()  # in text, how many cells each of the first rows has
    glance: Callable[[int], pa.Array] | None = None  # part of a column that is costly to load
    file: str = ""
    upload: str = ""
    sheet: str | None = None
    encoding: str | None = None
    is_written: bool = False  # whether its numbers are as a person or a program spelled them
    is_pasted: bool = False
    doubt: Question | None = None  # `Reading.decimal` decides how its lines are split

    @classmethod
    def of_text(cls, columns: list[pa.Array], lines: range | Ints, **details: Any) -> "Grid":
        reach = np.zeros(len(lines), np.min_scalar_type(len(columns)))
        for place, column in reversed(list(enumerate(columns))):
            own = reach[: len(column)]
            if not own.all():
                own[(own == 0) & ~cells.is_blank(column)] = place + 1
        nbytes = reach.nbytes + sum(column.nbytes for column in columns)
        return cls(columns=columns, lines=lines, reach=reach, nbytes=nbytes, **details)

    @property
    def title(self) -> str:
        return self.file if self.sheet is None else f"{self.file}, sheet {quoted(self.sheet)}"

    @property
    def key(self) -> str:
        return self.file if self.sheet is None else f"{self.file}/{self.sheet}"

    def rows(self, rows: Ints, budget: Budget) -> list[tuple[str, ...]]:
        """These rows' trimmed cells. They must be in rising order."""
        budget.check(max(len(rows) - 1000, 0) * (500 + 80 * len(self.columns)))
        columns = []
        for column in self.columns:
            present = cells.trimmed(cells.as_text(column.take(rows[rows < len(column)]))).to_pylist()
            columns.append(present + [""] * (len(rows) - len(present)))
        return list(zip(*columns, strict=True))
