"""The effect and the outlier rate over time, and whether an early effect fades."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..arrays import Moments, first_and_last
from ..checks import check_choice
from ..errors import InputError
from ..experiment import Experiment
from ..inference.effect import Effect
from ..inference.outlier_rate import one_fence
from ..inference.resampling import Progress
from ..inference.settings import Settings
from ..outliers.recipe import Recipe
from ..outliers.treatment import Fit, fit_groups
from .segments import analyze_parts, default_fences, p_effects_differ, split_into_parts

DAYS_IN = {"day": 1, "week": 7}
MOST_DAYS_SHOWN_SINGLY = 35
MOST_PERIODS = 400
PERIOD_RESAMPLES = 1000


@dataclass(frozen=True)
class Period:
    start: str  # an ISO date
    outlier_rates: tuple[float | None, ...]  # one for each group, beyond one fence for the whole test
    raw: tuple[Effect, ...]  # one for each variant; none when the period has too few values
    treated: tuple[Effect, ...]


@dataclass(frozen=True)
class Fading:
    """One variant's treated effect in the earlier and the later half of the test."""

    early: Effect
    late: Effect
    p_value: float  # that the two are the same
    fades: bool


@dataclass(frozen=True)
class Timeline:
    period: str
    periods: tuple[Period, ...]
    fading: tuple[Fading, ...]  # one for each variant; none when a half has too few values
    undated: int


def over_time(
    experiment: Experiment,
    dates: Moments,
    recipe: Recipe,
    settings: Settings,
    period: str | None = None,
    progress: Progress | None = None,
) -> Timeline:
    """`dates` holds a day for each row. Weeks are counted from the first day."""
    first, last = first_and_last(np.concatenate(experiment.by_group(dates)))
    if not first < last:
        raise InputError("The dates cover one day at most, so there is no change over time to show.")
    span = int((last - first).astype(np.int64)) + 1
    period = period or ("day" if span <= MOST_DAYS_SHOWN_SINGLY else "week")
    check_choice("period", period, DAYS_IN)
    count = -(-span // DAYS_IN[period])
    if count > MOST_PERIODS:
        raise InputError(
            f"The dates run from {first} to {last}: {count:,} {period}s, "
            f"and at most {MOST_PERIODS} are shown."
        )

    days = _days_after(first, dates, span)
    parts = split_into_parts(experiment, days // DAYS_IN[period], count)
    quick = replace(settings, resamples=min(settings.resamples, PERIOD_RESAMPLES))
    analyses = analyze_parts(
        experiment, parts, recipe, quick, default_fences(recipe), progress, judged_together=False
    )
    boundary = fit_groups(experiment, one_fence(experiment, recipe))[0].boundary
    periods = tuple(
        Period(
            str(first + np.timedelta64(index * DAYS_IN[period], "D")),
            tuple(Fit(group, boundary).flagged / group.size if group.size else None for group in part.groups),
            tuple(each.raw for each in analysis.comparisons) if analysis else (),
            tuple(each.treated for each in analysis.comparisons) if analysis else (),
        )
        for index, (part, analysis) in enumerate(zip(parts, analyses, strict=True))
    )
    del parts, analyses  # each holds a sorted copy of its rows
    used = np.concatenate(experiment.by_group(days))
    known = used[used >= 0]
    halves = np.where(days < 0, np.int8(-1), days > min(np.median(known), span - 2))
    return Timeline(period, periods, fading(experiment, halves, recipe, settings), len(used) - len(known))


def _days_after(first: np.datetime64, dates: Moments, span: int) -> NDArray[np.int16]:
    """-1 without a date. Small integers, as there may be millions."""
    days = (dates - first).view(np.int64)  # NaT becomes the least integer
    return np.clip(days, -1, span, out=days).astype(np.int16)


def fading(
    experiment: Experiment, halves: NDArray[np.int8], recipe: Recipe, settings: Settings
) -> tuple[Fading, ...]:
    """An effect fades when it is clear in the first half (code 0) and clearly weaker in the second (1)."""
    early, late = analyze_parts(
        experiment, split_into_parts(experiment, halves, 2), recipe, settings, default_fences(recipe)
    )
    if early is None or late is None:
        return ()
    found = []
    for before, after in zip(early.comparisons, late.comparisons, strict=True):
        p = p_effects_differ([before.treated, after.treated], len(early.comparisons))
        weaker = before.treated.direction * (before.treated.difference - after.treated.difference) > 0
        p = 1.0 if p is None else p
        found.append(Fading(before.treated, after.treated, p, weaker and p <= settings.alpha))
    return tuple(found)
