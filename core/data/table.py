"""Cells as they were written, in named columns, from one or more files or sheets."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from ..arrays import Flags, Ints
from ..errors import InputError
from ..formats import listed, listing, quoted
from . import cells, names
from .cells import Cells
from .choices import ColumnChoice


@dataclass(frozen=True, eq=False)
class Sheet:
    """The data rows of one file, or of one sheet of a workbook."""

    file: str
    header: tuple[str, ...] | None
    columns: tuple[Cells, ...]
    lines: Ints  # each row's line in the file, from 1
    overlong: Flags  # rows with more cells than the header, whose values may stand in the wrong columns
    name: str | None = None  # a workbook's name for it
    separator: str | None = None
    header_line: int = 0
    titles: Ints = field(default_factory=lambda: np.zeros(0, np.int32))  # lines skipped above the header
    asides: Ints = field(default_factory=lambda: np.zeros(0, np.int32))  # lines of totals and notes
    renamed: tuple[str, ...] | None = None  # its columns' names in the table, when another sheet leads

    @property
    def size(self) -> int:
        return len(self.lines)

    @property
    def title(self) -> str:
        return self.file if self.name is None else f"{self.file}, sheet {quoted(self.name)}"

    @cached_property
    def names(self) -> tuple[str, ...]:
        header = self.header or ("",) * len(self.columns)
        given = [" ".join(name.split()) or f"Column {place}" for place, name in enumerate(header, 1)]
        return self.renamed or names.unique(given)

    def column(self, name: str) -> Cells:
        return self.columns[self.names.index(name)] if name in self.names else cells.blanks(self.size)

    def select(self, chosen: Flags) -> Sheet:
        columns = tuple(cells.select(column, chosen) for column in self.columns)
        return replace(self, columns=columns, lines=self.lines[chosen], overlong=self.overlong[chosen])

    def with_header(self, wanted: bool | None) -> Sheet:
        """Overrule the guess of whether the first row holds names."""
        if wanted and self.header is None:
            header = tuple(cells.texts_at(column, [0])[0] for column in self.columns)
            return replace(self.select(np.arange(self.size) > 0), header=header, header_line=self.lines[0])
        if wanted is False and self.header is not None and self.header_line:
            columns = tuple(
                pa.concat_arrays([cells.strings([name]), cells.as_text(column)])
                for name, column in zip(self.header, self.columns, strict=True)
            )
            lines, overlong = np.insert(self.lines, 0, self.header_line), np.insert(self.overlong, 0, False)
            return replace(self, header=None, columns=columns, lines=lines, overlong=overlong)
        return self


@dataclass(frozen=True, eq=False)
class Table:
    """The rows of `sheets`, one sheet after another. A position in the table counts through them all."""

    sheets: tuple[Sheet, ...]
    as_read: tuple[Sheet, ...]  # all the sheets before any choice, so that choices can be made anew
    example: str | None = None  # its key in `EXAMPLES`, when it is built in

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for sheet in self.sheets for name in sheet.names))

    @cached_property
    def starts(self) -> Ints:
        """Each sheet's first position, and the table's size last."""
        return np.cumsum([0, *(sheet.size for sheet in self.sheets)])

    @property
    def size(self) -> int:
        return int(self.starts[-1])

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(sheet.file for sheet in self.as_read))

    @property
    def title(self) -> str:
        return listed(self.files)

    @property
    def sheet_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(sheet.name for sheet in self.as_read if sheet.name is not None))

    def find(self, choice: ColumnChoice) -> str:
        """The column with this name, in any case, or else at this position from 1."""
        for name in self.names:
            if isinstance(choice, str) and names.key(name) == names.key(choice):
                return name
        if str(choice).isdecimal() and 1 <= int(choice) <= len(self.names):
            return self.names[int(choice) - 1]
        raise InputError(
            f"There is no column {quoted(str(choice))}. The columns are {listing(self.names, 30)}."
        )

    def parts(self, name: str) -> list[Cells]:
        return [sheet.column(name) for sheet in self.sheets]

    def text(self, name: str, rows: Ints) -> Cells:
        """The column's cells at these positions, as they were written."""
        sheet_of = self.starts.searchsorted(rows, side="right") - 1
        taken = [
            cells.as_text(part.take(cells.to_arrow(rows[sheet_of == index] - self.starts[index])))
            for index, part in enumerate(self.parts(name))
        ]
        if len(taken) == 1:
            return taken[0]
        return pa.concat_arrays(taken).take(cells.to_arrow(np.argsort(np.argsort(sheet_of, kind="stable"))))

    def place(self, row: int) -> str:
        """Where a user finds this position: "line 7", and in which file when there are several."""
        index = int(self.starts.searchsorted(row, side="right")) - 1
        sheet = self.sheets[index]
        line = f"line {sheet.lines[row - self.starts[index]]}"
        return line if len(self.sheets) == 1 else f"{line} of {sheet.title}"

    def preview(self, size: int = 100) -> pa.Table:
        """The first rows, shared among the sheets."""
        share = max(size // len(self.sheets), 1)
        ends = zip(self.starts, self.starts[1:], strict=False)
        rows = np.concatenate([np.arange(start, min(start + share, end)) for start, end in ends])
        columns = [self.text(name, rows) for name in self.names]
        for place, name in enumerate(self.names):
            if all(pa.types.is_floating(part.type) and not part.null_count for part in self.parts(name)):
                columns[place] = columns[place].cast(pa.float64())  # stored numbers show with fewer digits
        return pa.Table.from_arrays(columns, names=list(self.names))
