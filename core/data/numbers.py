"""A column of text as numbers. The decimal mark is settled from all the cells, never cell by cell."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Flags, Floats
from . import cells, spellings
from .cells import Cells, matches
from .choices import DecimalMark, Question, quoted
from .table import Sheet, Table

MARKS: dict[DecimalMark, str] = {"point": ".", "comma": ","}
PLAIN = r"-?[0-9]*\.?[0-9]*"
STRAY_SHARE = 0.1  # cells that need the other mark are unreadable up to this share; above it, a question


@dataclass(frozen=True, eq=False)
class NumberColumn:
    values: Floats  # NaN where missing or unreadable
    unreadable: Flags
    marks: frozenset[DecimalMark]  # the decimal marks in use; each file has its own
    units: frozenset[str]  # currency signs and "%"; "" for bare numbers


def read_numbers(table: Table, name: str, decimal: DecimalMark | None) -> NumberColumn:
    parts = [_read_sheet(sheet, name, decimal) for sheet in table.sheets]
    if len(parts) == 1:
        return parts[0]
    return NumberColumn(
        np.concatenate([part.values for part in parts]),
        np.concatenate([part.unreadable for part in parts]),
        frozenset().union(*(part.marks for part in parts)),
        frozenset().union(*(part.units for part in parts)),
    )


def _read_sheet(sheet: Sheet, name: str, decimal: DecimalMark | None) -> NumberColumn:
    column = sheet.column(name)
    if cells.is_numeric(column):
        stored = cells.to_numpy(column.cast(pa.float64(), safe=False))
        return NumberColumn(stored, np.zeros(len(stored), bool), frozenset(), frozenset())
    mark = _settle_mark(sheet, name, decimal)
    parsed = [_parse(text, MARKS[mark or "point"]) for text in cells.slices(column)]
    values = cells.spread(column, [part[0] for part in parsed])
    unreadable = cells.spread(column, [part[1] for part in parsed])
    if unreadable.any() and not ((values != 0) & (values != 1) & ~np.isnan(values)).any():
        for pattern, value in ((spellings.TRUE, 1), (spellings.FALSE, 0)):
            found = cells.matching(column, pattern)
            values[found], unreadable[found] = value, False
    values[sheet.overlong], unreadable[sheet.overlong] = np.nan, True
    units = frozenset().union(*(part[2] for part in parsed))
    return NumberColumn(values, unreadable, frozenset([mark] if mark else []), units)


def _parse(text: Cells, mark: str) -> tuple[Floats, Flags, set[str]]:
    """The values, which cells are unreadable, and the units seen."""
    values = np.full(len(text), np.nan)
    plain = matches(text, rf"-?[0-9]+(?:[{mark}][0-9]+)?(?:[eE][-+]?[0-9]+)?")
    values[plain] = _cast(cells.select(text, plain), mark)
    units = {""} if plain.any() else set()
    unreadable = ~plain & ~matches(text, spellings.MISSING)
    if not unreadable.any():
        return values, unreadable, units

    dressed = unreadable & matches(text, spellings.number(mark))
    exponent = dressed & matches(text, spellings.scientific(mark))
    values[exponent] = _cast(pc.replace_substring_regex(cells.select(text, exponent), "^[−–]", "-"), mark)
    amounts = cells.select(text, dressed & ~exponent)
    values[dressed & ~exponent] = _undress(amounts, mark)
    unreadable &= ~dressed
    if unreadable.any():
        for pattern, value in ((spellings.INFINITE, np.inf), (spellings.accounting_zero(), 0)):
            found = matches(text, pattern)
            values[found], unreadable[found] = value, False
    return values, unreadable, units | _units(amounts)


def _cast(text: Cells, mark: str) -> Floats:
    return cells.to_numpy((text if mark == "." else pc.replace_substring(text, ",", ".")).cast(pa.float64()))


def _undress(text: Cells, mark: str) -> Floats:
    """Well-formed amounts as numbers: all but the digits and the decimal mark goes."""
    negative = matches(text, f".*[{spellings.MINUS}(].*")
    percent = cells.to_numpy(pc.match_substring(text, "%"))
    if matches(text, r".*\pL\..*").any():  # the full stop of "kr." is no decimal point
        text = pc.replace_substring_regex(text, r"\pL\.", "")
    data, offsets = cells.to_bytes(text)
    kept = ((data >= ord("0")) & (data <= ord("9"))) | (data == ord(mark))
    kept_before = np.concatenate([np.zeros(1, np.int32), np.cumsum(kept, dtype=np.int32)])
    values = _cast(cells.from_bytes(data[kept], kept_before[offsets]), mark)
    return np.where(negative, -values, values) / np.where(percent, 100, 1)


def _units(amounts: Cells) -> set[str]:
    """The first few currency and percent signs among well-formed amounts."""
    found: set[str] = set()
    signed = matches(amounts, f".*(?:%|{spellings.currency()}).*")
    if not signed.all():
        found.add("")
    while signed.any() and len(found) < 4:
        unit = re.findall(f"%|{spellings.currency()}", amounts[int(signed.argmax())].as_py())[0]
        found.add(unit)
        signed = signed & ~cells.to_numpy(pc.match_substring(amounts, unit))
    return found


def _settle_mark(sheet: Sheet, name: str, chosen: DecimalMark | None) -> DecimalMark | None:
    """The column's decimal mark, or None when no cell depends on it."""
    column = sheet.column(name)
    points, commas = _votes(cells.slices(column))
    if min(points, commas) > STRAY_SHARE * (points + commas):
        return chosen or _ask(sheet, name, r".*[0-9],[0-9].*", "mixes decimal points and decimal commas")
    if points or commas:
        return "point" if points > commas else "comma"
    open_cells = cells.matching(column, spellings.TWO_WAYS)
    example = next(filter(spellings.is_number, cells.texts_at(column, np.flatnonzero(open_cells)[:50])), None)
    if example is None:
        return None
    return (
        chosen
        or _mark_of_other_columns(sheet)
        or _mark_by_convention(sheet, column, example)
        or _ask(sheet, name, cells.exactly(example), "can be read in two ways")
    )


