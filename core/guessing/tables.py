"""Which files and sheets hold the data, and what each of them is."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import numpy as np
import pyarrow.compute as pc

from ..errors import InputError, Question
from ..formats import listing, quoted
from ..importing import Source, Table
from ..importing.names import key, unique
from ..metrics import is_given
from ..spec import MOST_GROUPS, Design, Joined
from . import groups, words
from .columns import EVENTS_PREFIX, Column, Columns, find, look_up
from .stack import Part, Stack, one_id_type

SAMPLED_IDS = 1000


@dataclass(frozen=True, eq=False)
class Tables:
    read: tuple[Table, ...]  # used or not
    main: Columns  # the rows that have a group
    events: Columns | None = None
    visitors: Columns | None = None
    value: str | None = None  # the one column that each group's own column has become

    @property
    def columns(self) -> list[Column]:
        return [*self.main.values(), *(self.events or {}).values()]

    @property
    def joined(self) -> Joined:
        return "events" if self.events else "visitors" if self.visitors else "none"

    def find(self, choice: str | int) -> Column:
        if isinstance(choice, str) and choice in self.main:
            return self.main[choice]
        return find(self.columns, choice)

    def is_event(self, column: Column) -> bool:
        return column.stack is not self.main.stack


def check_one_second_table(design: Design, events: object, visitors: object) -> None:
    if events and (visitors or design.visitors):
        raise InputError("Give the assigned users with their events, or buyers with visitors, but only one.")


def needs_second_table(joined: str) -> InputError:
    return InputError(f"This analysis also needs a table of {joined}. Give both files, or use --{joined}.")


def columns_of(tables: Sequence[Table]) -> Columns:
    return _stacked(_data_sheets(tables, None))


def arrange(source: Source, design: Design, events: Source | None, visitors: Source | None) -> Tables:
    check_one_second_table(design, events, visitors)
    own = source.tables(design.reading)
    joined = design.joined
    if second := events or visitors:
        others = second.tables(design.reading)
        read, joined = own + others, "events" if events else "visitors"
        first, other = _stacked(_data_sheets(own, design.sheet)), columns_of(others)
    elif joined != "none" and design.sheet is None and not design.visitors and (pair := _pair(own, design)):
        read, (first, other, joined) = own, pair
    elif joined == "events" or (joined == "visitors" and not design.visitors):
        raise needs_second_table(joined)
    else:
        if design.sheet is not None and not any(table.sheet for table in own):
            raise InputError(f"There is no sheet {quoted(design.sheet)}: the data is not a workbook.")
        return Tables(own, _stacked(_data_sheets(own, design.sheet)))
    if joined == "visitors":
        return Tables(read, first, visitors=other)
    return Tables(read, first, events=_set_apart(other, first))


def with_own_columns(tables: Tables, chosen: Sequence[str]) -> Tables:
    """Each group's column, or each file's, as one column of values."""
    stack = tables.main.stack
    others = [name for name in stack.names if name not in chosen]
    value = unique([*others, "value"])[-1]

    def part(old: Part, name: str) -> Part:
        if name not in old.columns:
            raise InputError(
                f"{old.table.title} has no column {quoted(name)}. It has {listing(old.columns)}."
            )
        kept = {own: old.columns[own] for own in others if own in old.columns}
        return replace(old, columns=kept | {value: old.columns[name]})

    if len(stack.parts) > 1:
        parts = [part(*own) for own in zip(stack.parts, chosen, strict=True)]
    else:
        users = [height(stack, name) for name in others if words.is_user(name)]  # whose blanks are their own
        sizes = [max([height(stack, name), *users]) for name in chosen]
        parts = [
            replace(part(stack.parts[0], name), size=size, group=name)
            for name, size in zip(chosen, sizes, strict=True)
        ]
    return replace(tables, main=Columns(Stack(parts)), value=value)


def height(stack: Stack, name: str) -> int:
    """Down to the last value: the blanks below a shorter column are no missing values."""
    filled = np.flatnonzero(~stack.is_blank(name))
    return int(filled[-1]) + 1 if len(filled) else 0


def _stacked(tables: Sequence[Table]) -> Columns:
    leader = next((table for table in tables if table.has_header), tables[0])
    parts = [Part(own, dict(zip(_aligned(own, leader), own.names, strict=True)), own.size) for own in tables]
    return Columns(Stack(parts))


def _aligned(table: Table, leader: Table) -> list[str]:
    """Match columns by name. Position serves without a header, or for names such as "control" and "test"."""

    def stem(name: str) -> list[str]:
        return [word for word in words.words(name) if word not in words.CONTROL | words.TEST | {"a"}]

    known = {key(name): name for name in leader.names}
    matched = [known.get(key(name), name) for name in table.names]
    if len(matched) == len(leader.names):
        are_alike = all(stem(own) == stem(led) for own, led in zip(matched, leader.names, strict=True))
        if not table.has_header or are_alike or len(matched) == 1:
            return list(leader.names)
    return matched


def apart(names: Iterable[str], users: Columns) -> list[str]:
    """The events' columns, under names that the users' table does not have."""
    taken = set(map(key, users))
    return [EVENTS_PREFIX + name if key(name) in taken else name for name in names]


def _set_apart(events: Columns, users: Columns) -> Columns:
    def renamed(part: Part) -> Part:
        return replace(
            part, columns=dict(zip(apart(part.columns, users), part.columns.values(), strict=True))
        )

    return Columns(Stack([renamed(part) for part in events.stack.parts]))


def _data_sheets(tables: Sequence[Table], wanted: str | None) -> list[Table]:
    books: list[list[Table]] = []
    for table in tables:
        if not (books and table.sheet is not None and books[-1][-1].file == table.file):
            books.append([])
        books[-1].append(table)
    found = [table for book in books for table in _sheets_of(book, wanted)]
    if len({table.upload for table in found}) == 1:  # an archive's files have no order of their own
        found.sort(key=lambda table: -words.control_score(PurePosixPath(table.file).stem))
    return found


def _sheets_of(book: list[Table], wanted: str | None) -> list[Table]:
    """The sheet asked for, or else the sheets with numbers, provided that they have the same columns."""
    titles = [table.sheet for table in book if table.sheet is not None]
    if wanted is not None and titles:
        if found := [table for table in book if key(table.sheet or "") == key(wanted)]:
            return found
        raise InputError(f"There is no sheet {quoted(wanted)}. The sheets are {listing(titles)}.")
    if len(book) > 1:
        book = [own for own in book if any(col.is_number for col in _stacked([own]).values())] or book[:1]
    if len({frozenset(part.columns) for part in _stacked(book).stack.parts}) == 1:
        return book
    arms = [own for own in book if words.mentions(own.sheet or "", words.CONTROL | words.TEST | {"a"})]
    if 1 < len(arms) <= MOST_GROUPS and any(words.control_score(own.sheet or "") for own in arms):
        return arms
    raise Question("The sheets have different columns. Which one holds the data?", "sheet", titles)


def _pair(tables: Sequence[Table], design: Design) -> tuple[Columns, Columns, Joined] | None:
    """Tables of two kinds, of which one completes the other, in either order."""
    kinds: dict[frozenset[str], list[Table]] = {}
    for table in tables:
        kinds.setdefault(frozenset(map(key, table.names)), []).append(table)
    if len(kinds) != 2 or (design.joined is None and design.layout not in (None, "group-column")):
        return None
    both = sorted(map(_stacked, kinds.values()), key=lambda own: not _has_groups(own, design))
    for first, other in (both, both[::-1]):
        is_grouped = _has_groups(first, design) and _has_groups(other, design)
        if design.joined != "events" and is_grouped and headcount(other) and not headcount(first):
            return first, other, "visitors"
    if design.joined == "visitors":
        return None
    first, other = both
    keys = user_columns(first, other, design)
    if keys and _has_groups(first, design) == _has_groups(other, design):
        covered = _share_found(keys[1], keys[0]), _share_found(*keys)
        if covered[1] > covered[0] or (covered[1] == covered[0] and not other.measures()):
            first, other = other, first
        if design.joined is None and (max(covered) < 0.5 or not words.is_user(keys[0].title)):
            return None
    if design.joined == "events" or (keys and _has_groups(first, design)):
        return first, other, "events"
    if keys and any(len(own.seen_labels) > 1 and not own.is_number for own in first.without(*other)):
        raise Question(
            f"The two tables have different columns, and the same users in {quoted(keys[0].name)}. "
            "What are they?",
            "joined",
            {"events": "Who was assigned, and what they did", "none": "A control and a test"},
        )
    return None


def _has_groups(columns: Columns, design: Design) -> bool:
    if is_given(design.group) and isinstance(design.group, str) and not design.group.isdecimal():
        return look_up(columns.values(), design.group) is not None
    return any(groups.evidence(own) and len(own.seen_labels) > 1 for own in columns.values())


def headcount(columns: Columns) -> Column | None:
    """The column of visitors, in a table of totals."""
    if any(words.is_user(name) for name in columns) or columns.order_id:
        return None
    found = [own for own in columns.values() if own.is_whole and words.is_count(own.title)]
    return min(found, key=lambda own: not words.mentions(own.title, words.PEOPLE), default=None)


def user_columns(users: Columns, events: Columns, design: Design) -> tuple[Column, Column] | None:
    """The column of each table that they are joined by, where names or values make that plain."""

    def candidates(columns: Columns, choice: str | None) -> list[Column]:
        if is_given(choice) and (chosen := look_up(columns.values(), choice or "")):
            return [chosen]
        found = [own for own in columns.values() if words.is_id(own.title) or not own.seen_labels]
        return [own for own in found if not (own.is_measure or own.is_date or groups.evidence(own))]

    pairs = [(a, b) for a in candidates(users, design.unit) for b in candidates(events, design.events_unit)]
    if is_given(design.unit) and (is_given(design.events_unit) or not pairs):
        twin = look_up(events.values(), design.events_unit or str(design.unit))
        own = look_up(users.values(), design.unit or "")
        return (own, twin) if own and twin else None
    alike = [(a, b) for a, b in pairs if words.words(a.title) == words.words(b.title)]
    named = [(a, b) for a, b in pairs if words.is_user(b.title)]
    for found in (
        [pair for pair in alike if pair in named],
        [(a, b) for a, b in named if words.is_user(a.title) or words.words(a.title) == ("id",)],
        alike,
    ):
        if len(found) == 1:
            return found[0]
    if users.stack.is_remote:
        return None
    found = [
        (a, b) for a, b in pairs if not words.identifies(b.title, words.ORDER) and _share_found(b, a) > 0.5
    ]
    return found[0] if len(found) == 1 else None


def _share_found(column: Column, among: Column) -> float:
    """The share of a sample of the column's ids that the other column has too."""
    ids, known = one_id_type([own.stack.ids(own.name) for own in (column, among)])
    drawn = np.random.default_rng(0).choice(len(ids), min(len(ids), SAMPLED_IDS), replace=False)
    sample = ids.take(drawn).drop_null().unique()
    return len(known.filter(pc.is_in(known, sample)).unique()) / max(len(sample), 1)
