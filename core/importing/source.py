"""What a user gave: files or a data frame."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from ..formats import listed
from ..reading import Reading
from . import files, records
from .files import Upload
from .sheet import Sheet
from .table import Table

FilePath = str | os.PathLike[str]
AS_FOUND = Reading()


class Source:
    def __init__(self, sheets: Sequence[Sheet], example: str | None = None) -> None:
        self._sheets, self.example = sheets, example
        self.files = tuple(dict.fromkeys(sheet.file for sheet in sheets))
        self.title = listed(self.files)
        self.nbytes: int = sum(column.nbytes for sheet in sheets for column in sheet.columns)
        self.cost: int = self.nbytes + 80 * sum(sheet.size for sheet in sheets)
        self._last: tuple[Reading, tuple[Table, ...]] | None = None

    def tables(self, reading: Reading) -> tuple[Table, ...]:
        if self._last is None or self._last[0] != reading:
            tables = tuple(Table(sheet.with_header(reading.header), reading) for sheet in self._sheets)
            self._last = reading, tables
        return self._last[1]


def read_table(
    uploads: Sequence[Upload], reading: Reading = AS_FOUND, *, memory: int | None = None
) -> Source:
    return Source(files.read_table(uploads))


def read_files(
    paths: FilePath | Sequence[FilePath], reading: Reading = AS_FOUND, *, memory: int | None = None
) -> Source:
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    return Source(files.read_files([os.fspath(path) for path in several]))


def from_frame(frame: Any, name: str = "the data frame", example: str | None = None) -> Source:
    table = pa.table(frame)
    kept = [column for column in table.column_names if not column.startswith("__index_level_")]
    return Source([records.as_sheet(name, table.select(kept))], example)
