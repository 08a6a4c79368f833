"""A column of text as numbers. The decimal mark is settled from all the cells, never cell by cell."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Flags, Floats
from ..errors import Question
from ..formats import quoted
from ..reading import DecimalMark
from . import cells, spellings
from .cells import Cells, matches
from .sheet import Sheet

MARKS: dict[DecimalMark, str] = {"point": ".", "comma": ","}
STRAY_SHARE = 0.1  # cells that need the other mark are unreadable up to this share; above it, a question


@dataclass(frozen=True, eq=False)
class Numbers:
    values: pa.Array  # float64; null where blank or unreadable
    unreadable: Flags
    mark: DecimalMark | None  # None when no cell depends on it
    signs: frozenset[str]  # currency signs and "%"; "" for bare numbers


def read_numbers(sheet: Sheet, name: str, decimal: DecimalMark | None) -> Numbers:
    column = sheet.column(name)
    if cells.is_numeric(column):
        stored = cells.to_numpy(column.cast(pa.float64(), safe=False))
        return Numbers(
            pa.array(np.where(sheet.overlong, np.nan, stored), from_pandas=True),
            sheet.overlong,
            None,
            frozenset(),
        )
    mark = _settle_mark(sheet, name, decimal)
    parsed = [_parse(text, MARKS[mark or "point"]) for text in _slices(column)]
    values = cells.spread(column, [part[0] for part in parsed])
    unreadable = cells.spread(column, [part[1] for part in parsed])
    if unreadable.any() and not ((values != 0) & (values != 1) & ~np.isnan(values)).any():
        for pattern, value in ((spellings.TRUE, 1), (spellings.FALSE, 0)):
            found = cells.matching(column, pattern)
            values[found], unreadable[found] = value, False
    values[sheet.overlong], unreadable[sheet.overlong] = np.nan, True
    units = frozenset().union(*(part[2] for part in parsed))
    return Numbers(pa.array(values, from_pandas=True), unreadable, mark, units)


def _slices(column: Cells) -> Iterator[Cells]:
    for text in cells.slices(column):
        may_be_wide = cells.has_any(text, "０".encode()[:1])
        is_wide = may_be_wide and matches(text, spellings.FULL_WIDTH).any()
        yield pc.utf8_normalize(text, "NFKC") if is_wide else text


def _parse(text: Cells, mark: str) -> tuple[Floats, Flags, set[str]]:
    """The values, which cells are unreadable, and the units seen."""
    if mark == "." and cells.are_figures(text):
        with suppress(pa.ArrowInvalid):  # a blank, or figures that are no number
            return _cast(text, mark), np.zeros(len(text), bool), {""}
    values, unreadable = np.full(len(text), np.nan), np.zeros(len(text), bool)
    plain = matches(text, rf"-?[0-9]+(?:[{mark}][0-9]+)?(?:[eE][-+]?[0-9]+)?")
    values[plain] = _cast(cells.select(text, plain), mark)
    values[~plain], unreadable[~plain], units = _parse_dressed(cells.select(text, ~plain), mark)
    return values, unreadable, units | ({""} if plain.any() else set())


def _parse_dressed(text: Cells, mark: str) -> tuple[Floats, Flags, set[str]]:
    values = np.full(len(text), np.nan)
    settled = matches(text, spellings.number(mark))
    exponent = np.zeros(len(text), bool)
    if cells.has_any(text, b"eE"):
        exponent = matches(text, spellings.scientific(mark))
        values[exponent] = _cast(pc.replace_substring_regex(cells.select(text, exponent), "[−–]", "-"), mark)
    amounts = cells.select(text, settled & ~exponent)
    units = _units(amounts)
    if any("." in unit for unit in units):  # the full stop of "kr." is no decimal point
        amounts = pc.replace_substring_regex(amounts, r"\pL\.", "")
    values[settled & ~exponent] = _undress(amounts, mark)
    others = {spellings.MISSING: np.nan, spellings.INFINITE: np.inf, spellings.accounting_zero(): 0}
    for pattern, value in others.items():
        if not settled.all():
            found = matches(text, pattern)
            values[found], settled = value, settled | found
    return values, ~settled, units


def _cast(text: Cells, mark: str) -> Floats:
    return cells.to_numpy((text if mark == "." else pc.replace_substring(text, ",", ".")).cast(pa.float64()))


def _undress(text: Cells, mark: str) -> Floats:
    """Well-formed amounts as numbers: all but the digits and the decimal mark goes."""
    negative = cells.to_numpy(pc.match_substring_regex(text, f"[{spellings.MINUS}(]"))
    percent = cells.to_numpy(pc.match_substring(text, "%"))
    data, offsets = cells.to_bytes(text)
    kept = ((data >= ord("0")) & (data <= ord("9"))) | (data == ord(mark))
    kept_before = np.concatenate([np.zeros(1, np.int32), np.cumsum(kept, dtype=np.int32)])
    values = _cast(cells.from_bytes(data[kept], kept_before[offsets]), mark)
    return np.where(negative, -values, values) / np.where(percent, 100, 1)


def _units(amounts: Cells) -> set[str]:
    """The currency and percent signs among well-formed amounts, and "" if some have none."""
    found = set()
    while len(amounts):
        sign = re.search(f"%|{spellings.currency()}", amounts[0].as_py())
        found.add(sign[0] if sign else "")
        if sign:
            others = ~cells.to_numpy(pc.match_substring(amounts, sign[0]))
        else:
            others = matches(amounts, f".*(?:%|{spellings.currency()}).*")
        amounts = cells.select(amounts, others)
    return found


def _settle_mark(sheet: Sheet, name: str, chosen: DecimalMark | None) -> DecimalMark | None:
    """The column's decimal mark, or None when no cell depends on it."""
    column = sheet.column(name)
    points, commas = _votes(column)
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


def _votes(column: Cells) -> tuple[int, int]:
    """How many cells can only have a decimal point, and how many only a decimal comma."""
    points = commas = 0
    has_commas = any(cells.has_any(text, b",") for text in _slices(column))
    for text in _slices(column):
        by_point, by_comma = (matches(text, spellings.number(mark)) for mark in ".,")
        points += int((by_point & ~by_comma).sum())
        commas += int((by_comma & ~by_point).sum())
        if points and not (commas or has_commas):  # the usual case: nothing further can outvote them
            break
    return points, commas


def _mark_of_other_columns(sheet: Sheet) -> DecimalMark | None:
    found: set[DecimalMark] = set()
    for column in sheet.columns:
        text = next(cells.slices(column)).slice(0, 2000)
        filled = [cell for cell in text.to_pylist()[:100] if not spellings.is_missing(cell)]
        if sum(map(spellings.is_number, filled)) > 0.9 * len(filled):
            found.update(mark for mark, votes in zip(MARKS, _votes(text), strict=True) if votes)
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
