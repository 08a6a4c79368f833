"""CSV, TSV and other delimited text."""

from __future__ import annotations

import csv
import io
import re
from array import array
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ..arrays import Flags, Ints
from ..errors import InputError
from . import cells, dialect, framing, limits, spellings
from .cells import Cells
from .sheet import Sheet

HEAD_BYTES = limits.MEGABYTE
OVERLONG_SHARE = 0.2  # beyond this, long rows are no accident: the separator also stands inside cells


def read_text(file: str, text: bytes, *, is_tabbed: bool) -> Sheet:
    """Read UTF-8 text."""
    if b"\r\r\n" in text[:HEAD_BYTES]:  # a CSV writer's line ends, translated once more by Windows
        text = text.replace(b"\r\r\n", b"\n")
    lines = [line.decode(errors="replace").rstrip("\r\n") for line in _head(text)]
    if not any(line.strip(cells.SPACES).strip() for line in lines):
        raise InputError("It is empty.")
    if len(text) <= HEAD_BYTES and (values := _one_line_of_values(lines)):
        text, separator = "\n".join(values).encode(), dialect.NO_SEPARATOR
    else:
        text, separator = _without_padding(text, dialect.find_separator(lines, is_tabbed))
    try:
        sheet = framing.tidy(_parse(file, text, separator))
    except csv.Error:  # a cell past the csv module's limit on length
        raise InputError('It has a very long cell, as when a quote (") is not closed.') from None
    return replace(sheet, columns=tuple(map(cells.as_integers, sheet.columns)))


def _head(text: bytes) -> list[bytes]:
    return text[:HEAD_BYTES].splitlines(keepends=True)[: framing.SAMPLE_ROWS]


def _without_padding(text: bytes, separator: str) -> tuple[bytes, str]:
    """Arrow takes neither a run of spaces as a separator, nor a quote that follows a space."""
    if separator == dialect.SPACE:
        gaps = rb'(?m)^ +| +(?=\r?$)|("[^"\n]*")|( +)'
        return re.sub(gaps, lambda found: found[1] or (b"\t" if found[2] else b""), text), "\t"
    padding = rb'("[^"]*")|(' + re.escape(separator.encode()) + rb') +(?=")'
    is_padded = any(found[2] for found in re.finditer(padding, b"".join(_head(text)[:20])))
    return re.sub(padding, rb"\1\2", text) if is_padded else text, separator


def _one_line_of_values(lines: list[str]) -> list[str]:
    """A row copied from a spreadsheet, or a typed list such as "1, 2, 3"."""
    filled = [line.strip() for line in lines if line.strip()]
    if len(filled) == 1:
        for gap in (r"\s*[\t;]\s*", r",?\s+", ","):
            values = re.split(gap, filled[0])
            if len(values) > 2 and all(map(spellings.is_number, values)):
                return values
    return []


