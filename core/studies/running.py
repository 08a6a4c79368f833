"""Where a watched test stands in its plan, and how any dated test's lift went from day to day."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from ..analysis import Analysis
from ..errors import InputError
from ..experiment import Experiment
from ..inference.boundary import Look, obrien_fleming
from ..inference.cuped import prepare_covariates
from ..inference.effect import Effect
from ..inference.estimate import Estimate
from ..inference.intervals import NORMAL
from ..inference.noise import Noise
from ..inference.settings import Settings
from ..inference.stopping import difference_ends, lift_ends, users_in
from ..metrics import Better
from ..outliers.recipe import Recipe
from ..outliers.suggest import suggest

PLANNED_Z = 3.0  # the mean z at the plan's end, for the lift that a watched test finds with 80% power
HOPELESS = 0.1
FURTHEST_END = 3650  # days
FEWEST_USERS = 10  # in each group, for a day to be drawn
FEWEST_POINTS, MOST_POINTS = 8, 30
MOST_WORK = 30_000_000  # rows times points, as each point sorts its rows

Point = tuple[float | None, float | None, float | None]  # a value, and its band's ends


@dataclass(frozen=True)
class Standing:
    """Users count all groups. The tuples have an entry for each variant."""

    users: int
    planned_users: int | None
    running: bool
    end: date | None  # when the plan will be reached, at the traffic so far
    hopeless: tuple[bool, ...]  # a win by the plan's end has become very unlikely
    overstated: tuple[bool, ...]  # found early, which favours lucky highs

    @property
    def share(self) -> float | None:
        return None if self.planned_users is None else self.users / self.planned_users

    @property
    def is_reached(self) -> bool:
        return self.planned_users is not None and self.users >= self.planned_users


@dataclass(frozen=True)
class Track:
    """One variant, with an entry for each day of the course. What is undefined or unbounded is None."""

    values: tuple[float | None, ...]
    lows: tuple[float | None, ...]
    highs: tuple[float | None, ...]

    @property
    def outside(self) -> tuple[bool, ...]:
        """For each day, whether its band excludes zero."""
        return tuple(
            (low or 0) > 0 or (high or 0) < 0 for low, high in zip(self.lows, self.highs, strict=True)
        )


@dataclass(frozen=True)
class Course:
    """The effect as it was known at the end of each day. The last point is the headline's."""

    first_day: date
    days: tuple[int, ...]  # after the first
    tracks: tuple[Track, ...]
    relative: bool  # lifts, or else differences
    watched: bool  # the bands hold for every look at once

    @property
    def dates(self) -> list[date]:
        return [self.first_day + timedelta(day) for day in self.days]


def is_fresh(days: Sequence[date], today: date) -> bool:
    """Whether the data ends today or yesterday. Or tomorrow, which may be today in its time zone."""
    return bool(days) and abs((today - days[-1]).days) <= 1


def standing(analysis: Analysis, days: Sequence[date] = (), better: Better | None = None) -> Standing | None:
    """`days` are all those of the test so far. None for a test that is looked at once."""
    settings = analysis.settings
    if not settings.is_watched:
        return None
    users, planned = settings.users_so_far or users_in(analysis.experiment.groups), settings.planned_users
    effects = [comparison.treated for comparison in analysis.comparisons]
    end, hopeless = None, (False,) * len(effects)
    if settings.running and planned is not None and users < planned:
        days_left = math.ceil((planned - users) * len(days) / users)
        end = days[-1] + timedelta(days_left) if days and days_left <= FURTHEST_END else None
        hopeless = tuple(_is_hopeless(each, users / planned, settings.alpha, better) for each in effects)
    is_early = planned is None or users < planned
    overstated = tuple(is_early and each.significant for each in effects)
    return Standing(users, planned, settings.running, end, hopeless, overstated)


def _is_hopeless(effect: Effect, share: float, alpha: float, better: Better | None) -> bool:
    if effect.significant or not effect.error:
        return False
    sides = {"higher": (1,), "lower": (-1,), None: (1, -1)}[better]
    return all(
        chance_to_win(side * effect.difference / effect.error, share, alpha) < HOPELESS for side in sides
    )