def _votes(slices: Iterable[Cells]) -> tuple[int, int]:
    """How many cells can only have a decimal point, and how many only a decimal comma."""
    points = commas = 0
    for text in slices:
        if matches(text, PLAIN).all():  # the usual case, which needs no list of currencies
            points += int((matches(text, r".*\.[0-9]+") & ~matches(text, spellings.TWO_WAYS)).sum())
        else:
            by_point, by_comma = (matches(text, spellings.number(mark)) for mark in ".,")
            points += int((by_point & ~by_comma).sum())
            commas += int((by_comma & ~by_point).sum())
    return points, commas


def _mark_of_other_columns(sheet: Sheet) -> DecimalMark | None:
    found: set[DecimalMark] = set()
    for column in sheet.columns:
        text = next(cells.slices(column)).slice(0, 2000)
        filled = [cell for cell in text.to_pylist()[:100] if not spellings.is_missing(cell)]
        if sum(map(spellings.is_number, filled)) > 0.9 * len(filled):
            found.update(mark for mark, votes in zip(MARKS, _votes([text]), strict=True) if votes)
    return found.pop() if len(found) == 1 else None


def _mark_by_convention(sheet: Sheet, column: Cells, example: str) -> DecimalMark | None:
    """What the currency or the separator says of a column whose every mark has three digits after it."""
    has_comma = re.search("[0-9],[0-9]", example) is not None
    if has_comma and re.search("[$£¥₹]|USD|GBP", example) and "R$" not in example:
        return "point"
    if not has_comma and re.search("€|EUR", example):
        return "comma"
    if sheet.separator == ",":
        return "point"
    if sheet.separator == ";":
        # Semicolons suggest a decimal comma, but prove none. Whole numbers beside 1.200 make it thousands,
        # and their absence makes 1,200 one of a column with three decimals.
        has_whole = cells.matching(column, "-?[1-9][0-9]{0,2}").any()
        return "comma" if has_whole != has_comma else None
    return None


def _ask(sheet: Sheet, name: str, pattern: str, trouble: str) -> DecimalMark:
    column = sheet.column(name)
    row = int(cells.matching(column, pattern).argmax())
    raise Question(
        f"The column {quoted(name)} {trouble}: line {sheet.lines[row]} of {sheet.title} has "
        f"{quoted(cells.texts_at(column, [row])[0])}. Which is the decimal mark?",
        "decimal",
        {
            "point": "A point: 1,200 is twelve hundred, and 1.200 is just over one",
            "comma": "A comma: 1.200 is twelve hundred, and 1,200 is just over one",
        },
    )
