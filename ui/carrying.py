"""Carrying an analysis from one export to the next."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from core.data import Dataset, Question
from core.importing import Table
from core.metrics import Metric
from core.remote import Opened
from core.saved import from_toml, to_toml
from core.spec import NO_COLUMN, Spec

from . import running
from .tab import Memo


def names(tables: Iterable[Table]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for table in tables if table.has_header for name in table.names))


def memo(loaded: Dataset, digest: str, is_chosen: bool) -> Memo:
    """An analysis that was only guessed is better guessed again."""
    analysis = to_toml(replace(loaded.spec, title="")) if is_chosen else ""
    return Memo(
        loaded.title, digest, names(loaded.tables), analysis, running.is_unasked(loaded), loaded.is_remote
    )


def carried(earlier: Memo, source: Opened, digest: str) -> Spec | None:
    """The earlier analysis, if this is the same file again or has mostly the same columns."""
    if not earlier.analysis:
        return None
    if digest == earlier.digest:
        return from_toml(earlier.analysis)
    try:
        own = set(names(source.tables()))
    except Question:
        return None
    if len(own & set(earlier.names)) <= len(own - set(earlier.names)):
        return None
    # These describe the earlier file's own lines.
    return replace(from_toml(earlier.analysis), keep_lines=(), total_row=None)


def _columns(metric: Metric) -> set[str | None]:
    return {metric.column, metric.denominator, metric.out_of, *(each.column for each in metric.where)}


def dispensable(spec: Spec, present: Collection[str]) -> list[str]:
    """The columns that are gone, and that the primary metric can do without."""
    used = {spec.segment, spec.date, *(each.column for each in spec.where)}
    used.update(metric.covariate for metric in spec.metrics)
    used.update(*map(_columns, spec.metrics[1:]))
    needed = _columns(spec.metrics[0]) if spec.metrics else set()
    return sorted(
        name for name in used - needed - {NO_COLUMN} if name and name.removeprefix("events.") not in present
    )


def without(spec: Spec, gone: Collection[str]) -> Spec:
    metrics = [metric for metric in spec.metrics if _columns(metric).isdisjoint(gone)]
    return replace(
        spec,
        metrics=[replace(each, covariate=None) if each.covariate in gone else each for each in metrics],
        where=tuple(each for each in spec.where if each.column not in gone),
        segment=None if spec.segment in gone else spec.segment,
        date=None if spec.date in gone else spec.date,
    )
