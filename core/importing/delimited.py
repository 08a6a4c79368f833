"""CSV, TSV and other delimited text."""

import re
from array import array
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ..arrays import Ints
from ..errors import InputError, Question
from ..reading import DecimalMark
from . import cells, dialect, limits, spellings
from .grid import Grid
from .limits import MEGABYTE, Budget

SAMPLE_LINES = 300
BLOCK_BYTES = MEGABYTE  # larger ones parse a little sooner, and raise the peak of memory
QUOTED_HEADER = rb'(?:"\w[\w ]*+"[,;\t|]?)++[\r\n]'


def read_text(text: bytes, is_tabbed: bool, decimal: DecimalMark | None, budget: Budget) -> Grid:
    if b"\r\r\n" in text[:MEGABYTE]:  # a CSV writer's line ends, translated once more by Windows
        text = text.replace(b"\r\r\n", b"\n")
    lines = dialect.first_lines(text, SAMPLE_LINES)
    if not any(line.strip(cells.SPACES).strip() for line in lines):
        raise InputError("It is empty.")
    if len(text) <= MEGABYTE and (values := _one_line_of_values(text.decode(errors="replace"))):
        return _parse("\n".join(values).encode(), dialect.NO_SEPARATOR, is_tabbed, budget)
    separator = dialect.find_separator(lines, is_tabbed)
    if isinstance(separator, Question):
        grid = _parse(text, dialect.NO_SEPARATOR if decimal == "comma" else ",", is_tabbed, budget)
        return replace(grid, doubt=separator)
    return _parse(*_without_padding(text, separator), is_tabbed, budget)


def _one_line_of_values(text: str) -> list[str]:
    """A row copied from a spreadsheet, or a typed list such as "1, 2, 3"."""
    if not re.search("[\r\n]", text.strip()):
        for gap in (r"\s*[\t;]\s*", r",?\s+", ","):
            values = re.split(gap, text.strip())
            if len(values) > 2 and all(map(spellings.is_number, values)):
                return values
    return []


def _without_padding(text: bytes, separator: str) -> tuple[bytes, str]:
    """Arrow takes neither a run of spaces as a separator, nor a quote that follows a space."""
    if separator == " ":
        padding, separator = rb'(?m)^ +| +(?=\r?$)|("[^"\n]*")|( +)', "\t"
    else:
        padding = rb'("[^"]*")|(' + re.escape(separator.encode()) + rb') +(?=")'
        if not any(found[2] for found in re.finditer(padding, text[:4000])):
            return text, separator
    mended, start = bytearray(), 0
    for found in re.finditer(padding, text):  # `re.sub` would hold every piece at once
        mended += text[start : found.start()] + (found[1] or (separator.encode() if found[2] else b""))
        start = found.end()
    return bytes(mended + text[start:]), separator


def _parse(text: bytes, separator: str, keeps_last_blanks: bool, budget: Budget) -> Grid:
    sampled = [
        re.sub(dialect.QUOTED, "", line).count(separator) + 1
        for line in dialect.first_lines(text, SAMPLE_LINES)
        if line
    ]
    width = Counter(reversed(sampled)).most_common(1)[0][0]
    tail = text[-4096:]
    end = len(text) - (0 if keeps_last_blanks else len(tail) - len(tail.rstrip(b"\r\n \x1a")))
    line_ends = max(_count(text, end, mark) if mark in text else 0 for mark in b"\n\r")
    line_count = line_ends + (text[end - 1] not in b"\r\n")
    budget.check(2 * len(text) + 4 * line_count * width)
    budget.check_table(line_count, width, 0)

    budget = replace(budget, held=budget.held + 2 * len(text))
    columns, ragged = _read_columns(text, end, separator, width, budget)
    if ragged.rows:
        columns = _with_ragged_rows(columns, ragged, separator, budget)
    lines: range | Ints = range(1, len(columns[0]) + 1)
    if len(lines) < line_count:
        _check_quotes(text, separator)
        lines = _first_line_of_each_row(columns)
    odd = dict(zip(ragged.rows[:SAMPLE_LINES], ragged.widths, strict=False))
    widths = tuple(odd.get(row, width) for row in range(min(len(lines), SAMPLE_LINES)))
    return Grid.of_text(columns, lines, widths=widths, is_written=True, separator=separator)


