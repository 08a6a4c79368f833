"""What a user gave: files or a data frame."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ..errors import InputError, Question
from ..formats import listed
from ..reading import Reading
from . import cells, limits, names, typed
from .dialect import decode
from .files import Upload, read_grids
from .framing import NoRows, find_frame
from .grid import Grid
from .limits import Budget
from .table import Table

FilePath = str | os.PathLike[str]
AS_FOUND = Reading()


class Source:
    def __init__(self, grids: list[Grid], budget: Budget, example: str | None = None) -> None:
        self.example = example
        self._grids, self._budget = grids, budget
        self._uploads: Sequence[Upload] = ()  # kept only while another reading could give other cells
        self._split_by: tuple[str | None, str | None] = (None, None)  # the encoding and the decimal mark
        self._last: tuple[Reading | None, tuple[Table, ...]] = (None, ())

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(grid.file for grid in self._grids))

    @property
    def title(self) -> str:
        return listed(self.files)

    @property
    def nbytes(self) -> int:
        """What it holds, counting the room set aside for columns that are yet to be loaded."""
        return sum(grid.nbytes for grid in self._grids) + sum(len(each.content) for each in self._uploads)

    @property
    def cost(self) -> int:
        """The most memory that it should take while it is analysed."""
        return self.nbytes + limits.ANALYSIS_BYTES_PER_ROW * sum(len(grid.lines) for grid in self._grids)

    def tables(self, reading: Reading = AS_FOUND) -> tuple[Table, ...]:
        """One for each file, member of an archive, or visible sheet with rows."""
        reading = Reading(**{field.name: getattr(reading, field.name) for field in fields(Reading)})
        if self._last[0] != reading:
            if self._uploads and self._split_by != self._splitting(reading):
                self._read(self._uploads, reading)
            self._check(reading)
            self._last = reading, self._tables(reading)
        return self._last[1]

    def _splitting(self, reading: Reading) -> tuple[str | None, str | None]:
        return reading.encoding, reading.decimal if any(grid.doubt for grid in self._grids) else None

    def _read(self, uploads: Sequence[Upload], reading: Reading) -> None:
        budget, grids = replace(self._budget, held=0, rows=0), []
        for upload in uploads:
            with _naming(upload.name):
                for grid in read_grids(upload, reading, budget):
                    budget.hold(grid.nbytes, len(grid.lines))
                    grids.append(replace(grid, upload=upload.name))
        if any(grid.doubt or grid.encoding not in (None, "ascii") for grid in grids):
            with _naming(uploads[-1].name):
                budget.hold(sum(len(upload.content) for upload in uploads))
            self._uploads = uploads
        self._grids, self._budget = grids, budget
        self._split_by = self._splitting(reading)
        cells.release_memory()

    def _check(self, reading: Reading) -> None:
        """Refuse a choice that cannot take effect."""
        for grid in self._grids:
            if grid.doubt and reading.decimal is None:
                raise Question(f"{grid.title}: {grid.doubt.question}", "decimal", grid.doubt.labels)
        if reading.encoding and not any(grid.encoding for grid in self._grids):
            raise InputError(f"An encoding applies only to text files, and not to {self.title}.")
        if reading.encoding and not self._uploads and decode(b"a,1\n", reading.encoding)[0] != b"a,1\n":
            raise InputError(f"{self.title} is plain ASCII, and not {reading.encoding} text.")
        if reading.header is False and all(grid.names for grid in self._grids):
            raise InputError(f"The columns of {self.title} have names, so it cannot go without a header.")
        for wanted in map(str, reading.keep_lines):
            key, _, line = wanted.rpartition(":")
            grids = [grid for grid in self._grids if key in ("", grid.key)]
            if not (line.isdecimal() and any(0 < int(line) <= grid.lines[-1] for grid in grids)):
                raise InputError(f"There is no line {wanted} to keep in {self.title}.")

    def _tables(self, reading: Reading) -> tuple[Table, ...]:
        tables = []
        for grid in self._grids:
            with _naming(grid.title):
                try:
                    tables.append(Table(grid, find_frame(grid, reading, self._budget), reading, self._budget))
                except NoRows:  # a workbook may have a cover sheet
                    if grid.sheet is None:
                        raise
        if empty := [file for file in self.files if all(table.file != file for table in tables)]:
            raise InputError(f"Cannot read {empty[0]}. None of its sheets has rows of data.")
        return tuple(tables)


@contextmanager
def _naming(file: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"Cannot read {file}. {error}") from error.__cause__


def read_table(
    uploads: Sequence[Upload], reading: Reading = AS_FOUND, *, memory: int | None = None
) -> Source:
    """Read uploaded files, or refuse if reading or analysing them would take over `memory` bytes."""
    if not uploads:
        raise InputError("There is no file to read.")
    if len(uploads) > limits.FILES:
        raise InputError(f"There are {len(uploads):,} files, and the limit is {limits.FILES}.")
    unique = names.unique([upload.name for upload in uploads])
    source = Source([], Budget.of(memory, sum(len(upload.content) for upload in uploads)))
    source._read([replace(upload, name=name) for upload, name in zip(uploads, unique, strict=True)], reading)
    with suppress(Question):  # asked again when the tables are wanted, where it can be answered
        source.tables(reading)
    return source


def read_files(
    paths: FilePath | Sequence[FilePath], reading: Reading = AS_FOUND, *, memory: int | None = None
) -> Source:
    uploads = []
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        with _naming(path):
            try:
                limits.check_size(path.stat().st_size)
                with path.open("rb") as file:  # a pipe has no size to check beforehand
                    uploads.append(
                        Upload(path.name, file.read(-1 if path.is_file() else limits.FILE_BYTES + 1))
                    )
            except OSError as error:
                raise InputError(f"{error.strerror}.") from None
    return read_table(uploads, reading, memory=memory)


def from_frame(frame: Any, name: str = "the data frame", example: str | None = None) -> Source:
    """A pandas, Polars or PyArrow table. It is in memory already, so no limit applies."""
    with _naming(name):
        return Source([replace(typed.read_frame(frame), file=name, upload=name)], Budget(math.inf), example)
