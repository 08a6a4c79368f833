"""Which sheets make up the table, and which of their columns are the same column."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..errors import InputError, Question
from ..formats import listing, quoted
from . import cells, limits, names, spellings
from .table import Sheet, Table


def arrange(table: Table, sheet: str | None, header: bool | None) -> Table:
    by_file = [[each for each in table.as_read if each.file == file] for file in table.files]
    chosen = [each.with_header(header) for book in by_file for each in _data_sheets(book, sheet)]
    limits.check_groups(len(chosen), "files or sheets")
    arranged = stack(chosen, table.as_read)
    return table if arranged.sheets == table.sheets else arranged


def stack(sheets: Sequence[Sheet], as_read: Sequence[Sheet]) -> Table:
    leader = next((sheet for sheet in sheets if sheet.header), sheets[0])
    return Table(tuple(_align(sheet, leader) for sheet in sheets), tuple(as_read))


def _data_sheets(book: list[Sheet], wanted: str | None) -> list[Sheet]:
    """The sheet asked for, or else the sheets with numbers, provided that they have the same columns."""
    titles = [sheet.name for sheet in book if sheet.name is not None]
    if wanted is not None and titles:
        found = [sheet for sheet in book if names.key(sheet.name or "") == names.key(wanted)]
        if not found:
            raise InputError(f"There is no sheet {quoted(wanted)}. The sheets are {listing(titles)}.")
        return found
    if len(book) > 1:
        book = [sheet for sheet in book if _has_numbers(sheet)] or book[:1]
    if len({frozenset(sheet.names) for sheet in stack(book, book).sheets}) > 1:
        arms = [
            sheet for sheet in book if names.mentions(sheet.name or "", names.CONTROL | names.TEST | {"a"})
        ]
        if len(arms) > 1 and any(names.control_score(sheet.name or "") for sheet in arms):
            return arms
        raise Question("The sheets have different columns. Which one holds the data?", "sheet", titles)
    return book


def _has_numbers(sheet: Sheet) -> bool:
    first_rows = range(min(sheet.size, 200))
    texts = (cell for column in sheet.columns for cell in cells.texts_at(column, first_rows))
    return any(spellings.is_number(cell) or spellings.is_truth(cell) for cell in texts)


def _align(sheet: Sheet, leader: Sheet) -> Sheet:
    """Match columns by name. Position serves without a header, or for names such as "control" and "test"."""
    known = {names.key(name): name for name in leader.names}
    matched = [known.get(names.key(name), name) for name in sheet.names]
    if len(matched) == len(leader.names):
        unlike = [(own, led) for own, led in zip(matched, leader.names, strict=True) if own != led]
        if sheet.header is None or all(_stem(own) == _stem(led) for own, led in unlike) or len(matched) == 1:
            matched = list(leader.names)
    return sheet if tuple(matched) == sheet.names else replace(sheet, renamed=tuple(matched))


def _stem(name: str) -> list[str]:
    return [word for word in names.words(name) if word not in names.CONTROL | names.TEST | {"a"}]
