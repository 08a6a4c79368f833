"""Which rows belong to which group, and which group is the control."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from ..arrays import Ints
from ..errors import InputError
from ..formats import listing, quoted
from . import cells, limits, names
from .guesses import Roles
from .labels import label_key, read_labels
from .table import Table

LONE_GROUP = "Sample"


@dataclass(frozen=True, eq=False)
class Member:
    """One group before its values are read."""

    name: str
    source: str  # what `Choices.control` calls it; unlike the name, this may be a file's name
    column: str
    rows: Ints


def split(table: Table, roles: Roles, control: str | None) -> list[Member]:
    """The groups, control first."""
    metric = roles.values[0]
    if roles.layout == "one-group":
        members = [Member(LONE_GROUP, LONE_GROUP, metric, np.arange(table.size, dtype=np.int32))]
    elif roles.layout == "column-per-group":
        members = [Member(name, name, name, _down_to_last_value(table, name)) for name in roles.values]
        members.sort(key=lambda member: -names.control_score(member.name))
    elif roles.group is not None:
        members = sorted(
            _by_label(table, roles.group, metric), key=lambda member: names.control_first(member.name)
        )
    else:
        return _by_sheet(table, metric, control)
    return _control_first(members, control)


def _down_to_last_value(table: Table, name: str) -> Ints:
    """The blanks below a shorter column are no missing values."""
    filled = np.flatnonzero(~np.concatenate([cells.is_blank(part) for part in table.parts(name)]))
    return np.arange(filled[-1] + 1 if len(filled) else 0, dtype=np.int32)


def _by_label(table: Table, group: str, metric: str) -> list[Member]:
    labels = read_labels(table, group, limits.GROUPS)
    if labels is None:
        raise InputError(
            f"The column {quoted(group)} has more than {limits.GROUPS} different labels, which is the limit "
            "on groups. Choose another group column, or keep fewer groups."
        )
    if not labels.names:
        raise InputError(f"The group column {quoted(group)} is empty.")
    codes = labels.codes
    labelled = np.flatnonzero(codes >= 0)
    # Merged cells and pivot tables write each label once, at the top of its rows.
    if len(labelled) == len(labels.names) and labelled[0] == 0 and len(codes) >= 2 * len(labelled):
        codes = np.repeat(codes[labelled], np.diff(labelled, append=len(codes)))
    return [
        Member(name, name, metric, np.flatnonzero(codes == code).astype(np.int32))
        for code, name in enumerate(labels.names)
    ]


def _by_sheet(table: Table, metric: str, control: str | None) -> list[Member]:
    """Sheets lend their names. Files do not, as names go into links: they become Control, Test, Test 2..."""
    is_workbook = len(table.files) == 1 and all(sheet.name for sheet in table.sheets)
    members = []
    for index, sheet in enumerate(table.sheets):
        if metric not in sheet.names:
            raise InputError(f"{sheet.title} has no column {quoted(metric)}. It has {listing(sheet.names)}.")
        name = sheet.name if is_workbook and sheet.name else _role_name(index)
        source = name if is_workbook else sheet.title
        members.append(
            Member(name, source, metric, np.arange(*table.starts[index : index + 2], dtype=np.int32))
        )
    if is_workbook:
        return _control_first(sorted(members, key=lambda member: -names.control_score(member.name)), control)
    return [
        Member(_role_name(index), member.source, metric, member.rows)
        for index, member in enumerate(_control_first(members, control))
    ]


def _role_name(index: int) -> str:
    return ("Control", "Test")[index] if index < 2 else f"Test {index}"


def _control_first(members: list[Member], control: str | None) -> list[Member]:
    if control is None:
        return members
    for spell in (lambda own: own.source, lambda own: PurePosixPath(own.source).stem, lambda own: own.name):
        for member in members:
            if label_key(spell(member)) == label_key(str(control)):
                return [member, *(other for other in members if other is not member)]
    known = listing((member.source for member in members), limits.GROUPS)
    raise InputError(f"There is no group {quoted(str(control))} to be the control. The groups are {known}.")
