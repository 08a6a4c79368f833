"""Tells a table from what surrounds it: titles above, totals and notes below, blank rows between."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..arrays import Flags, Ints
from ..errors import InputError
from . import cells, names, spellings
from .sheet import Sheet

Row = tuple[str, ...]

SAMPLE_ROWS = 300
TITLE_ROWS = 60
FOOTER_ROWS = 20
TOTAL = (
    r"(?i:(?:.{1,40} )?(?:sub-?)?totals?(?: \(.*\)| general| général| geral)?"
    r"|gesamt(?:summe|ergebnis)?|(?:zwischen)?summe|totaal|totale|итого|всего|合計|合计):?"
)
SUMMARY = rf"{TOTAL}|(?i:totals? .*|sum|mean|average|avg|median|min|max|count|std|stdev|overall|all):?"
AMOUNT = r"^\D*[0-9]+[.,][0-9]+\D*$"  # one amount among words: a slip, not a note
UNIT = r"%|ms|s|sec|min|[(\[][^0-9]{1,12}[)\]]"
RULE = r"[-=+:_]{3,}|```[a-z]*"  # the lines that database clients and Markdown draw


@dataclass(frozen=True)
class Frame:
    header: int | None  # the row with the names
    start: int  # the first row below the titles and the header


class _Body:
    """What the rows of data look like, judged from the top of a sheet."""

    def __init__(self, rows: Sequence[Row]) -> None:
        body = [row for row in rows if any(map(_is_value, row))] or rows
        body = body[len(body) // 4 :]  # titles hold numbers too
        self.width = max(map(_filled_count, body))
        self.valued = _value_columns(body)
        self.copies = Counter(rows)
        self.uses = Counter(
            (place, names.key(cell))
            for row in rows
            for place, cell in enumerate(row)
            if self._is_label(place, cell)
        )
        self.has_labels = max(self.uses.values(), default=0) > 2

    def _is_label(self, place: int, cell: str) -> bool:
        return bool(cell) and place not in self.valued

    def shares_a_label(self, row: Row) -> bool:
        return any(self.uses[place, names.key(cell)] > self.copies[row] for place, cell in enumerate(row))

    def fullness(self, row: Row) -> int:
        unnamed_row_numbers = not row[0] and 0 in self.valued
        return min(_filled_count(row) + unnamed_row_numbers, self.width)

    def could_be_data(self, row: Row, has_header: bool) -> bool:
        """Whether it has values where they belong or, in their place, a slip such as "about 12.5"."""
        own = [cell for place, cell in enumerate(row) if place in self.valued]
        values, words = sum(map(_is_value, own)), sum(map(_is_word, own))
        has_figure = any(re.search(r"(?<![\w.])[0-9]{1,3}\b|[0-9][.,][0-9]", cell) for cell in own)
        if self.shares_a_label(row):
            return values > words or (words <= 1 and (has_header or has_figure))
        return values > words or (has_header and (values > 0 or (has_figure and not self.has_labels)))

    def is_plainly_data(self, row: Row) -> bool:
        return (self.shares_a_label(row) or not self.has_labels) and _filled_count(row) > self.width / 2

    def could_be_header(self, row: Row) -> bool:
        own = [cell for place, cell in enumerate(row) if place in self.valued or not self.valued]
        is_title = _is_lone(row) and self.fullness(row) <= self.width / 2
        return any(map(_is_word, own)) and not is_title


def find_frame(sample: Sequence[Sequence[str]]) -> Frame:
    """The header is the last full row of words above the first row that is plainly data."""
    rows = [tuple(cell.strip(cells.SPACES) for cell in row) for row in sample]
    filled = {index: row for index, row in enumerate(rows) if any(row) and not _is_rule(row)}
    if not filled:
        raise InputError("It is empty.")
    body = _Body(list(filled.values()))
    header, fullness, first_data = None, 0, None
    for index, row in list(filled.items())[:TITLE_ROWS]:
        has_header = fullness == body.width
        follows_header = has_header and all(map(any, rows[header:index]))
        if body.could_be_data(row, follows_header or (has_header and body.shares_a_label(row))):
            first_data = index if first_data is None else first_data
            may_be_title = not body.has_labels and _precedes_gap(rows, index)
            if index > first_data + 5 or (body.is_plainly_data(row) and not may_be_title):
                break
        elif body.could_be_header(row) and body.fullness(row) >= fullness:
            if follows_header and _is_units(row):
                continue
            header, fullness, first_data = index, body.fullness(row), None
            if not body.valued and fullness == body.width:
                break
    if header is None:
        return Frame(None, next(iter(filled)) if first_data is None else first_data)
    return Frame(header, header + 1)


def _is_units(row: Sequence[str]) -> bool:
    """Whether the row holds only units, such as "$" or "(ms)", as some exports have below the header."""
    written = [cell for cell in row if not spellings.is_missing(cell)]
    if not written or any(map(_is_value, written)):
        return False
    return all(re.fullmatch(f"{UNIT}|{spellings.currency()}", cell) for cell in written)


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


def _asides(sheet: Sheet, filled: Ints) -> Flags:
    """Comments, ruled lines, subtotals, repeats of the header, and a row of units below it."""
    aside = np.zeros(sheet.size, bool)
    for place, column in enumerate(sheet.columns[:3]):
        is_total = cells.matching_words(column, TOTAL)
        if np.count_nonzero(is_total) <= min(25, sheet.size / 4):  # more often, it is a label
            aside |= is_total
        if place == 0:
            is_remark = cells.matching_words(column, f"#(?: .*|#.*)?|{RULE}")
            for row in np.flatnonzero(is_remark)[:1000]:
                texts = _row(sheet, row)
                aside[row] |= filled[row] == 1 or _is_rule(texts) or not any(map(_is_value, texts))
    if sheet.header:
        repeats = np.ones(sheet.size, bool)
        for name, column in zip(sheet.header, sheet.columns, strict=True):
            if _is_word(name.strip()) and repeats.any():
                repeats &= cells.matching_words(column, cells.exactly(name.strip(cells.SPACES)))
        if not repeats.all():
            aside |= repeats
        aside[0] |= _is_units(_row(sheet, 0))
    return aside


def _footer_start(sheet: Sheet, filled: Ints, aside: Flags) -> int:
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
    return not filled_above or (_is_lone(row) and len(row[0].split()) > 1 and not re.search(AMOUNT, row[0]))


def _row(sheet: Sheet, row: int) -> list[str]:
    return [cells.texts_at(column, [row])[0] for column in sheet.columns]
