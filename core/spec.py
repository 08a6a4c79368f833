"""The whole analysis, without the data."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from .experiment import RowKind
from .filters import Filter
from .inference.settings import Settings
from .metrics import Metric
from .reading import Reading

Layout = Literal["group-column", "file-per-group", "column-per-group", "one-group"]


@dataclass(frozen=True, kw_only=True)
class Design(Reading):
    """Who was in the test, and what the rows stand for. None leaves a choice to be guessed."""

    sheet: str | None = None
    layout: Layout | None = None
    group: str | None = None
    columns: tuple[str, ...] | None = None  # the groups, when each is a column
    control: str | None = None
    groups: tuple[str, ...] | None = None  # only these
    unit: str | None = None  # the user column, or "none"
    count: str | None = None  # of a frequency table, or "none"
    date: str | None = None
    rows_are: RowKind | None = None
    total_row: bool | None = None  # whether a last value that equals the sum of the others is a total
    keep_shared_users: bool | None = None
    where: tuple[Filter, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Spec(Design):
    metrics: Sequence[Metric] = ()  # the primary one first; guessed when there is none
    settings: Settings = field(default_factory=Settings)
    segment: str | None = None
    segment_fences: Literal["overall", "segment"] | None = None
    daily_users: float | None = None  # the traffic that a shipped change would get; else from the dates
    title: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "metrics", tuple(self.metrics))

    def with_metric(self, place: int, **changes: Any) -> "Spec":
        """This analysis with one metric changed."""
        metrics = list(self.metrics or [Metric()])
        metrics[place] = replace(metrics[place], **changes)
        return replace(self, metrics=metrics)