def _parse(file: str, text: bytes, separator: str) -> Sheet:
    head = _head(text)
    limits.check_columns(max(line.count(separator.encode()) for line in head) // 4)  # before any slow work
    reader = csv.reader((line.decode(errors="replace") for line in head), delimiter=separator)
    rows, lines_before = [], [0]
    for row in reader:
        rows.append(row)
        lines_before.append(reader.line_num)
    limits.check_columns(max(map(len, rows)))
    frame = framing.find_frame(rows)
    sample = [row for row in rows[frame.start :] if row]
    if not sample:
        raise InputError("It has no rows of data below its first line.")
    header = None if frame.header is None else _full_header(rows[frame.header], sample)
    width = len(header) if header else max(map(len, sample))

    start, end = sum(map(len, head[: lines_before[frame.start]])), len(text)
    end -= len(text[-4096:]) - len(text[-4096:].rstrip(b"\r\n \x1a"))
    columns, overlong = _read_body(pa.py_buffer(text)[start : max(start, end)], separator, sample, width)
    lines = np.arange(len(overlong), dtype=np.int32) + np.int32(lines_before[frame.start] + 1)
    if text.find(b'"', start) >= 0:
        lines += _lines_inside_cells(columns, lines, separator, text.count(b'"', start) % 2 == 1)
    if np.count_nonzero(overlong) > max(OVERLONG_SHARE * len(overlong), 1):
        raise InputError(
            f"Line {lines[overlong.argmax()]} and many others have more cells than the header's {width}. "
            "Cells that contain the separator, such as 1,200 or 1,5, need quotes around them."
        )
    above = frame.start if frame.header is None else frame.header
    titles = np.array([lines_before[index] + 1 for index in range(above) if any(rows[index])], np.int32)
    sheet = Sheet(file, header, columns, lines, overlong, separator=separator, titles=titles)
    return replace(sheet, header_line=lines_before[above] + 1)


def _full_header(header: list[str], sample: list[list[str]]) -> tuple[str, ...]:
    """R writes no name above its row numbers."""
    is_numbered = all(row[0] == str(number) for number, row in enumerate(sample[:20], 1))
    is_short = all(len(row) == len(header) + 1 and row[-1] for row in sample[:20])
    return ("",) * (is_numbered and is_short) + tuple(name.strip(cells.SPACES) for name in header)


class _RaggedRows:
    """Collects the rows that Arrow refuses for their length, rewritten at the header's width."""

    def __init__(self, separator: str, width: int) -> None:
        self.separator, self.width = separator, width
        self.positions, self.overlong = array("q"), array("q")
        self.text = io.StringIO()
        self.writer = csv.writer(self.text, delimiter=separator)

    def __call__(self, row: arrow_csv.InvalidRow) -> str:
        try:
            found = next(csv.reader([row.text], delimiter=self.separator), [])
        except csv.Error:
            return "error"
        self.positions.append(row.number - 1)
        if "".join(found[self.width :]).strip():
            self.overlong.append(row.number - 1)
        self.writer.writerow((found + [""] * self.width)[: self.width])
        return "skip"


def _read_body(
    body: pa.Buffer, separator: str, sample: list[list[str]], width: int
) -> tuple[tuple[Cells, ...], Flags]:
    """`width` columns, and which rows had more cells than that."""
    usual = Counter(map(len, sample)).most_common(1)[0][0]
    kinds = [
        _storage([row[place] for row in sample if place < len(row)]) for place in range(max(usual, width))
    ]
    ragged = _RaggedRows(separator, max(usual, width))
    pending = _read_columns(body, separator, kinds[:usual], ragged)
    size = len(pending[0])
    pending += [pa.chunked_array([cells.blanks(size).cast(kind)]) for kind in kinds[usual:]]
    order = None
    if ragged.positions:
        mended = _read_columns(pa.py_buffer(ragged.text.getvalue().encode()), separator, kinds, None)
        pending = [pa.chunked_array(a.chunks + b.chunks) for a, b in zip(pending, mended, strict=True)]
        is_ragged = np.zeros(size + len(ragged.positions), bool)
        is_ragged[np.asarray(ragged.positions)] = True
        order = cells.to_arrow(np.where(is_ragged, size + np.cumsum(is_ragged), np.cumsum(~is_ragged)) - 1)
    columns = []
    while pending:  # one at a time, so that only one column is ever held twice
        column = cells.compact(pending.pop(0))
        columns.append(column if order is None else column.take(order))
        cells.release_memory()
    overlong = np.zeros(len(columns[0]), bool)
    overlong[np.asarray(ragged.overlong)] = True
    for surplus in columns[width:]:
        overlong |= ~cells.is_blank(surplus)
    return tuple(columns[:width]), overlong


def _storage(sample: list[str]) -> pa.DataType:
    repeats = len(set(sample)) <= len(sample) / 2
    return pa.dictionary(pa.int32(), pa.string()) if repeats else pa.string()


def _read_columns(
    body: pa.Buffer, separator: str, kinds: list[pa.DataType], ragged: _RaggedRows | None
) -> list[pa.ChunkedArray]:
    types = {str(place): kind for place, kind in enumerate(kinds)}
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(body),
            # Arrow numbers the ragged rows only when it reads on one thread.
            arrow_csv.ReadOptions(column_names=list(types), use_threads=False),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=ragged,
            ),
            arrow_csv.ConvertOptions(column_types=types),
        )
    except pa.ArrowInvalid as error:
        raise InputError(
            'Its rows cannot be told apart: it is damaged, or a quote (") is not closed.'
        ) from error
    return list(table.columns)


def _lines_inside_cells(columns: tuple[Cells, ...], lines: Ints, separator: str, odd_quotes: bool) -> Ints:
    """How many line breaks stand inside the cells above each row. Refuses cells that swallowed rows."""
    breaks = np.zeros(len(lines), np.int32)
    for column in columns:
        text = column.dictionary if cells.is_coded(column) else column
        if not cells.to_numpy(pc.match_substring_regex(text, "[\r\n]")).any():
            continue
        inside, separators = (
            cells.spread(column, [cells.to_numpy(pc.count_substring_regex(text, pattern))])
            for pattern in ("\r\n|[\r\n]", f"[{separator}]")
        )
        holds_rows = (inside > (0 if odd_quotes else 3)) & (separators >= inside * (len(columns) - 1))
        if holds_rows.any():
            row = holds_rows.argmax()
            line = lines[row] + breaks[:row].sum()
            raise InputError(f'A quote (") opens on line {line} and swallows the rows after it. Close it.')
        breaks += inside
    return np.cumsum(breaks, dtype=np.int32) - breaks
