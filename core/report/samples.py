"""Groups of values that came from no table, in the shape that the assembler asks of a data set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NoReturn, get_args

from ..assignment import Assignment, Check, CheckName
from ..errors import InputError
from ..experiment import Experiment
from ..inference.health import split_notices
from ..metrics import Metric
from ..notices import Notice
from ..spec import Spec

NO_TABLE = "Segments, dates and other metrics are columns, so they need a table, not an Experiment."


@dataclass(frozen=True, eq=False)
class Samples:
    experiment: Experiment
    spec: Spec
    example: None = None
    days: tuple[date, ...] = ()

    def with_spec(self, spec: Spec) -> Samples:
        if spec.metrics[1:]:
            raise InputError(NO_TABLE)
        return replace(
            self, spec=spec.with_metric(0, name=self.experiment.metric.strip() or "value", role="primary")
        )

    @property
    def assignment(self) -> Assignment:
        """Nothing says that bare values are all the users, so an uneven split is only pointed out."""
        checks = tuple(Check(name, "not_checked") for name in get_args(CheckName))
        return Assignment(checks=checks, notices=tuple(split_notices(self.experiment, self.spec.settings)))

    def experiment_of(self, metric: Metric) -> Experiment:
        return self.experiment

    def notices_of(self, metric: Metric) -> tuple[Notice, ...]:
        return ()

    def as_of(self, metric: Metric, days: Sequence[date]) -> Iterator[tuple[date, Experiment]]:
        raise InputError(NO_TABLE)

    def by_segment(self, column: str, metric: Metric) -> NoReturn:
        raise InputError(NO_TABLE)

    def by_day(self, metric: Metric) -> NoReturn:
        raise InputError(NO_TABLE)
