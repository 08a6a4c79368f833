"""Finds the header among the first rows, below any titles, and the names that it gives."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from . import names, spellings

Row = tuple[str, ...]

TITLE_ROWS = 60
HEADER_ROWS = 3
UNIT = r"%|ms|s|sec|min|[(\[][^0-9]{1,12}[)\]]"
RULE = r"[-=+:_]{3,}|```[a-z]*"  # the lines that database clients and Markdown draw
FIGURE = r"(?<![\w.])[0-9]{1,3}\b|[0-9][.,][0-9]"


def is_value(cell: str) -> bool:
    # One letter is likelier a name, such as n or y, than a truth value.
    return bool(cell) and (spellings.is_number(cell) or (len(cell) > 1 and spellings.is_truth(cell)))


def is_word(cell: str) -> bool:
    return bool(cell) and not (is_value(cell) or spellings.is_missing(cell))


def is_rule(row: Row) -> bool:
    return all(re.fullmatch(RULE, cell) for cell in row if cell)


def filled_count(row: Row) -> int:
    return len(row) - row.count("")


class Body:
    """What the rows of data look like, judged from the top of a grid."""

    def __init__(self, rows: Sequence[Row]) -> None:
        valued_rows = [row for row in rows if any(map(is_value, row))] or rows
        self.rows = valued_rows[len(valued_rows) // 4 :]  # titles hold numbers too
        self.width = max(map(filled_count, self.rows))
        self.columns = [Counter(filter(None, column)) for column in zip(*self.rows, strict=True)]
        some = zip(*self.rows[:: len(self.rows) // 40 + 1], strict=True)
        self.valued = {
            p for p, column in enumerate(some) if sum(map(is_value, column)) > sum(map(is_word, column))
        }
        # The rows of a deep header may repeat a name, which makes it no label.
        labelled = [row for at, row in enumerate(rows) if at >= HEADER_ROWS or any(map(is_value, row))]
        self._copies = Counter(labelled)
        self._uses = Counter(label for row in labelled for label in self._labels(row))
        self.has_labels = max(self._uses.values(), default=0) > 2

    def _labels(self, row: Row) -> list[tuple[int, str]]:
        return [
            (place, names.key(cell)) for place, cell in enumerate(row) if cell and place not in self.valued
        ]

    def shares_a_label(self, row: Row) -> bool:
        return any(self._uses[label] > self._copies[row] for label in self._labels(row))

    def has_group(self, row: Row, but: int) -> bool:
        """Whether a cell besides the one at `but` holds one of a few values that its column repeats."""
        return any(
            place != but and seen[cell] > 1 and len(seen) <= min(seen.total() / 2, 20)
            for place, (cell, seen) in enumerate(zip(row, self.columns, strict=True))
        )

    def is_unique(self, place: int) -> bool:
        """Whether the column holds text that seldom repeats, such as names."""
        seen = self.columns[place]
        return place not in self.valued and len(seen) > max(len(self.rows) / 2, 4)

    def fullness(self, row: Row) -> int:
        unnamed_row_numbers = not row[0] and 0 in self.valued
        return min(filled_count(row) + unnamed_row_numbers, self.width)

    def could_be_data(self, row: Row, has_header: bool) -> bool:
        """Whether it has values where they belong or, in their place, a slip such as "about 12.5"."""
        own = [row[place] for place in self.valued]
        values, words = sum(map(is_value, own)), sum(map(is_word, own))
        has_figure = any(re.search(FIGURE, cell) for cell in own)
        if self.shares_a_label(row):
            return values > words or (words <= 1 and (has_header or has_figure))
        return values > words or (has_header and (values > 0 or (has_figure and not self.has_labels)))

    def is_plainly_data(self, row: Row) -> bool:
        return (self.shares_a_label(row) or not self.has_labels) and filled_count(row) > self.width / 2

    def could_be_header(self, row: Row) -> bool:
        own = [row[place] for place in self.valued] or row
        is_title = not any(row[1:]) and self.fullness(row) <= self.width / 2
        return any(map(is_word, own)) and not is_title


def find_header(rows: Sequence[Row], body: Body) -> range:
    """The header's rows; without one, an empty range where the data starts.

    It is around the last full row of words above the first row that is plainly data.
    """
    filled = [(index, row) for index, row in enumerate(rows) if not is_rule(row)]
    header, fullness, first_data = None, 0, None
    for index, row in filled[:TITLE_ROWS]:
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
        start = filled[0][0] if first_data is None else first_data
        return range(start, start)
    return _levels(rows, header, body)


def _precedes_gap(rows: Sequence[Row], index: int) -> bool:
    """Whether a blank row and then a header follow soon, as they do after a title such as "Rows, 500"."""
    return index < 10 and any(
        not any(above) and filled_count(row) > 1 and all(is_word(cell) for cell in row if cell)
        for above, row in pairwise(rows[index + 1 : index + 6])
    )


def _is_units(row: Row) -> bool:
    """Whether the row holds only units, such as "$" or "(ms)"."""
    written = [cell for cell in row if not spellings.is_missing(cell)]
    if not written or any(map(is_value, written)):
        return False
    return all(re.fullmatch(f"{UNIT}|{spellings.currency()}", cell) for cell in written)


def _levels(rows: Sequence[Row], header: int, body: Body) -> range:
    """A header may be three rows deep: headings above the names, or descriptions and units below them."""

    def is_level(row: Row) -> bool:
        has_words = all(re.search(r"[^\W\d_]", cell) and not is_value(cell) for cell in row if cell)
        return has_words and any(row[1:]) and not (row[0].startswith("#") or body.shares_a_label(row))

    top, end = header, header + 1
    while top > max(header + 1 - HEADER_ROWS, 0) and is_level(rows[top - 1]):
        top -= 1
    # Two cells are likelier a title, such as "Report, Checkout test", unless the row below echoes them.
    echoes = any(
        upper and upper.casefold() in lower.casefold()
        for upper, lower in zip(rows[top], rows[header], strict=True)
    )
    order = range(top, end) if body.width > 2 or echoes else [header]
    complete = [at for at in order if body.fullness(rows[at]) == body.width and not _has_repeats(rows[at])]
    for row in rows[end : header + HEADER_ROWS]:
        names_the_rest = not complete and any(row) and (is_level(row) or not any(row[1:]))
        if not (_is_units(row) or (names_the_rest and _adds_names(row, rows[end - 1], body))):
            break
        end += 1
    return range(complete[0] if complete else top, end)


def _adds_names(row: Row, above: Row, body: Body) -> bool:
    fills_gaps = not any(cell and upper for cell, upper in zip(row, above, strict=True))
    return not any(map(is_value, row)) and (fills_gaps or body.could_be_header(row))


def _has_repeats(row: Row) -> bool:
    return len(set(filter(None, row))) < filled_count(row)


def header_names(rows: Sequence[Row], body: Body) -> Row:
    """The first row, where it tells the columns apart; else each column's headings joined, top down."""
    rows = [rows[0], *(row for row in rows[1:] if not _is_units(row))]
    if len(rows) == 1 or (body.fullness(rows[0]) == body.width and not _has_repeats(rows[0])):
        return rows[0]
    spanning = list(rows[0])
    for place, name in enumerate(rows[1]):
        if place and not spanning[place] and name and rows[1].count(name) > 1:
            spanning[place] = spanning[place - 1]
    columns = zip(spanning, *rows[1:], strict=True)
    return tuple(" ".join(dict.fromkeys(filter(None, headings))) for headings in columns)
