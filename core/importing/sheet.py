"""Cells as they were written, in named columns, from one or more files or sheets."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from ..arrays import Flags, Ints
from ..formats import quoted
from . import cells, names
from .cells import Cells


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
