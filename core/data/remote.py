"""A data set whose rows stay in their engine."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Ints, Moments
from ..errors import InputError
from ..experiment import Experiment
from ..filters import Filter
from ..guessing.remote import arrange
from ..metrics import Metric
from ..remote import RemoteTable
from ..spec import Layout
from ..summarising import extremes, history, parts
from ..summarising.cohort import gather
from ..summarising.samples import RemotePrepared, prepare
from . import flagged, slices
from .dataset import Dataset
from .download import TreatedValues


class RemoteDataset(Dataset):
    """Its experiments are frequency tables. A split by segment or day is counted on first request."""

    source: RemoteTable  # type: ignore[assignment]
    is_remote = True
    _arrange, _gather, _prepare = staticmethod(arrange), staticmethod(gather), staticmethod(prepare)  # type: ignore[assignment]

    @property
    def layouts(self) -> tuple[Layout, ...]:
        return "group-column", "one-group"

    @property
    def count_columns(self) -> tuple[str, ...]:
        return ()

    def _summarised(self, metric: Metric | None) -> RemotePrepared:
        prepared = self.prepared_of(metric)
        assert isinstance(prepared, RemotePrepared)
        return prepared

    def _once(self, metric: Metric | None, ask: Callable[..., Any], *arguments: object) -> Any:
        prepared = self._summarised(metric)
        if (key := (ask, *arguments)) not in prepared.answers:
            prepared.answers[key] = ask(prepared, *arguments)
        return prepared.answers[key]

    def _refuse(self, what: str) -> NoReturn:
        raise InputError(f"{what} needs every row, but those of {self.title} stay in {self.source.engine}.")

    def segments(self, column: str, metric: Metric | None = None) -> NoReturn:
        self._refuse("A segment for each value")

    def dates(self, column: str | None = None, metric: Metric | None = None) -> NoReturn:
        self._refuse("A date for each value")

    def export_csv(self, *_: object, **__: object) -> NoReturn:
        self._refuse("A download of the treated data")

    @property
    def segment_columns(self) -> tuple[str, ...]:
        if self.prepared_of().is_padded:
            return ()
        taken = *self.cohort.shape.taken, self.prepared_of().column
        columns = (own for own in self.cohort.shape.tables.columns if own.name not in taken)
        return tuple(own.name for own in columns if 1 < len(own.seen_labels) <= slices.OFFERED_SEGMENTS)

    def by_segment(
        self, column: str, metric: Metric | None = None
    ) -> tuple[Experiment, tuple[str, ...], Ints]:
        slices.check_every_user_has_a_row(self.prepared_of(metric), "Segments")
        found = self.column(column)
        names = slices.segment_names(found)
        experiment = self._once(metric, parts.by_label, found)
        return experiment, *slices.present(found, names, np.arange(len(names)), experiment)

    def by_day(self, metric: Metric | None = None) -> tuple[Experiment, Moments]:
        slices.check_every_user_has_a_row(self.prepared_of(metric), "Dates")
        if not self.days or self.cohort.members.joined is None:
            raise InputError("The data has no column of dates.")
        if len(self.days) > parts.MOST_DAYS:
            self._refuse(f"A change over more than {parts.MOST_DAYS} days")
        days = np.array([*self.days, "NaT"], "datetime64[D]")
        return self._once(metric, parts.by_day, self.days), days

    def tells_the_past(self, metric: Metric | None = None) -> bool:
        prepared = self._summarised(metric)
        is_dated = 0 < len(self.days) <= parts.MOST_DAYS and prepared.rows.moments is not None
        is_dated = is_dated and self.cohort.members.joined is not None and not prepared.is_padded
        return is_dated and (history.is_final_at_once(prepared) or history.is_plain_sum(prepared))

    def as_of(
        self, metric: Metric | None = None, days: Sequence[date] | None = None
    ) -> Iterator[tuple[date, Experiment]]:
        if not self.tells_the_past(metric):
            return
        whole = self.experiment_of(metric)
        if history.is_final_at_once(self._summarised(metric)):
            dated = self.by_day(metric)[0].groups
            daily = (
                tuple(group.subset(np.asarray(group.rows) <= place) for group in dated)
                for place in range(len(self.days))
            )
        else:
            daily = self._once(metric, history.running_totals, self.days)
        for day, groups in zip(self.days[:-1], daily, strict=False):
            if day in (days or self.days) and all(len(group.values) for group in groups):
                yield day, replace(whole, groups=groups)
        yield self.days[-1], whole

    def _extremes(
        self, metric: Metric | None, treated: TreatedValues, flagged_only: bool, limit: int
    ) -> pa.Table:
        rows = extremes.treated_rows(
            self._summarised(metric), self._once(metric, extremes.fetch, limit), treated
        )
        return (rows.filter(rows["is_outlier"]) if flagged_only else rows).slice(0, limit)

    def export(
        self,
        metric: Metric | None,
        treated: TreatedValues,
        flagged_only: bool = False,
        limit: int | None = None,
    ) -> pa.Table:
        if limit is None or limit > extremes.MOST_ROWS:
            self._refuse(f"An export of more than the {extremes.MOST_ROWS:,} most extreme rows")
        return extremes.named(self._summarised(metric), self._extremes(metric, treated, flagged_only, limit))

    def common_to_flagged(self, metric: Metric | None, treated: TreatedValues) -> tuple[flagged.Trait, ...]:
        """None are looked for: each column would take a pass over the table, for every rule."""
        return ()

    def without_flagged_users(self, metric: Metric | None, treated: TreatedValues) -> Filter | None:
        unit, groups = self.cohort.shape.column("unit"), self.experiment_of(metric).groups
        count = sum(group.total(own[0]) for group, own in zip(groups, treated, strict=True))
        if unit is None or not 0 < count <= flagged.MOST_USERS:
            return None
        rows = self._extremes(metric, treated, True, flagged.MOST_USERS)
        ids = pc.unique(rows["user"].drop_null()).cast(pa.string()).to_pylist()
        return Filter(unit.name, "!=", tuple(ids)) if ids else None
