"""A large CSV as a series of tables. DuckDB splits it strictly, and the cells are read as in a small file."""

import gzip
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from ..errors import InputError, Question
from ..formats import quoted
from ..importing import Table, dialect
from ..importing.files import DAMAGED_ARCHIVE, GZIP, JSON, NOT_READ, OLD_EXCEL, ZIP
from ..importing.framing import find_frame
from ..importing.grid import Grid
from ..importing.limits import COLUMNS, MEGABYTE, Budget, check_count
from ..reading import Reading
from .duckdb_engine import literal
from .embedded import Embedded, paths_literal

PIECE_BYTES = 32 * MEGABYTE
SAMPLE_LINES = 300
MOST_COMPRESSION = 50  # real exports shrink three to twenty times
ENCODINGS = {
    "ascii": "utf-8",
    "utf8": "utf-8",
    "utf8sig": "utf-8",
    "latin1": "latin-1",
    "iso88591": "latin-1",
}
PLAIN = "A file this large must be a plain table in UTF-8: a header, then rows of as many cells."


def is_ordinary(path: Path) -> bool:
    """Whether it is delimited text, and no small file that unfolds into gigabytes."""
    try:
        head, packed = _head(path)
    except DAMAGED_ARCHIVE:
        return False
    is_other = head.startswith((ZIP, OLD_EXCEL, GZIP)) or any(
        re.match(own, head[:2000]) for own in (JSON, *NOT_READ)
    )
    return not is_other and len(head) <= MOST_COMPRESSION * packed


def _is_packed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(GZIP)) == GZIP


def _head(path: Path) -> tuple[bytes, int]:
    """The first of the text, and about how many bytes of the file that took."""
    with path.open("rb") as file:
        head = (gzip.open(file) if _is_packed(path) else file).read(16 * MEGABYTE)  # noqa: SIM115
        return head, file.tell()


def pieces(engine: Embedded, path: Path, name: str, reading: Reading) -> Iterator[Table]:
    """Each piece has the file's header, and says which lines of the file its rows are."""
    header: list[str] | None = None
    line = 1
    for batch in _batches(engine, path, name, reading):
        columns = [column.fill_null("") for column in batch.columns]
        lines = np.arange(line, line + batch.num_rows)
        line += batch.num_rows
        if header:
            columns = [
                pa.concat_arrays([pa.array([own]), column])
                for own, column in zip(header, columns, strict=True)
            ]
            lines = np.insert(lines, 0, 1)
        chunked = [pa.chunked_array([column]) for column in columns]
        grid = Grid.of_text(chunked, lines, file=name, upload=name, is_written=True)
        frame = find_frame(grid, reading, Budget(math.inf))
        for skipped in frame.skipped:
            raise InputError(
                f"Line {skipped.line:,} of {name} looks like a {skipped.kind}: {quoted(skipped.text)}. "
                f"Remove it, or say that it is data with --keep-lines {skipped.line}."
            )
        if header is None:
            header = [column[0].as_py() for column in columns] if frame.has_header else []
            reading = replace(reading, header=frame.has_header)
        yield Table(grid, frame, reading, Budget(math.inf))


def _batches(engine: Embedded, path: Path, name: str, reading: Reading) -> Iterator[pa.RecordBatch]:
    encoding = ENCODINGS.get(re.sub("[-_]", "", (reading.encoding or "ascii").lower()))
    if encoding is None:
        raise InputError(f"{name} cannot be read as {reading.encoding}. {PLAIN}")
    lines = [line for line in dialect.first_lines(_head(path)[0], SAMPLE_LINES) if line]
    separator = dialect.find_separator(lines, ".tsv" in path.suffixes) if lines else ","
    if isinstance(separator, Question):
        if reading.decimal is None:
            raise separator
        separator = "," if reading.decimal == "point" else dialect.NO_SEPARATOR
    width = re.sub(dialect.QUOTED, "", lines[0] if lines else "").count(separator) + 1
    check_count(width, COLUMNS, "columns")
    options = {
        "delim": literal(separator),
        "quote": literal('"'),
        "escape": literal('"'),
        "encoding": literal(encoding),
        "compression": literal("gzip" if _is_packed(path) else "none"),
        "columns": "{" + ", ".join(f"c{place}: 'VARCHAR'" for place in range(width)) + "}",
        "strict_mode": "true",
    } | dict.fromkeys(("auto_detect", "header", "hive_partitioning"), "false")
    settings = ", ".join(f"{option} = {value}" for option, value in options.items())
    line_bytes = sum(map(len, lines)) // max(len(lines), 1) + 8 * width
    try:
        rows = engine.database.sql(f"FROM read_csv({paths_literal([path])}, {settings})")
        yield from rows.to_arrow_reader(max(PIECE_BYTES // line_bytes, 1))
    except (duckdb.Error, OSError, pa.ArrowException) as error:
        raise InputError(f"Cannot read {name}. {_cause(str(error))} {PLAIN}") from None


def _cause(error: str) -> str:
    """Without the advice on DuckDB's own options that follows."""
    line = re.search(r"on Line: ([0-9]+)", error)
    place = f"Line {int(line[1]):,}" if line else "A line"
    if counts := re.search(r"Expected Number of Columns: ([0-9]+) Found: ([0-9]+)", error):
        return f"{place} has {'fewer' if int(counts[2]) < int(counts[1]) else 'more'} cells than the first."
    causes = {
        "unterminated quote": f'{place} has a quote (") that is not closed.',
        "Invalid unicode": f"{place} is not UTF-8.",
        "invalid state": "Its lines end in different ways, or a quote is misplaced.",
    }
    return next((cause for sign, cause in causes.items() if sign in error), error.partition("\n")[0])
