"""The whole analysis, without the data."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, get_args

from .checks import check_choice, check_number
from .errors import InputError
from .experiment import RowKind
from .filters import Filter, as_filters
from .formats import quoted
from .inference.settings import Settings
from .metrics import NO_COLUMN, Metric, check_column, check_switch
from .reading import DecimalMark, Reading

__all__ = ["LAYOUTS", "NO_COLUMN", "Design", "Joined", "Layout", "Spec", "with_metrics", "with_primary"]

Layout = Literal["group-column", "file-per-group", "column-per-group", "one-group"]
Joined = Literal["events", "visitors", "none"]
SegmentFences = Literal["overall", "segment"]

LAYOUTS: dict[Layout, str] = {
    "group-column": "A column names each row's group",
    "file-per-group": "Each file or sheet is a group",
    "column-per-group": "Each column is a group",
    "one-group": "All rows are one group",
}
ALLOWED = {
    "layout": get_args(Layout),
    "joined": get_args(Joined),
    "rows_are": get_args(RowKind),
    "decimal": get_args(DecimalMark),
}
MOST_GROUPS = 20
MOST_DAYS = 4_000
MOST_COUNTED = 10**15  # floats count exactly up to about 9e15


@dataclass(frozen=True, kw_only=True)
class Design(Reading):
    """Who was in the test, and what the rows stand for. None leaves a choice to be guessed."""

    sheet: str | None = None
    layout: Layout | None = None
    group: str | None = None
    columns: tuple[str, ...] | None = None  # the groups, when each is a column; or each file's metric
    control: str | None = None  # a group's label; with a file per group, "file 2" or the file's name
    groups: tuple[str, ...] | None = None  # only these
    unit: str | None = None  # the user column, or "none"
    count: str | None = None  # of a frequency table, or "none"
    date: str | None = None  # when each user joined the test, or "none"
    rows_are: RowKind | None = None
    total_row: bool | None = None  # whether a last value that equals the sum of the others is a total
    keep_shared_users: bool | None = None
    drop_repeated_rows: bool | None = None
    where: tuple[Filter, ...] = ()
    joined: Joined | None = None  # what a second table holds
    events_unit: str | None = None  # the user column of the events
    event_date: str | None = None  # when each event happened, or "none"
    window_days: int | None = None  # events count for this long after their user joined
    visitors: tuple[int, ...] | None = None  # assigned to each group, control first, when rows are buyers
    visitors_for_rows: int | None = None  # the rows of the export that those were typed for, and no other

    def __post_init__(self) -> None:
        for name, allowed in ALLOWED.items():
            if getattr(self, name) is not None:
                check_choice(name, getattr(self, name), allowed)
        for name in ("group", "unit", "count", "date", "events_unit", "event_date"):
            check_column(name, getattr(self, name))
        for name in ("header", "day_first", "total_row", "keep_shared_users", "drop_repeated_rows"):
            check_switch(name, getattr(self, name))
        for name in ("columns", "groups", "visitors"):
            if (given := getattr(self, name)) is not None:
                if isinstance(given, str) or not hasattr(given, "__iter__"):
                    raise InputError(f"{name} must be a list, not {given!r}.")
                object.__setattr__(self, name, tuple(given) or None)
        for visitors in self.visitors or ():
            check_number("Each group's visitors", visitors, 1, MOST_COUNTED, whole=True)
        if self.visitors:
            object.__setattr__(self, "visitors", tuple(map(int, self.visitors)))
        if self.window_days is not None:
            check_number("The window of days", self.window_days, 1, MOST_DAYS, whole=True)
            object.__setattr__(self, "window_days", int(self.window_days))
        object.__setattr__(self, "where", as_filters(self.where))
        object.__setattr__(self, "keep_lines", tuple(self.keep_lines))

    @property
    def reading(self) -> Reading:
        return Reading(**{own.name: getattr(self, own.name) for own in fields(Reading)})

    @property
    def design(self) -> Design:
        return Design(**{own.name: getattr(self, own.name) for own in fields(Design)})


@dataclass(frozen=True, kw_only=True)
class Spec(Design):
    metrics: Sequence[Metric] = ()  # the primary one first; guessed when there is none
    settings: Settings = field(default_factory=Settings)
    segment: str | None = None
    segment_fences: SegmentFences | None = None
    daily_users: float | None = None  # the traffic that a shipped change would get; else from the dates
    title: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "metrics", _primary_first(self.metrics))
        if not isinstance(self.settings, Settings):
            raise InputError(f"settings must be a Settings, not {self.settings!r}.")
        if self.settings.quantile is not None:
            self._give_quantile_to_primary()
        check_column("segment", self.segment)
        if self.segment_fences is not None:
            check_choice("segment_fences", self.segment_fences, get_args(SegmentFences))
        if self.daily_users is not None:
            check_number("Users a day", self.daily_users, 1e-3, MOST_COUNTED)

    def _give_quantile_to_primary(self) -> None:
        metrics = with_primary(self.metrics)
        metrics[0] = replace(metrics[0], quantile=self.settings.quantile)
        object.__setattr__(self, "metrics", tuple(metrics))
        object.__setattr__(self, "settings", replace(self.settings, quantile=None))

    def with_metric(self, place: int, **changes: Any) -> Spec:
        """This analysis with one metric changed. A new primary metric makes the old one secondary."""
        metrics = list(self.metrics or [Metric()])
        if changes.get("role") == "primary":
            metrics = [replace(own, role="secondary") if own.role == "primary" else own for own in metrics]
        metrics[place] = replace(metrics[place], **changes)
        return replace(self, metrics=metrics)


def with_primary(metrics: Sequence[Metric]) -> list[Metric]:
    """First the first metric that has no other role, or else one that is yet to be guessed."""
    others = list(metrics)
    places = [place for place, metric in enumerate(others) if metric.role in (None, "primary")]
    return [others.pop(places[0]) if places else Metric(), *others]


def with_metrics(spec: Spec, added: Sequence[Metric]) -> Spec:
    """A metric that is there already is never scored twice: it takes the added one's role and direction."""
    for new in added:
        metrics = spec.metrics or (Metric(),)
        names = [str(each.name or each.column).casefold() for each in metrics]
        if (wanted := str(new.column).casefold()) not in names:
            spec = replace(spec, metrics=[*metrics, replace(new, per=metrics[0].per)])
        elif new.role and not names.index(wanted):
            raise InputError(f"{new.column} is the primary metric, so it cannot also be a {new.role}.")
        elif new.role:
            spec = spec.with_metric(names.index(wanted), role=new.role, better=new.better)
    return spec


def _primary_first(given: Sequence[Metric | str] | Metric | str) -> tuple[Metric, ...]:
    several = [given] if isinstance(given, Metric | str) else given
    metrics = [own if isinstance(own, Metric) else Metric(own) for own in several]
    if sum(metric.role == "primary" for metric in metrics) > 1:
        raise InputError("Only one metric can be the primary one.")
    names = [metric.name for metric in metrics if metric.name]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two metrics are named {quoted(name)}. Give each its own name.")
    return tuple(sorted(metrics, key=lambda metric: metric.role != "primary"))
