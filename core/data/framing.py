"""Tells a table from what surrounds it: titles above, totals and notes below, blank rows between."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..arrays import Flags
from ..errors import InputError
from . import cells, spellings
from .table import Sheet

SAMPLE_ROWS = 300
TITLE_ROWS = 60
FOOTER_ROWS = 20
TOTAL = (
    r"(?i:(?:.{1,40} )?(?:sub-?)?totals?(?: \(.*\)| general| général| geral)?"
    r"|gesamt(?:summe|ergebnis)?|(?:zwischen)?summe|totaal|totale|итого|всего|合計|合计):?"
)
SUMMARY = rf"{TOTAL}|(?i:totals? .*|sum|mean|average|avg|median|min|max|count|std|stdev|overall|all):?"
RULE = r"[-=+:_]{3,}"  # the lines that database clients and Markdown draw


@dataclass(frozen=True)
class Frame:
    header: int | None  # the row with the names
    start: int  # the first row below the titles and the header


def find_frame(sample: Sequence[Sequence[str]]) -> Frame:
    """The header is the last full row of words above the first row that is plainly data."""
    rows = [tuple(cell.strip(cells.SPACES) for cell in row) for row in sample]
    filled = {index: row for index, row in enumerate(rows) if any(row) and not _is_rule(row)}
    if not filled:
        raise InputError("It is empty.")
    body = [row for row in filled.values() if any(map(_is_value, row))] or list(filled.values())
    body = body[len(body) // 4 :]  # titles hold numbers too
    width = max(_filled_count(row) for row in body)
    valued = _value_columns(body)
    places = Counter((place, cell) for row in filled.values() for place, cell in enumerate(row))
    copies = Counter(filled.values())
    labelled = {place for row in body for place, cell in enumerate(row) if cell and places[place, cell] > 2}
    labelled -= valued

    header, best, first_value = None, 0, None
    for index, row in list(filled.items())[:TITLE_ROWS]:
        own = [cell for place, cell in enumerate(row) if place in valued]
        values, words = sum(map(_is_value, own)), sum(map(_is_word, own))
        recurs = any(
            cell and places[place, cell] > copies[row] for place, cell in enumerate(row) if place in labelled
        )
        if values > words or (recurs and words <= 1 and header is not None and best >= width):
            first_value = index if first_value is None else first_value
            if (recurs or not labelled) and _filled_count(row) > width / 2 and not _precedes_gap(rows, index):
                break
        elif words or not valued:
            fullness = min(_filled_count(row) + (not row[0] and 0 in valued), width)
            if fullness >= best and (fullness > width / 2 or not _is_lone(row)):
                header, best, first_value = index, fullness, None
            if not valued and best >= width:
                break
        if header is not None and best >= width and first_value is not None and index > first_value + 5:
            break
    if header is None:
        return Frame(None, next(iter(filled)) if first_value is None else first_value)
    return Frame(header, header + 1)


def _filled_count(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _is_lone(row: Sequence[str]) -> bool:
    return not any(row[1:])


def _is_rule(row: Sequence[str]) -> bool:
    return all(re.fullmatch(RULE, cell) for cell in row if cell)


def _is_value(cell: str) -> bool:
    # One letter is likelier a name, such as n or y, than a truth value.
    return spellings.is_number(cell) or (len(cell) > 1 and spellings.is_truth(cell))


def _is_word(cell: str) -> bool:
    return not (_is_value(cell) or spellings.is_missing(cell))


def _value_columns(rows: Sequence[Sequence[str]]) -> set[int]:
    lead: Counter[int] = Counter()
    for row in rows[:: len(rows) // 40 + 1]:
        for place, cell in enumerate(row):
            lead[place] += _is_value(cell) - _is_word(cell)
    return {place for place, margin in lead.items() if margin > 0}


def _precedes_gap(rows: Sequence[Sequence[str]], index: int) -> bool:
    """Whether a blank row and then a header follow soon, as they do after a title such as "Rows, 500"."""
    following = rows[index + 1 : index + 6]
    return index < 10 and any(
        not any(above) and _filled_count(row) > 1 and all(_is_word(cell) for cell in row if cell)
        for above, row in pairwise(following)
    )


def tidy(sheet: Sheet) -> Sheet:
    """Drop empty columns and the rows that are no data, noting the lines of those that held something."""
    header = sheet.header or ("",) * len(sheet.columns)
    filled, places = np.zeros(sheet.size, np.int16), []
    for place, column in enumerate(sheet.columns):
        has_text = ~cells.is_blank(column)
        filled += has_text
        if has_text.any() or header[place].strip():
            places.append(place)
    sheet = replace(
        sheet,
        header=sheet.header and tuple(header[place] for place in places),
        columns=tuple(sheet.columns[place] for place in places),
    )
    if not filled.any():
        raise InputError("It has no rows of data.")
    aside = _asides(sheet, filled)
    footer = _footer_start(sheet, filled, aside)
    aside[footer:] = filled[footer:] > 0
    kept = ~aside
    if len(places) > 1:  # in a lone column, a blank row is a missing value
        kept &= filled > 0
    if aside[footer:].any():
        kept[footer:] = False
    if not kept.any():
        raise InputError("It has no rows of data.")
    return sheet if kept.all() else replace(sheet.select(kept), asides=sheet.lines[aside])


def _asides(sheet: Sheet, filled: np.ndarray) -> Flags:
    """Comments, ruled lines, subtotals and repeats of the header, wherever they stand."""
    aside = np.zeros(sheet.size, bool)
    for place, column in enumerate(sheet.columns[:3]):
        is_total = cells.matching(column, TOTAL)
        if np.count_nonzero(is_total) <= min(25, sheet.size / 4):  # more often, it is a label
            aside |= is_total
        if place == 0:
            is_remark = cells.matching(column, f"#(?: .*|#.*)?|{RULE}")
            for row in np.flatnonzero(is_remark)[:1000]:
                texts = _row(sheet, row)
                aside[row] |= filled[row] == 1 or _is_rule(texts) or not any(map(_is_value, texts))
    if sheet.header:
        repeats = np.ones(sheet.size, bool)
        for name, column in zip(sheet.header, sheet.columns, strict=True):
            if repeats.any():
                repeats &= cells.matching(column, cells.exactly(name.strip(cells.SPACES)))
        aside |= repeats
    return aside


def _footer_start(sheet: Sheet, filled: np.ndarray, aside: Flags) -> int:
    """Where the closing run of totals, notes and blank rows begins."""
    start = sheet.size
    first = max(start - SAMPLE_ROWS, 0)
    leading = [Counter(cells.texts_at(column, range(first, start))) for column in sheet.columns[:3]]
    while start > max(sheet.size - FOOTER_ROWS, 1):
        row = _row(sheet, start - 1)
        lone_words = [
            cell for cell, seen in zip(row, leading, strict=False) if seen[cell] == 1 and _is_word(cell)
        ]
        is_summary = any(re.fullmatch(SUMMARY, cell) for cell in lone_words)
        is_note = (
            row[0] in lone_words and not any(map(_is_value, row)) and _reads_as_note(row, filled[start - 2])
        )
        if filled[start - 1] and not (aside[start - 1] or is_summary or is_note):
            break
        start -= 1
    return start


def _reads_as_note(row: Sequence[str], filled_above: int) -> bool:
    return not filled_above or (_is_lone(row) and len(row[0].split()) > 1)


def _row(sheet: Sheet, row: int) -> list[str]:
    return [cells.texts_at(column, [row])[0] for column in sheet.columns]