def _count(text: bytes, end: int, mark: int) -> int:
    """In NumPy, which unlike `bytes.count` lets another file be read meanwhile."""
    pieces = np.array_split(np.frombuffer(text, np.uint8, end), end // (8 * MEGABYTE) + 1)
    return sum(int(np.count_nonzero(piece == mark)) for piece in pieces)


class _RaggedRows:
    """Collects the rows that Arrow refuses for their length, while they fit in `room` bytes."""

    def __init__(self, room: float) -> None:
        self.room, self.nbytes = room, 0
        self.rows, self.widths = array("i"), array("i")
        self.texts: list[str] = []

    def __call__(self, row: csv.InvalidRow) -> str:
        self.nbytes += 4 * len(row.text) + 150
        self.rows.append(row.number - 1)
        self.widths.append(row.actual_columns)
        self.texts.append(row.text)
        return "skip" if self.nbytes <= self.room else "error"


def _read_columns(
    text: bytes, end: int | None, separator: str, width: int, budget: Budget, block: int = BLOCK_BYTES
) -> tuple[list[pa.ChunkedArray], _RaggedRows]:
    types, ragged = {str(place): pa.string() for place in range(width)}, _RaggedRows(budget.left)
    reading = csv.ReadOptions(column_names=list(types), block_size=block)
    # Looking out for line breaks in cells is slow, and an export of numbers may quote only its header.
    header = re.match(QUOTED_HEADER, text)
    may_break = text.find(b'"', header.end() if header else 0) >= 0
    parsing = csv.ParseOptions(delimiter=separator, newlines_in_values=may_break, ignore_empty_lines=False)
    converting = csv.ConvertOptions(column_types=types, check_utf8=not text.isascii())
    read = partial(csv.read_csv, parse_options=parsing, convert_options=converting)
    with suppress(pa.ArrowInvalid):
        return read(pa.BufferReader(pa.py_buffer(text)[:end]), reading).columns, ragged
    # Arrow numbers the ragged rows only when it reads on one thread.
    reading.use_threads, parsing.invalid_row_handler = False, ragged
    try:
        table = read(pa.BufferReader(pa.py_buffer(text)[:end]), reading)
    except pa.ArrowInvalid as error:
        budget.check(ragged.nbytes)
        if block < len(text):  # a row must fit in a block
            budget.check(8 * min(8 * block, len(text)))
            return _read_columns(text, end, separator, width, budget, 8 * block)
        raise InputError('Its rows cannot be told apart: it is damaged, or a quote (") is open.') from error
    return table.columns, ragged


def _with_ragged_rows(
    usual: list[pa.ChunkedArray], ragged: _RaggedRows, separator: str, budget: Budget
) -> list[pa.ChunkedArray]:
    """The columns with those rows back in their places. A column that only they have ends with them."""
    rows, width = np.asarray(ragged.rows), max(*ragged.widths, len(usual))
    limits.check_count(width // 4, limits.COLUMNS, "columns")
    budget.check(ragged.nbytes + 6 * len(rows) * width + 5 * int(rows[-1]) * (width - len(usual)))
    padded = (text + separator * (width - own) for text, own in zip(ragged.texts, ragged.widths, strict=True))
    mended, _ = _read_columns("\n".join(padded).encode(), None, separator, width, budget)
    if len(mended[0]) != len(rows):
        raise InputError(f'A quote (") opens on line {rows[-1] + 1} or before it, and is not closed.')
    order = np.insert(np.arange(len(usual[0])) + len(rows), rows - np.arange(len(rows)), np.arange(len(rows)))
    blanks = pa.chunked_array([pa.repeat("", rows[-1] + 1)])
    for place, column in enumerate(mended):
        rest = usual.pop(0) if usual else None
        joined = pa.chunked_array(column.chunks + (blanks if rest is None else rest).chunks)
        mended[place] = joined.take(order[: len(blanks)] if rest is None else order)
    return mended


def _check_quotes(text: bytes, separator: str) -> None:
    """A cell may run over several lines only if its closing quote ends it, as RFC 4180 has it."""
    edge = re.escape(separator) + r"\r\n"
    inside_a_cell = rf'(?<=[^{edge}])"'
    closed = rf'"(?:[^"]++|"")*+"(?= *(?:[{edge}]|\Z))'
    on_one_line = r'"(?:[^"\r\n]++|"")*+"'
    valid = re.match(f'(?:[^"]++|{inside_a_cell}|{closed}|{on_one_line})*+'.encode(), text)
    if valid and valid.end() < len(text):
        line = max(text.count(end, 0, valid.end()) for end in (b"\n", b"\r")) + 1
        raise InputError(f'A quote (") opens on line {line} and swallows the rows after it. Close it.')


def _first_line_of_each_row(columns: list[pa.ChunkedArray]) -> Ints:
    spans = np.ones(len(columns[0]), np.int32)
    for column in columns:
        spans[: len(column)] += pc.count_substring_regex(column, r"\r\n?|\n").to_numpy()
    return np.cumsum(spans, dtype=np.int32) - spans + 1
