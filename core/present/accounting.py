"""How the data was read and what became of its rows. This names files and cells, so it stays out of links."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..data.remote import RemoteDataset
from ..formats import counted, listing, number, percent, sentence_case
from ..metrics import Metric, is_given
from ..remote import RemoteTable
from ..spec import LAYOUTS

if TYPE_CHECKING:
    from ..data.dataset import Dataset
    from ..preparing.cohort import Removal
    from ..preparing.rows import Cell, Rows
    from ..preparing.tallies import Tally

SHOWN = 5
SKIPPED = {
    "title": "Skipped above the header",
    "header": "Skipped as part of the header, or a repeat of it",
    "total": "Skipped as totals",
    "note": "Skipped as notes",
}


def lines(dataset: Dataset) -> list[str]:
    """For the command."""
    filters = [
        f"Filter {own.filter}: removed "
        + ", ".join(f"{text} from {name}" for name, text in _removed(own, dataset).items())
        for own in dataset.cohort.removals
    ]
    return [*_choices(dataset), *filters, *map(_tally_line, dataset.tallies), *notes(dataset)]


def _choices(dataset: Dataset) -> list[str]:
    spec, asked = dataset.spec, dataset.asked
    metric, asked_metric = spec.metrics[0], (asked.metrics or [Metric()])[0]
    is_user_telling = dataset.can_sum_per_user and is_given(spec.unit)
    encodings = {table.encoding for table in dataset.used_tables} - {None, "ascii", "utf-8"}
    found: list[tuple[str, object, object]] = [
        ("Metric", not spec.columns and _with_column(metric), asked_metric.column),
        ("Out of", metric.out_of, asked_metric.out_of),
        ("Denominator", metric.denominator, asked_metric.denominator),
        ("Group column", spec.group, asked.group),
        (
            "Layout",
            not spec.group and spec.layout and LAYOUTS[spec.layout].lower(),
            asked.layout or asked.columns,
        ),
        ("Control", len(dataset.tallies) > 1 and dataset.tallies[0].source, asked.control),
        ("Count column", spec.count, asked.count),
        ("Joined with", spec.joined, asked.joined or dataset.events or dataset.visitors),
        ("User column", is_user_telling and spec.unit, asked.unit),
        (
            "One value per",
            dataset.can_sum_per_user and ("user" if metric.per == "unit" else "row"),
            asked_metric.per,
        ),
        ("Date column", spec.date, asked.date),
        ("Date of events", spec.event_date, asked.event_date),
        ("Encoding", ", ".join(sorted(map(str, encodings))), asked.encoding),
        ("Decimal mark", dataset.decimal, asked.decimal),
        ("Header", not dataset.has_header and "no names", asked.header),
        ("Rows are", spec.rows_are, asked.rows_are),
    ]
    return [
        f"{label}: {value}{' (guessed)' if given is None else ''}"
        for label, value, given in found
        if value and is_given(value)
    ]


def _with_column(metric: Metric) -> str:
    is_plain = metric.column is None or metric.column in str(metric.name)
    return str(metric.name) if is_plain else f"{metric.name}, from {metric.column}"


def _removed(removal: Removal, dataset: Dataset) -> dict[str, str]:
    return {
        name: counted(rows, "row") + ("" if users is None else f" and {counted(users, 'user')}")
        for name, rows, users in zip(dataset.cohort.names, removal.rows, removal.users, strict=True)
    }


def _tally_line(tally: Tally) -> str:
    name = tally.group if tally.source == tally.group else f"{tally.group} ({tally.source})"
    parts = [f"{getattr(tally, kind):,} {kind}" for kind in ("read", "used", "missing", "unreadable")]
    if tally.left_out:
        parts.append(f"{tally.left_out:,} left out")
    if tally.zeroed:
        parts.append(f"{counted(tally.zeroed, 'blank')} counted as zero")
    if tally.values != tally.used:
        parts.append(f"giving {counted(tally.values, 'value')}, one a user")
    return f"{name}: {', '.join(parts)}"


def tally_table(dataset: Dataset, metric: Metric | None = None) -> list[dict[str, str]]:
    """A row for each group. Columns with nothing to say are left out."""
    tallies, experiment = dataset.tallies_of(metric), dataset.experiment_of(metric)
    columns = {"Group": [tally.group for tally in tallies]}
    if any(tally.source != tally.group for tally in tallies):
        columns["File"] = [tally.source for tally in tallies]
    is_summed = any(tally.values != tally.used for tally in tallies)
    if is_summed:
        columns["Buyers" if experiment.each == "buyer" else "Users"] = [
            f"{tally.values:,}" for tally in tallies
        ]
    for field in ("read", "used", "missing", "unreadable", "left_out"):
        if field != "left_out" or any(tally.left_out for tally in tallies):
            title = "Rows read" if is_summed and field == "read" else sentence_case(field.replace("_", " "))
            columns[title] = [f"{getattr(tally, field):,}" for tally in tallies]
    shown = percent if not experiment.denominator and experiment.is_rate else number
    means = ["undefined" if np.isnan(tally.mean) else shown(tally.mean, 4) for tally in tallies]
    columns["Ratio" if experiment.denominator else "Mean"] = means
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def filter_table(dataset: Dataset) -> list[dict[str, str]]:
    """A row for each filter, with what it removes from each group after those before it."""
    return [
        {"Keep only": str(own.filter)}
        | {f"Removed from {name}": text for name, text in _removed(own, dataset).items()}
        for own in dataset.cohort.removals
    ]


def notes(dataset: Dataset) -> list[str]:
    """Sample cells, the rows left out and why, and the lines and sheets that were not taken for data."""
    found = [
        f"{kind} in {tally.group}: {_some(cells, count)}"
        for tally in dataset.tallies
        for kind, cells, count in (
            ("Missing", tally.missing_cells, tally.missing),
            ("Unreadable", tally.unreadable_cells, tally.unreadable),
        )
        if cells
    ]
    cohort, own = dataset.cohort, dataset.prepared_of().rows
    for rows in filter(None, (cohort.main, cohort.events)):
        what = "Events" if rows is cohort.events else "Rows"
        found += _left_out(own if own.stack is rows.stack else rows, what)
    if isinstance(dataset, RemoteDataset):
        found += _of_remote(dataset)
    if others := [label for label in dataset.group_labels if label not in cohort.labels]:
        found.append(f"Labels that are not compared: {listing(others)}")
    for table in dataset.used_tables:
        where = f" of {table.title}" if len(dataset.used_tables) > 1 else ""
        for kind, title in SKIPPED.items():
            if skipped := [own.line for own in table.skipped if own.kind == kind]:
                found.append(
                    f"{title}: {'lines' if skipped[1:] else 'line'} {_some(skipped, len(skipped))}{where}"
                )
    return found + [
        f"Not used: {table.title}" for table in dataset.tables if table not in dataset.used_tables
    ]


def _of_remote(dataset: RemoteDataset) -> list[str]:
    found = [own.note for own in (dataset.source, dataset.events) if isinstance(own, RemoteTable)]
    if dataset.days[1:] and not dataset.tells_the_past():
        found.append("The lift day by day is left out: these summaries cannot tell this metric's past.")
    return found


def _left_out(rows: Rows, what: str) -> list[str]:
    found = []
    for reason, own in rows.set_aside():
        if rows.stack.is_remote and rows.counts is not None:
            which = f"{rows.counts[own].sum():,}"
        else:
            which = f"{len(own):,}, on {_some([rows.stack.place(int(row)) for row in own[:SHOWN]], len(own))}"
        found.append(f"{what} left out ({reason.text}): {which}")
    return found


def _some(found: Sequence[Cell | str | int], count: int) -> str:
    return ", ".join(map(str, found[:SHOWN])) + (" and more" if len(found) >= SHOWN < count else "")
