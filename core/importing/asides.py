"""The rows below a header that are no data: totals, notes and repeats of the header."""

import re
from collections import Counter
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from ..arrays import Ints
from . import cells
from .grid import Grid
from .header import RULE, Body, Row, filled_count, is_rule, is_value, is_word
from .names import INDEX

LineKind = Literal["title", "header", "total", "note"]

LABEL_COLUMNS = 3  # a total's word stands in one of the first few
CLOSING_ROWS = 20
MOST_TOTALS = 25  # more often than this, a word is a label
TOTAL = (
    r"(?i:(?:\D.{0,39} )?(?:sub-?)?totals?(?: \(.*\)| general| général| geral)?"
    r"|gesamt(?:summe|ergebnis)?|(?:zwischen)?summe|totaal|totale|итого|всего|合計|合计):?"
)
STATISTIC = (
    r"(?i:totals? .*|sum|mean|average|avg|median|min(?:imum)?|max(?:imum)?|count|n|overall|all|variance"
    r"|sd|se|sem|std|st(?:andar)?d?\.? ?(?:dev(?:iation)?|err(?:or)?))\.?:?"
)
ALSO_A_NAME = r"(?i:max|min|se|sd|sem|n)"
COMMENT = rf"#(?: .*|#.*)?|{RULE}"
AMOUNT = r"\D*[0-9]+[.,][0-9]+\D*"  # one amount among words: a slip, not a note
ID_NAME = r"(?i:(?:.*[\W_])?id)|.*[a-z]I[Dd]"


def find_asides(grid: Grid, start: int, header: Row, body: Body) -> dict[int, LineKind]:
    """By row of the grid, from `start` on."""
    found: dict[int, LineKind] = dict.fromkeys(_header_repeats(grid, start, header).tolist(), "header")
    at_the_end: dict[int, bool] = {}  # summaries only below all the data, and whether they could be a name
    for place in range(min(len(grid.columns), LABEL_COLUMNS)):
        rows = grid.find(place, start, lambda text: cells.matches(text, f"{TOTAL}|{STATISTIC}|{COMMENT}"))
        words = cells.trimmed(grid.text(place, rows)).dictionary_encode()
        uses = np.bincount(words.indices)
        is_remark = cells.matches(words.dictionary, RULE if place else COMMENT)
        rows = rows[cells.spread(words, (uses <= MOST_TOTALS) | is_remark)]
        texts = grid.rows(rows)
        twins, repeats = Counter(map(_labels, texts)), Counter(row[place] for row in texts)
        for index, row in zip(rows.tolist(), texts, strict=True):
            if re.fullmatch(COMMENT, row[place]):
                if is_rule(row) or not (place or any(map(is_value, row)) or body.has_group(row, 0)):
                    found[index] = "note"
            elif index not in found and not _is_record(row, place, header, body):
                is_total, has_group = re.fullmatch(TOTAL, row[place]), body.has_group(row, place)
                # Among labels, a total comes once for each group; alone, it comes once for every few rows.
                most = 1 if has_group else max((len(grid.lines) - start) / 4, 1)
                if _is_misplaced(row, place, body) or (is_total and twins[_labels(row)] <= most):
                    found[index] = "total"
                elif place not in body.valued and (body.is_unique(place) or repeats[row[place]] == 1):
                    could_be_name = has_group or body.is_unique(place)
                    at_the_end[index] = could_be_name and bool(re.fullmatch(ALSO_A_NAME, row[place]))
    return found | _closing_run(grid, start, header, body, found, at_the_end)


def _labels(row: Row) -> Row:
    return tuple(cell for cell in row if not is_value(cell))


def _is_record(row: Row, place: int, header: Row, body: Body) -> bool:
    """A row with an id and a group is data, whatever its words."""
    has_id = any(
        cell and other != place and (re.fullmatch(ID_NAME, header[other]) or body.is_unique(other))
        for other, cell in enumerate(row)
    )
    is_full = filled_count(row) >= body.width and (place > 0 or not re.fullmatch(TOTAL, row[place]))
    return has_id and (body.has_group(row, place) or is_full)


def _is_misplaced(row: Row, place: int, body: Body) -> bool:
    """Whether the word stands among numbers, as the label of the figures to its right."""
    is_label = not any(row[:place]) or re.fullmatch(TOTAL, row[place]) is not None
    return place in body.valued and is_label and any(map(is_value, row[place + 1 :]))


def _header_repeats(grid: Grid, start: int, header: Row) -> Ints:
    named = [place for place, name in enumerate(header) if is_word(name) and name != INDEX]
    if not named:
        return np.zeros(0, int)
    quickest = min(named, key=lambda place: grid.columns[place].type == "string")
    rows = grid.find(quickest, start, lambda text: pc.equal(text, header[quickest]))
    for place in named:
        rows = rows[np.asarray(pc.equal(cells.trimmed(grid.text(place, rows)), header[place]))]
    return rows if len(rows) < len(grid.lines) - start else rows[:0]


def _closing_run(
    grid: Grid,
    start: int,
    header: Row,
    body: Body,
    found: dict[int, LineKind],
    summaries: dict[int, bool],
) -> dict[int, LineKind]:
    """The summaries and notes below the last row of data."""
    filled = np.flatnonzero(np.asarray(grid.reach)[start:] > 0)[-CLOSING_ROWS - 1 :] + start
    rows = zip(filled[1:].tolist(), np.diff(filled) > 1, grid.rows(filled[1:]), strict=True)
    run: dict[int, LineKind] = {}
    for index, is_apart, row in reversed(list(rows)):
        leads_alone = is_word(row[0]) and body.columns[0][row[0]] <= 1 and not body.has_group(row, 0)
        if index in found:
            run[index] = found[index]
        elif index in summaries:
            has_company = index - 1 in summaries or any(row in summaries for row in run)
            if summaries[index] and not (is_apart or has_company):  # a last customer may be called Max
                break
            run[index] = "total"
        elif leads_alone and any(map(is_value, row)):
            if header[0] or 2 * body.columns[0].total() > len(body.rows):  # no label in an empty margin
                break
            run[index] = "total"
        elif leads_alone and (is_apart or _is_sentence(row, body)):
            run[index] = "note"
        else:
            break
    return run


def _is_sentence(row: Row, body: Body) -> bool:
    """Several words on their own, where the column does not hold the like, such as names."""
    length, others = len(row[0].split()), body.columns[0]
    is_usual = 2 * sum(len(cell.split()) == length and is_word(cell) for cell in others) > len(others)
    return filled_count(row) == 1 and length > 1 and not is_usual and not re.fullmatch(AMOUNT, row[0])
