"""The Python interface for tables: a report from a data frame, from files or from a link."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from .data import Dataset, load
from .errors import InputError
from .experiment import Experiment
from .inference.settings import Settings
from .link.address import read_link
from .metrics import Metric
from .outliers.recipe import Recipe
from .present import figures, html_file, text
from .remote import open_small, open_tables
from .report.assembler import Assembler
from .report.model import Report
from .report.samples import Samples
from .saved import read_spec
from .spec import Spec, with_metrics

if TYPE_CHECKING:
    import pandas as pd


class ShownReport(Report):
    """A report that prints as text, shows in a notebook and converts to a data frame."""

    def __repr__(self) -> str:
        return text.to_text(self)

    def _repr_html_(self) -> str:
        return html_file.to_fragment(self)

    def to_pandas(self) -> pd.DataFrame:
        """A row for each metric and variant."""
        import pandas as pd

        return pd.DataFrame(figures.to_rows(self))


def build_report(
    source: Any,
    recipe: Recipe | None = None,
    settings: Settings | None = None,
    *,
    spec: Spec | str | Path | None = None,
    events: Any = None,
    visitors: Any = None,
    title: str | None = None,
    note: str = "",
    lower_is_better: bool = False,
    segment: str | None = None,
    segment_fences: Literal["overall", "segment"] | None = None,
    scorecard: Sequence[str] = (),
    studies: Sequence[str] = (),
) -> ShownReport:
    """`source` is a data frame, a path or several, a table of DuckDB, Ibis or Spark, or a `Dataset`.

    The other arguments adjust `spec`. What it leaves open is guessed, or raised as a `Question`.
    """
    loaded = _loaded(source, read_spec(spec) if isinstance(spec, str | Path) else spec, events, visitors)
    wanted = loaded.spec
    if recipe:
        wanted = wanted.with_metric(0, recipe=recipe)
    if settings and settings.quantile is not None:
        wanted, settings = wanted.with_metric(0, quantile=settings.quantile), replace(settings, quantile=None)
    if lower_is_better:
        wanted = wanted.with_metric(0, better="lower")
    given = {"settings": settings, "title": title, "segment": segment, "segment_fences": segment_fences}
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    wanted = with_metrics(replace(wanted, **changes), [Metric(name) for name in scorecard])
    return ShownReport(**vars(Assembler(loaded.with_spec(wanted)).report(note, studies)))


def from_link(link: str) -> ShownReport:
    return ShownReport(**vars(read_link(link)))


def _loaded(source: Any, spec: Spec | None, events: Any, visitors: Any) -> Dataset | Samples:
    if isinstance(source, Experiment | Dataset) and (events is not None or visitors is not None):
        raise InputError("Events and visitors go with a table, not with data that is loaded already.")
    if isinstance(source, Experiment):
        return Samples(source, Spec()).with_spec(spec or Spec())
    if isinstance(source, Dataset):
        return source.with_spec(spec) if spec else source
    spec = spec or Spec()
    if isinstance(visitors, tuple | list) and all(isinstance(each, int) for each in visitors):
        spec, visitors = replace(spec, visitors=tuple(visitors), visitors_for_rows=None), None
    table, events = open_tables(source, events, spec.reading)
    return load(
        table, spec, events=events, visitors=None if visitors is None else open_small(visitors, spec.reading)
    )
