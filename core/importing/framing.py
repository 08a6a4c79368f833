"""Which rows and columns of a grid are the table, and an account of the lines that are not."""

import re
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Ints
from ..errors import InputError
from ..reading import Reading
from . import cells, names
from .asides import LineKind, find_asides
from .grid import Grid
from .header import Body, Row, find_header, header_names, is_rule
from .limits import COLUMNS, Budget, check_count

SAMPLE_ROWS = 300
OVERLONG_SHARE = 0.2  # beyond this, long rows are no accident: the separator also stands inside cells


class NoRows(InputError):
    """A file or sheet with nothing below its header."""


@dataclass(frozen=True)
class Skipped:
    line: int
    kind: LineKind
    text: str
    key: str  # in `Reading.keep_lines`, this brings back the line of this table alone


@dataclass(frozen=True, eq=False)
class Frame:
    places: dict[str, int]  # each column's place in the grid, by name
    rows: range | Ints
    overlong: Ints  # the table's rows with more cells than the header, whose values may be misplaced
    skipped: tuple[Skipped, ...] = ()
    has_header: bool = True


def find_frame(grid: Grid, reading: Reading, budget: Budget) -> Frame:
    if grid.names is not None:
        return Frame(_named(dict(enumerate(grid.names))), range(len(grid.lines)), np.zeros(0, int))
    reach = np.asarray(grid.reach)
    head = grid.rows(np.arange(min(len(reach), int((reach > 0).argmax()) + SAMPLE_ROWS)))
    if all(map(is_rule, head)):
        raise NoRows("It has no rows of data.")
    body = Body([row for row in head if not is_rule(row)])
    levels = find_header(head, body)
    if reading.header is not None and reading.header != bool(levels):
        levels = range(levels.start, levels.start + reading.header)
    header, width = _header(grid, head, levels, body)

    asides: dict[int, LineKind] = {row: "title" for row in range(levels.start) if reach[row]}
    asides |= dict.fromkeys(levels[1:], "header")
    asides |= find_asides(grid, levels.stop, header, body)
    is_data = _data_rows(reach, 0 if grid.is_pasted and not (levels or asides) else levels.stop, asides)
    budget.check(len(asides) * (500 + 80 * len(grid.columns)))  # as Python objects
    wanted, skipped, rows = set(map(str, reading.keep_lines)), [], sorted(asides)
    for row, texts in zip(rows, grid.rows(np.array(rows, int)), strict=True):
        line = int(grid.lines[row])
        is_data[row] = not wanted.isdisjoint({str(line), f"{grid.key}:{line}"})
        if not is_data[row]:
            skipped.append(
                Skipped(line, asides[row], " | ".join(filter(None, texts))[:200], f"{grid.key}:{line}")
            )
    if not is_data.any():
        raise NoRows("It has no rows of data.")

    overlong = np.flatnonzero(reach[is_data] > width)
    if len(overlong) > max(OVERLONG_SHARE * np.count_nonzero(is_data), 1):
        raise InputError(
            f"Line {grid.lines[int((is_data & (reach > width)).argmax())]} and many others have more "
            f"cells than the header's {width}. Cells with the separator, such as 1,200 or 1,5, need quotes."
        )
    given = {
        place: name
        for place, (name, column) in enumerate(zip(header[:width], grid.columns, strict=False))
        if name or (is_data[: len(column)] & ~cells.is_blank(column)).any()
    }
    return Frame(_named(given), _positions(is_data), overlong, tuple(skipped), bool(levels))


def _header(grid: Grid, head: list[Row], levels: range, body: Body) -> tuple[Row, int]:
    """A name for each column of the grid, and how many cells the header really has."""
    if not levels:
        return ("",) * len(grid.columns), max(grid.widths[levels.stop :], default=len(grid.columns))
    header = header_names(head[levels.start : levels.stop], body)
    width = max(grid.widths[levels.start : levels.stop], default=len(header))
    below = head[levels.stop :][:20]
    if width == len(header) - 1 and all(row[0] == str(at) and row[-1] for at, row in enumerate(below, 1)):
        header, width = ("", *header[:-1]), width + 1  # R writes no cell above its row numbers
    first = body.columns[0]
    numbers_rows = all(map(str.isdecimal, first)) and len(first) >= max(min(first.total() / 2, 25), 3)
    if numbers_rows and any(header[1:]) and re.fullmatch(r"|Unnamed: 0|\.\.\.1", header[0]):
        header = (names.INDEX, *header[1:])
    return header, width


def _data_rows(reach: Ints, start: int, asides: dict[int, LineKind]) -> Flags:
    is_data = reach > 0
    is_data[:start] = is_data[list(asides)] = False
    if is_data.any() and reach[is_data].max() == 1:  # in a lone column, a blank row is a missing value
        end = len(is_data) - int(is_data[::-1].argmax())
        is_data[start : end if reach[end:].any() else None] = True
    return is_data


def _positions(chosen: Flags) -> range | Ints:
    """A range where they adjoin, as it takes no memory and slices a column without a copy."""
    first, count = int(chosen.argmax()), int(np.count_nonzero(chosen))
    if chosen[first : first + count].all():
        return range(first, first + count)
    return np.flatnonzero(chosen).astype(np.int32)


def _named(given: dict[int, str]) -> dict[str, int]:
    check_count(len(given), COLUMNS, "columns")
    tidy = [" ".join(name.split()) or f"Column {number}" for number, name in enumerate(given.values(), 1)]
    return dict(zip(names.unique(tidy), given, strict=True))
