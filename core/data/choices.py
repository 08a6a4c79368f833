"""What a user may decide about a table, and the question asked when the table cannot decide it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from ..errors import InputError
from ..experiment import RowKind
from ..formats import listing

ColumnChoice = str | int  # a name, or a position from 1
Layout = Literal["group-column", "file-per-group", "column-per-group", "one-group"]
Per = Literal["row", "unit"]
DecimalMark = Literal["point", "comma"]

NO_COLUMN = "none"
LAYOUTS: dict[Layout, str] = {
    "group-column": "A column names each row's group",
    "file-per-group": "Each file or sheet is a group",
    "column-per-group": "Each column is a group",
    "one-group": "All rows are one group",
}
ALLOWED = {
    "layout": get_args(Layout),
    "per": get_args(Per),
    "rows_are": get_args(RowKind),
    "decimal": get_args(DecimalMark),
}


ROLES = ("metric", "group", "count", "unit", "covariate")
ALL_COLUMNS = (*ROLES, "columns", "layout", "control", "per")
DEPENDENTS = {
    "sheet": ALL_COLUMNS,
    "header": ALL_COLUMNS,
    "layout": ("group", "columns", "control"),
    "group": ("layout", "control"),
    "columns": ("control",),
    "metric": ("decimal", "total_row"),
    "count": ("unit", "per"),
    "unit": ("per", "keep_shared_users"),
}


@dataclass(frozen=True)
class Choices:
    """How to read a table. None leaves a choice to be guessed; a column may also be "none"."""

    metric: ColumnChoice | None = None
    group: ColumnChoice | None = None
    control: str | None = None  # a group's label; with a file per group, also a file's name
    unit: ColumnChoice | None = None
    per: Per | None = None
    count: ColumnChoice | None = None
    covariate: ColumnChoice | None = None
    rows_are: RowKind | None = None
    layout: Layout | None = None
    columns: tuple[ColumnChoice, ...] | None = None  # the groups, when each is a column
    sheet: str | None = None
    header: bool | None = None
    decimal: DecimalMark | None = None  # settles columns whose own cells leave the mark open
    total_row: bool | None = None  # whether a last value that equals the sum of the others is a total
    day_first: bool | None = None
    blanks_as_zero: bool | None = None
    keep_shared_users: bool | None = None

    def __post_init__(self) -> None:
        for field, allowed in ALLOWED.items():
            if getattr(self, field) not in (None, *allowed):
                raise InputError(f"{field} must be one of {listing(allowed)}.")

    def changed(self, **changes: Any) -> Choices:
        """These choices with some changed, and those that depended on them left to be guessed again."""
        stale = {other for field in changes for other in DEPENDENTS.get(field, ())}
        taken = {changes.get(role) for role in ROLES} - {None, NO_COLUMN}
        stale |= {role for role in ROLES if getattr(self, role) in taken}
        return replace(self, **{**dict.fromkeys(stale), **changes})