def chance_to_win(z: float, share: float, alpha: float) -> float:
    """Of passing the boundary by the plan's end, with the planned lift, or the one seen if larger."""
    gap, left = obrien_fleming(alpha) - z * math.sqrt(share), 1 - share
    drift = max(PLANNED_Z, z / math.sqrt(share))
    if gap <= 0:
        return 1.0
    from scipy.special import log_ndtr

    # The chance that Brownian motion with this drift covers the gap in the time left.
    ends_beyond = NORMAL.cdf((drift * left - gap) / math.sqrt(left))
    return ends_beyond + math.exp(2 * drift * gap + log_ndtr((-drift * left - gap) / math.sqrt(left)))


def course(
    as_of: Iterable[tuple[date, Experiment]],
    analysis: Analysis,
    recipe: Recipe | None,
    days: Sequence[date],
) -> Course | None:
    """Without a recipe, each day takes the one suggested on that day. None with fewer than two points."""
    if len(days) < 2:
        return None
    settings, headlines = analysis.settings, [comparison.treated for comparison in analysis.comparisons]
    relative = all(effect.lift is not None for effect in headlines)
    # A bootstrap for each day would be slow. The headline's shows what closed-form errors leave out.
    scales = {}
    for arm, effect in enumerate(headlines, 1):
        error = Noise.of(analysis.treated, arm, settings.quantile).error
        scales[arm] = effect.error / error if error else 1.0
    # Users without a value are taken to arrive in step with the others.
    users = settings.users_so_far or users_in(analysis.experiment.groups)
    users_per_measured = users / _measured(analysis.experiment)
    wanted = _days_to_draw(days, sum(len(group.values) for group in analysis.experiment.groups))

    points: dict[date, list[Point]] = {}
    for day, known in as_of:
        if day >= days[-1]:
            break
        if day not in wanted or any(group.unit_count < FEWEST_USERS for group in known.groups):
            continue
        try:
            covariates = prepare_covariates(known) if settings.quantile is None else None
            estimate = Estimate.of(known, recipe or suggest(known).recipe, settings, covariates)
        except InputError:  # the recipe leaves too little of so few values
            continue
        z = _threshold(settings, _measured(known) * users_per_measured)
        points[day] = [
            _point(estimate, arm, settings.quantile, scale, z, relative) for arm, scale in scales.items()
        ]
    if not points:
        return None
    points[days[-1]] = [
        (each.lift, each.lift_low, each.lift_high)
        if relative
        else (each.difference, each.ci_low, each.ci_high)
        for each in headlines
    ]
    tracks = tuple(Track(*zip(*own, strict=True)) for own in zip(*points.values(), strict=True))
    return Course(
        days[0], tuple((day - days[0]).days for day in points), tracks, relative, settings.is_watched
    )


def _days_to_draw(days: Sequence[date], rows: int) -> set[date]:
    count = min(max(MOST_WORK // rows, FEWEST_POINTS), MOST_POINTS, len(days))
    return {days[round(place)] for place in np.linspace(0, len(days) - 1, count)}


def _measured(experiment: Experiment) -> int:
    return sum(group.unit_count for group in experiment.groups)


def _threshold(settings: Settings, users: float) -> float:
    if settings.is_watched:
        return Look(users, settings.planned_users).threshold(settings.alpha)
    return -NORMAL.inv_cdf(settings.alpha / 2)


def _point(
    estimate: Estimate, arm: int, quantile: float | None, scale: float, z: float, relative: bool
) -> Point:
    noise = Noise.of(estimate, arm, quantile)
    noise = replace(noise, error=noise.error * scale)
    control, difference = estimate.value(0), estimate.difference(arm)
    value = difference if not relative else difference / abs(control) if control else None
    if not noise.error:
        return value, None, None
    ends = difference_ends(difference, noise, z, is_clear=noise.score(difference) >= z)
    band = lift_ends(control, difference, ends, noise.control_share) if relative else ends
    return (value, *band) if band else (value, None, None)
