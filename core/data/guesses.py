"""Which column plays which part. Where several fit equally, the user is asked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError, Question
from ..formats import listing, quoted
from . import cells, limits, names
from .choices import LAYOUTS, NO_COLUMN, ROLES, Choices, ColumnChoice, Layout
from .profiles import Profile, Profiles, measures
from .table import Table
from .users import fingerprints, has_repeats

NAMED = 2  # the group score from which a column is taken for the groups whatever it holds


@dataclass(frozen=True)
class Roles:
    layout: Layout
    values: tuple[str, ...]  # the metric; or each group's column, when each is one
    group: str | None = None
    count: str | None = None
    unit: str | None = None
    covariate: str | None = None


def assign_roles(table: Table, profiles: Profiles, choices: Choices) -> Roles:
    def find(choice: ColumnChoice | None) -> str | None:
        is_none = choice is None or (names.key(str(choice)) == NO_COLUMN and choice not in table.names)
        return None if choice is None or is_none else table.find(choice)

    given = [find(getattr(choices, role)) for role in ROLES]
    metric, group, count, unit, covariate = given
    for name in filter(None, given):
        if given.count(name) > 1:
            both = " and the ".join(role for role, own in zip(ROLES, given, strict=True) if own == name)
            raise InputError(f"The column {quoted(name)} cannot be both the {both}.")

    free = [column for column in profiles.values() if column.name not in given]
    layout = choices.layout or _guess_layout(table, profiles, choices, given)
    if layout == "column-per-group":
        columns = [table.find(column) for column in choices.columns or ()] or _group_columns(profiles, given)
        limits.check_groups(len(columns), "columns of numbers")
        return Roles(layout, tuple(dict.fromkeys(columns)), count=count)
    group = (group or _guess_group(free, profiles, metric)) if layout == "group-column" else None
    if choices.count is None and unit is None:
        count = _guess_count(table, profiles, metric, group)
    if choices.unit is None and count is None:
        unit = _guess_unit([column for column in free if column.name != group])
    if count and unit:
        raise InputError(
            "A frequency table has no users to resample: choose a count column or a user column."
        )
    metric = metric or _guess_metric(profiles, group, count, unit, covariate)
    return Roles(layout, (metric,), group, count, unit, covariate)


def _best(columns: Sequence[Profile], score: Callable[[Profile], float]) -> list[str]:
    scores = [score(column) for column in columns]
    return [column.name for column, own in zip(columns, scores, strict=True) if own == max(scores)]


def _guess_layout(table: Table, profiles: Profiles, choices: Choices, given: list[str | None]) -> Layout:
    metric, group = given[:2]
    if group:
        return "group-column"
    if choices.columns:
        return "column-per-group"
    free = [column for column in profiles.values() if column.name not in given and choices.group is None]
    candidates = _group_candidates(free, profiles, metric)
    best = max(map(_group_score, candidates), default=0)

    def ask(question: str, *layouts: Layout) -> Question:
        return Question(question, "layout", {layout: LAYOUTS[layout] for layout in layouts})

    if len(table.sheets) > 1:
        for column in candidates:
            codes = column.labels.codes[: table.starts[1]] if column.labels else np.zeros(0)
            if _group_score(column) > NAMED and len(np.unique(codes[codes >= 0])) > 1:
                mixed = (
                    f"There are several files or sheets, but {quoted(column.name)} also names groups in one."
                )
                raise ask(f"{mixed} Where are the groups?", "group-column", "file-per-group")
        return "file-per-group"
    numbers = measures(profiles, *given)
    has_named_text = any(_group_score(column) > NAMED and not column.is_number for column in candidates)
    if not metric and not has_named_text and _arm_columns(numbers):
        return "column-per-group"
    if best > 0:
        return "group-column"
    if not metric and len(numbers) > 1 and _have_unequal_lengths(table, numbers):
        return "column-per-group"
    layouts: list[Layout] = ["group-column"] if candidates else []
    if not metric and len(numbers) > 1 and not _counts(numbers):
        layouts.append("column-per-group")
    if layouts:
        raise ask("No column is plainly the group. How are the groups laid out?", *layouts, "one-group")
    return "one-group"


def _arm_columns(numbers: Sequence[Profile]) -> list[str]:
    """Columns named as a control and its tests: "control" and "test", "A" and "B"."""
    controls = [
        column.name for column in numbers if names.mentions(column.name, names.CONTROL | names.MAYBE_CONTROL)
    ]
    tests = [column.name for column in numbers if names.mentions(column.name, names.TEST)]
    arms = [column.name for column in numbers if column.name in controls + tests]
    if len(numbers) > 1 and any(names.key(name) in names.CONTROL - names.EARLIER for name in controls):
        return arms if len(arms) > 1 else [column.name for column in numbers]
    stems = {frozenset(names.words(name)) - names.CONTROL - names.MAYBE_CONTROL - names.TEST for name in arms}
    return arms if controls and tests and len(arms) > 1 and len(stems) == 1 else []


def _group_columns(profiles: Profiles, given: list[str | None]) -> list[str]:
    numbers = measures(profiles, *given[1:])
    if not numbers:
        raise _no_numbers(profiles)
    return _arm_columns(numbers) or [column.name for column in numbers]


def _have_unequal_lengths(table: Table, numbers: Sequence[Profile]) -> bool:
    """Whether the columns are filled from the top without a gap, and end apart."""
    filled = [~cells.is_blank(table.parts(column.name)[0]) for column in numbers]
    lengths = [np.count_nonzero(own) for own in filled]
    is_solid = all(own[:length].all() for own, length in zip(filled, lengths, strict=True))
    return bool(is_solid and max(lengths) - min(lengths) > 1)


def _group_score(column: Profile) -> float:
    labels = column.labels.names if column.labels else ()
    found = set(names.words(column.name))
    filler = names.MAYBE_GROUP | names.ID | {"name", "is", "user", "a", "b", "type"}
    if found & names.GROUP:
        score = 3.0 if found <= names.GROUP | filler else 1.5  # "test_group", but also "age_group"
    else:
        score = (
            (1.0 if found <= filler else 0.5 * (not column.is_number)) if found & names.MAYBE_GROUP else 0.0
        )
    if not column.is_number:
        hints = [names.control_score(label) for label in labels]
        has_test = any(names.mentions(label, names.TEST) for label in labels)
        score += 0.5 + (4 if 2 in hints else 2 if 1 in hints and has_test else 0.25 if 1 in hints else 0)

    return score


def _group_candidates(free: Sequence[Profile], profiles: Profiles, metric: str | None) -> list[Profile]:
    found = []
    for column in free:
        if not column.sample or column.is_date or not (metric or measures(profiles, column.name)):
            continue
        is_named = _group_score(column) > NAMED
        size = len(column.labels.names) if column.labels else None
        if size is None:
            is_candidate = is_named and not column.is_number  # to be refused, not passed over
        elif is_named and (size < max(column.sample.total(), 4) or names.mentions(column.name, names.GROUP)):
            is_candidate = True
        else:
            is_code = (
                not column.is_number
                or _group_score(column) > 0
                or column.is_binary
                or (column.is_whole and size <= 5)
            )
            is_other = names.is_date(column.name) or names.identifies(column.name, names.USER | names.ORDER)
            is_candidate = 1 < size < column.sample.total() and is_code and not is_other
            is_candidate &= not (column.is_number and names.mentions(column.name, names.METRIC | names.COUNT))
        if is_candidate:
            found.append(column)
    return [column for column in found if column.labels and len(column.labels.names) > 1] or found


def _guess_group(free: Sequence[Profile], profiles: Profiles, metric: str | None) -> str:
    candidates = _group_candidates(free, profiles, metric)
    if not free:
        raise InputError("There is no column left to name the groups.")
    best = _best(candidates, _group_score) or [column.name for column in free]
    if len(best) > 1:
        others = [column.name for column in candidates if column.name not in best]
        raise Question("Which column names each row's group?", "group", best + others)
    return best[0]


def _guess_metric(profiles: Profiles, *taken: str | None) -> str:
    def score(column: Profile) -> int:
        if names.mentions(column.name, names.EARLIER):
            return 0
        return 3 if names.mentions(column.name, names.METRIC) else 1 if column.is_binary else 2

    candidates = measures(profiles, *taken)
    if not candidates:
        raise _no_numbers(profiles)
    best = _best(candidates, score)
    if len(best) > 1:
        others = [column.name for column in candidates if column.name not in best]
        raise Question("Which column is the metric to compare?", "metric", best + others)
    return best[0]


def _no_numbers(profiles: Profiles) -> InputError:
    shown = [f"{name}: {next(iter(column.sample), '')}" for name, column in profiles.items()]
    return InputError(
        f"No column holds numbers to compare, apart from ids and dates. Found {listing(shown, 6)}."
    )


def _counts(numbers: Sequence[Profile]) -> list[Profile]:
    def is_named(name: str) -> bool:
        found = set(names.words(name))
        known = names.COUNT | names.HEADCOUNT
        return bool(found & known) and found <= known | {"user", "row", "num", "number", "of", "star"}

    return [column for column in numbers if is_named(column.name) and column.is_whole]


def _guess_count(table: Table, profiles: Profiles, metric: str | None, group: str | None) -> str | None:
    """A frequency table has no ids, and lists each value once for each group."""
    numbers = [column for column in profiles.values() if column.is_measure and column.name != group]
    counts = [column.name for column in _counts(numbers) if column.name != metric]
    if (
        not counts
        or len(numbers) < 2
        or any(names.identifies(name, names.USER | names.ORDER) for name in profiles)
    ):
        return None
    others = [name for name in table.names if name not in (counts[0], group)]
    is_named_count = names.mentions(counts[0], names.COUNT)
    is_plain = not any(profiles[name].is_date or names.is_id(name) for name in others)
    if is_plain and sum(column.name in others for column in numbers) == 1:
        rows = np.repeat(np.arange(len(table.sheets), dtype=np.uint64), np.diff(table.starts))
        for name in filter(None, (group, *others)):
            rows = rows * np.uint64(0x9E3779B97F4A7C15) + fingerprints(table, name)
        if is_named_count and not has_repeats(rows):
            return counts[0]
    elif not is_named_count and any(column.is_date for column in profiles.values()):
        return None  # daily totals
    raise Question(
        f"Does {quoted(counts[0])} say how many times each row's value occurs, as in a frequency table?",
        "count",
        {counts[0]: "Yes, each row stands for that many", NO_COLUMN: "No, each row counts once"},
    )


def _guess_unit(free: Sequence[Profile]) -> str | None:
    def score(column: Profile) -> int:
        if names.identifies(column.name, names.USER - {"device"}) or names.key(column.name) == "uid":
            return 3 if names.mentions(column.name, frozenset({"user", "visitor"})) else 2
        is_id = names.mentions(column.name, names.ID)
        return int(
            is_id and (names.identifies(column.name, names.USER | names.PLACE) or len(column.name) == 2)
        )

    candidates = [column for column in free if score(column) and column.present]
    return next(iter(_best(candidates, score)), None)
