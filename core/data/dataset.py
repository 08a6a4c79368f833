"""Tables, read as an experiment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from ..arrays import Ints, Moments
from ..assignment import Assignment
from ..choices import Choices
from ..errors import InputError
from ..experiment import Experiment
from ..filters import Filter
from ..guessing.design import guess_design
from ..guessing.metrics import definition, guess_metrics, guess_rows, settle
from ..guessing.offers import Offers
from ..guessing.tables import Tables, arrange
from ..importing import Source, release_memory
from ..importing.names import unique
from ..importing.writing import to_csv
from ..metrics import Metric, is_given
from ..notices import Gravity, Notice
from ..preparing import history
from ..preparing.ahead import reading_ahead
from ..preparing.checks import Headcount, assess, count_users
from ..preparing.cohort import Cohort, gather
from ..preparing.samples import Prepared, prepare
from ..preparing.splits import roundest_split
from ..preparing.tallies import Tally, metric_notices, tally
from ..spec import Design, Spec
from . import flagged, slices
from .candidates import Candidates
from .download import Download, TreatedValues


@dataclass(frozen=True, eq=False)
class Dataset(Candidates):
    """A metric argument may be left out for the primary one."""

    source: Source
    events: Source | None
    visitors: Source | None
    asked: Spec  # as given
    arranged: Tables = field(repr=False)
    _prepared: dict[object, Prepared] = field(repr=False)

    is_remote = False  # whether the rows stay in their engine
    _arrange, _gather, _prepare = staticmethod(arrange), staticmethod(gather), staticmethod(prepare)

    @classmethod
    def of(
        cls, source: Any, events: Any, visitors: Any, given: Spec | Choices, old: Dataset | None
    ) -> Dataset:
        """`old` is the same data as it was described before, which spares what has not changed."""
        asked = given.applied_to(Spec()) if isinstance(given, Choices) else given
        if old and _arrangement(asked) in (_arrangement(old.spec), _arrangement(old.asked)):
            arranged = old.arranged
        else:
            arranged, old = cls._arrange(source, asked, events, visitors), None
        if old and replace(asked.design, rows_are=None) == old.cohort.design:
            offers = old.offers
        else:
            offers = Offers(guess_design(arranged, replace(asked, rows_are=None)))
        metrics = guess_metrics(offers, asked)
        idle_by = _idle_by(offers, metrics[0])
        if old and offers is old.offers and idle_by == _idle_by(offers, old.spec.metrics[0]):
            cohort, prepared = old.cohort, old._prepared
        else:
            with reading_ahead(offers.shape, metrics[0]):
                cohort, prepared = cls._gather(offers.shape, idle_by), {}
        spec = _filled(asked, cohort, offers, metrics)
        wanted = {_key(metric, spec) for metric in metrics}
        kept = {key: own for key, own in prepared.items() if key in wanted}
        dataset = cls(spec, cohort, offers, source, events, visitors, asked, arranged, kept)
        dataset.prepared_of()  # so that what is wrong with the primary metric is raised here
        return dataset

    @property
    def example(self) -> str | None:
        return self.source.example

    @property
    def title(self) -> str:
        return " and ".join(own.title for own in (self.source, self.events, self.visitors) if own)

    def with_spec(self, spec: Spec | Choices) -> Dataset:
        """The same data, described anew. Only what has changed is worked out again."""
        return self.of(self.source, self.events, self.visitors, spec, self)

    def prepared_of(self, metric: Metric | None = None) -> Prepared:
        metric = self._settled(metric)
        key = _key(metric, self.spec)
        if key not in self._prepared:
            self._prepared[key] = self._prepare(self.cohort, metric, self.spec.rows_are)
            release_memory()
        return self._prepared[key]

    def make_room(self) -> None:
        """Let go of what is kept only to prepare the next metric sooner."""
        self.cohort.last_totals.clear()
        for rows in filter(None, (self.cohort.main, self.cohort.events)):
            rows.stack.forget_numbers()
        release_memory()

    def _settled(self, metric: Metric | None) -> Metric:
        return (
            self.spec.metrics[0]
            if metric is None
            else metric
            if metric.is_settled
            else settle(self.offers, metric)
        )

    @property
    def experiment(self) -> Experiment:
        return self.experiment_of(None)

    def experiment_of(self, metric: Metric | None) -> Experiment:
        return self.prepared_of(metric).experiment

    @property
    def prepared(self) -> list[Experiment]:
        """The experiments made so far."""
        return [own.experiment for own in self._prepared.values()]

    def notices_of(self, metric: Metric | None = None) -> tuple[Notice, ...]:
        metric, segment = self._settled(metric), self.spec.segment
        prepared = self.prepared_of(metric)
        notices = tuple(metric_notices(prepared, metric.total != "sum"))
        is_of_events = segment and self.cohort.shape.tables.is_event(self.column(segment))
        if is_of_events and metric.role == "primary" and prepared.is_per_user:
            notices += (Notice.of("segments_of_events", Gravity.CAUTION, column=segment),)
        return notices

    @cached_property
    def tallies(self) -> tuple[Tally, ...]:
        return self.tallies_of(None)

    def tallies_of(self, metric: Metric | None) -> tuple[Tally, ...]:
        return tally(self.cohort, self.prepared_of(metric))

    def has_blanks(self, metric: Metric | None = None) -> bool:
        return any(own.missing or own.zeroed for own in self.tallies_of(metric))

    @property
    def decimal(self) -> str | None:
        """The decimal mark of the primary metric, where one was needed."""
        marks = self.prepared_of().marks
        return self.spec.decimal or (next(iter(marks)) if len(marks) == 1 else None)

    def _headcount(self) -> Headcount:
        is_of_totals = self.spec.metrics[0].out_of and not is_given(self.spec.unit)
        trials = self.prepared_of().rows.counts if is_of_totals else None
        return count_users(self.cohort, self.spec.rows_are, trials)

    @cached_property
    def assignment(self) -> Assignment:
        return assess(self.cohort, self._headcount(), self.spec.rows_are, self.spec.settings.split)

    @property
    def confirming_split(self) -> tuple[float, ...] | None:
        """The planned split under which a failed check of the split would pass."""
        assignment = self.assignment
        has_failed = any(own.name == "split" and own.status == "failed" for own in assignment.checks)
        return roundest_split(assignment.users) if has_failed and assignment.users else None

    @cached_property
    def offered_metrics(self) -> tuple[Metric, ...]:
        """What else could be measured, likeliest first."""
        known = set(map(definition, self.spec.metrics))
        found = []
        for offer in self.offers.all if not self.cohort.shape.tables.value else ():
            try:
                metric = settle(self.offers, replace(offer, role="secondary"))
            except InputError:
                continue
            if definition(metric) not in known and metric.name not in {own.name for own in self.spec.metrics}:
                found.append(metric)
        names = unique([str(metric.name) for metric in (*self.spec.metrics, *found)])[
            len(self.spec.metrics) :
        ]
        return tuple(replace(metric, name=name) for metric, name in zip(found, names, strict=True))

    @cached_property
    def segment_columns(self) -> tuple[str, ...]:
        return slices.segment_columns(self.cohort, self.prepared_of())

    def segments(self, column: str, metric: Metric | None = None) -> tuple[tuple[str, ...], Ints]:
        """The column's labels, and codes to be indexed by `Group.rows`."""
        return slices.segments(self.cohort, self.prepared_of(metric), self.column(column))

    def by_segment(
        self, column: str, metric: Metric | None = None
    ) -> tuple[Experiment, tuple[str, ...], Ints]:
        """With the experiment whose `Group.rows` those are."""
        return self.experiment_of(metric), *self.segments(column, metric)

    def by_day(self, metric: Metric | None = None) -> tuple[Experiment, Moments]:
        return self.experiment_of(metric), self.dates(None, metric)

    def dates(self, column: str | None = None, metric: Metric | None = None) -> Moments:
        """Days to be indexed by `Group.rows`; NaT where blank. A user's value has the day they joined."""
        return slices.dates(
            self.cohort, self.prepared_of(metric), None if column is None else self.column(column)
        )

    @cached_property
    def days(self) -> tuple[date, ...]:
        """Every day from the first user's to the last event's."""
        return tuple(history.all_days(self.cohort).tolist())

    def as_of(
        self, metric: Metric | None = None, days: Sequence[date] | None = None
    ) -> Iterator[tuple[date, Experiment]]:
        """The metric as it was known at the end of each day, or of some days that include the last."""
        wanted = np.array(days or self.days, "datetime64[D]")
        return history.as_of(self.cohort, self._settled(metric), self.prepared_of(metric), wanted)

    def export(
        self,
        metric: Metric | None,
        treated: TreatedValues,
        flagged_only: bool = False,
        limit: int | None = None,
    ) -> pa.Table:
        """Every row, with `treated`: for each group, its flags and its treated values (NaN if removed).

        Columns of numbers are numbers. `limit` keeps the values farthest from their group's median.
        """
        download = Download(self.cohort, self.prepared_of(metric), treated)
        return pa.concat_tables(download.pieces(flagged_only, limit, typed=True))

    def export_csv(
        self,
        metric: Metric | None,
        treated: TreatedValues,
        flagged_only: bool = False,
        zipped_as: str | None = None,
        of_events: bool = False,
    ) -> bytes:
        """The cells as they were written. A joined metric per user lists the users, or else their events."""
        download = Download(self.cohort, self.prepared_of(metric), treated, of_events)
        return to_csv(download.pieces(flagged_only, None, typed=False), zipped_as)

    def common_to_flagged(self, metric: Metric | None, treated: TreatedValues) -> tuple[flagged.Trait, ...]:
        return flagged.traits(self.cohort, self.prepared_of(metric), treated)

    def without_flagged_users(self, metric: Metric | None, treated: TreatedValues) -> Filter | None:
        return flagged.without_users(self.cohort, self.prepared_of(metric), treated)


