"""The studies of one metric that are made only on request."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..analysis import Analysis
from ..arrays import Moments
from ..experiment import Experiment
from ..inference.outlier_rate import RateComparison, compare_outlier_rates, one_fence
from ..inference.resampling import Progress
from ..outliers.recipe import Recipe
from ..studies import Study
from ..studies.methods import Method, sweep
from ..studies.self_check import FalseWinners, count_false_winners
from ..studies.sources import Fragility, Parts, fragility, split_difference
from ..studies.timeline import Timeline, over_time


@dataclass(frozen=True)
class Request:
    analysis: Analysis
    by_day: Callable[[], tuple[Experiment, Moments]]
    period: str | None
    progress: Progress | None


@dataclass(frozen=True)
class Origin:
    """Where one variant's difference comes from."""

    parts: Parts
    fragility: Fragility


@dataclass(frozen=True)
class OutlierRates:
    fence: Recipe
    rates: tuple[RateComparison, ...]  # one for each variant


def _thresholds(asked: Request) -> tuple[Method, ...]:
    own = asked.analysis
    return sweep(own.experiment, own.recipe, own.settings, asked.progress)


def _sources(asked: Request) -> tuple[Origin, ...]:
    own = asked.analysis
    groups = range(1, len(own.experiment.groups))
    return tuple(Origin(split_difference(own, group), fragility(own, group)) for group in groups)


def _outlier_rates(asked: Request) -> OutlierRates:
    own = asked.analysis
    rates = compare_outlier_rates(own.experiment, own.recipe, own.settings.confidence)
    return OutlierRates(one_fence(own.experiment, own.recipe), tuple(rates))


def _over_time(asked: Request) -> Timeline:
    own = asked.analysis
    return over_time(*asked.by_day(), own.recipe, own.settings, asked.period, asked.progress)


def _self_check(asked: Request) -> FalseWinners:
    own = asked.analysis
    return count_false_winners(own.experiment, own.recipe, own.settings, progress=asked.progress)


STUDIES: dict[Study, Callable[[Request], Any]] = {
    "thresholds": _thresholds,
    "sources": _sources,
    "outlier-rates": _outlier_rates,
    "over-time": _over_time,
    "self-check": _self_check,
}
