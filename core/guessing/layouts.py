"""Where the groups are: in a column's labels, in a file each, or in a column each."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError, Question
from ..formats import listed, listing, quoted
from ..spec import LAYOUTS, MOST_GROUPS, Design, Layout
from . import groups, words
from .columns import Column, Columns, find
from .tables import Tables, height


def guess_layout(tables: Tables, design: Design, free: Sequence[Column], has_metric: bool) -> Layout:
    columns, parts = tables.main, tables.main.stack.parts
    if design.columns:
        return "file-per-group" if len(parts) > 1 else "column-per-group"
    numbers = [own for own in columns.measures() if own in free]
    can_spare = has_metric or tables.events is not None
    free = [
        own for own in free if design.group is None and (can_spare or not own.is_number or numbers != [own])
    ]
    if len(parts) > 1:
        for column in filter(groups.evidence, free):
            codes = column.labels.codes[: parts[0].size] if column.labels else np.zeros(0)
            if len(np.unique(codes[codes >= 0])) > 1:
                mixed = (
                    f"There are several files or sheets, but {quoted(column.name)} also names groups in one."
                )
                raise _ask(f"{mixed} Where are the groups?", "group-column", "file-per-group")
        return "file-per-group"
    is_wide = not can_spare and len(numbers) > 1
    if (
        is_wide
        and arm_columns(numbers)
        and not any(groups.evidence(own) for own in free if not own.is_number)
    ):
        return "column-per-group"
    if groups.evident(columns, free) or tables.joined != "none":
        return "group-column"
    if is_wide and not columns.stack.is_remote and _end_apart(numbers):
        return "column-per-group"
    _check_not_campaigns(columns)
    layouts: list[Layout] = ["group-column"] if groups.candidates(free) else []
    if is_wide and not any(words.is_count(own.title) for own in numbers):
        layouts.append("column-per-group")
    if layouts:
        raise _ask("No column is plainly the group. How are the groups laid out?", *layouts, "one-group")
    return "one-group"


def _ask(question: str, *layouts: Layout) -> Question:
    return Question(question, "layout", {layout: LAYOUTS[layout] for layout in layouts})


def guess_group(columns: Columns, free: Sequence[Column]) -> Column:
    possible = groups.candidates(free)
    best = groups.evident(columns, free) or possible or list(free)
    if not best:
        raise InputError("There is no column left to name the groups.")
    if len(best) > 1:
        options = dict.fromkeys(column.name for column in [*best, *possible])
        raise Question("Which column names each row's group?", "group", list(options))
    return best[0]


def _check_not_campaigns(columns: Columns) -> None:
    for column in columns.values():
        is_listed = len(column.sample) == column.sample.total() > 2 and len(columns.measures()) > 1
        if is_listed and words.is_only(column.title, words.vocabulary("campaign ad"), words.ID | {"name"}):
            raise InputError(
                f"Each row is one {quoted(column.name)} with its totals, and no column names groups. "
                "Campaigns "
                "were not assigned at random, so this is no A/B test. Export a row for each user."
            )


def arm_columns(numbers: Sequence[Column]) -> list[str]:
    """Columns named as a control and its tests: "control" and "test", "A" and "B"."""
    names = [column.name for column in numbers]
    controls = [name for name in names if words.mentions(name, words.CONTROL | words.MAYBE_CONTROL)]
    tests = [name for name in names if words.mentions(name, words.TEST)]
    arms = [name for name in names if name in controls + tests]
    if any(words.is_only(name, words.CONTROL - words.EARLIER) for name in controls):
        return arms if len(arms) > 1 else names
    stems = {frozenset(words.words(name)) - words.CONTROL - words.MAYBE_CONTROL - words.TEST for name in arms}
    return arms if controls and tests and len(arms) > 1 and len(stems) == 1 else []


def _end_apart(numbers: Sequence[Column]) -> bool:
    """Whether the columns are filled from the top without a gap, and differ in length."""
    stack = numbers[0].stack
    heights = [height(stack, column.name) for column in numbers]
    is_solid = not any(
        stack.is_blank(own.name)[:end].any() for own, end in zip(numbers, heights, strict=True)
    )
    return is_solid and max(heights) - min(heights) > 1


def group_columns(columns: Columns, design: Design, free: Sequence[Column]) -> tuple[str, ...]:
    """The groups, when each is a column."""
    if len(columns.stack.parts) > 1:
        raise InputError("Each column can be a group only in a single file or sheet.")
    numbers = [own for own in columns.measures() if own in free]
    given = dict.fromkeys(find(columns.values(), own).name for own in design.columns or ())
    chosen = tuple(given or arm_columns(numbers) or [column.name for column in numbers])
    if not chosen:
        raise no_numbers(columns)
    if len(chosen) > MOST_GROUPS:
        raise InputError(
            f"There are {len(chosen):,} columns of numbers, and the limit is {MOST_GROUPS} groups."
        )
    _check_not_paired(columns, chosen, design)
    return chosen


def _check_not_paired(columns: Columns, chosen: Sequence[str], design: Design) -> None:
    if design.unit is None:
        is_paired = any(map(words.is_user, columns)) or any(
            words.mentions(own, "before pre") for own in chosen
        )
    else:
        is_paired = design.unit != "none"
    filled = np.sum([~columns.stack.is_blank(name) for name in chosen], axis=0)
    if is_paired and np.count_nonzero(filled > 1) > 0.9 * np.count_nonzero(filled):
        raise InputError(
            f"The same users are in {listed([quoted(name) for name in chosen])}, one a row. "
            "That is a comparison "
            "of before and after, not an A/B test, whose groups are different people. If they are different "
            'people, say so with --unit none, or "None" as the user column.'
        )


def file_columns(columns: Columns, design: Design, free: Sequence[Column]) -> tuple[str, ...] | None:
    """Each file's metric, when the files share none."""
    parts = columns.stack.parts
    if design.columns:
        if len(design.columns) != len(parts):
            raise InputError(f"Give a column for each of the {len(parts)} files, or none.")
        return tuple(
            find([columns[name] for name in part.columns], choice).name
            for part, choice in zip(parts, design.columns, strict=True)
        )
    numbers = [own for own in columns.measures() if own in free]
    each = [[own for own in numbers if own.name in part.columns] for part in parts]
    if not all(each) or any(all(own in found for found in each) for own in numbers):
        return None
    amounts = [[own for own in found if own.is_money] or found for found in each]
    chosen = tuple(found[0].name for found in amounts)
    if all(len(found) == 1 and found[0].is_money for found in amounts):
        return chosen
    raise Question(
        f"The files share no column of numbers. Do {listing(chosen)} measure the same thing?",
        "columns",
        {chosen: "Yes, compare them"},
        "--columns and each file's column, in the order of the files",
    )


def check_files_in_order(columns: Columns) -> None:
    """The first file is the control, unless a column of its own says otherwise."""
    stack = columns.stack
    for column in filter(groups.evidence, columns.values()):
        if column.labels is None or not all(part.size for part in stack.parts):
            continue
        codes = column.labels.codes[stack.starts[:-1]]
        labels = [column.labels.names[code] if code >= 0 else "" for code in codes]
        scores = [words.control_score(label) for label in labels]
        if scores[0] < max(scores):
            raise Question(
                f"The first file would be the control, but its column {quoted(column.name)} says "
                f"{quoted(labels[0])}. Which file is the control?",
                "control",
                {
                    f"file {place}": f"{part.table.title} ({label})"
                    for place, (part, label) in enumerate(zip(stack.parts, labels, strict=True), 1)
                },
            )


def no_numbers(columns: Columns) -> InputError:
    shown = [f"{name}: {next(iter(column.sample), '')}" for name, column in columns.items()]
    return InputError(
        f"No column holds numbers to compare, apart from ids and dates. Found {listing(shown, 6)}."
    )