def _arrangement(spec: Spec) -> tuple[object, ...]:
    return (
        spec.reading,
        spec.sheet,
        spec.joined,
        spec.visitors,
        spec.joined or (spec.layout, spec.group, spec.unit),
    )


def _idle_by(offers: Offers, primary: Metric) -> str | None:
    """Only filters need to know which rows are of users who did nothing."""
    shape = offers.shape
    if not shape.design.where or shape.tables.joined != "none" or primary.column is None:
        return None
    order = shape.tables.main.order_id
    if order and any(map(offers.is_left_joined, offers.measures)):
        return order.name
    return primary.column if primary.blanks_as_zero else None


def _filled(asked: Spec, cohort: Cohort, offers: Offers, metrics: tuple[Metric, ...]) -> Spec:
    design = {own.name: getattr(cohort.design, own.name) for own in fields(Design)}
    design["rows_are"] = asked.rows_are or guess_rows(offers, metrics[0], cohort.members.has_repeats)
    segment = None if asked.segment is None else offers.shape.tables.find(asked.segment).name
    return replace(asked, **design, metrics=metrics, segment=segment)


def _key(metric: Metric, spec: Spec) -> object:
    """All that a metric's sample depends on, beside the cohort."""
    return replace(metric, role=None, better=None, recipe=None, quantile=None), spec.rows_are
