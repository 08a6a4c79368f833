"""Where a watched test stands in its plan, and how any dated test's lift went from day to day."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from itertools import starmap, takewhile

import numpy as np

from ..analysis import Analysis
from ..errors import InputError
from ..experiment import Experiment
from ..inference.boundary import Look, obrien_fleming
from ..inference.cuped import prepare_covariates
from ..inference.effect import Effect
from ..inference.estimate import Estimate
from ..inference.health import check_comparable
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


@dataclass(frozen=True)
class PastDay:
    """What was known at the end of a day."""

    day: date
    measured: int  # users with a value
    control: float
    variants: tuple[tuple[float, Noise], ...]  # each one's difference from the control, and its noise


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


def look_back(
    as_of: Callable[[Sequence[date]], Iterable[tuple[date, Experiment]]],
    whole: Experiment,
    recipe: Recipe | None,
    settings: Settings,
    days: Sequence[date],
) -> list[PastDay]:
    """Up to 30 days before the last, for which `as_of` gives the experiment.

    Without a recipe, each day takes the one suggested on that day.
    """
    check_comparable(whole, settings)
    wanted = _days_to_draw(days, sum(len(group.values) for group in whole.groups))
    before_last = takewhile(lambda own: own[0] < days[-1], as_of(wanted))
    return list(filter(None, starmap(partial(_past_day, recipe, settings), before_last)))


def _past_day(recipe: Recipe | None, settings: Settings, day: date, known: Experiment) -> PastDay | None:
    if any(group.unit_count < FEWEST_USERS for group in known.groups):
        return None
    try:
        covariates = prepare_covariates(known) if settings.quantile is None else None
        estimate = Estimate.of(known, recipe or suggest(known).recipe, settings, covariates)
    except InputError:  # the recipe leaves too little of so few values
        return None
    arms = range(1, len(known.groups))
    variants = tuple((estimate.difference(arm), Noise.of(estimate, arm, settings.quantile)) for arm in arms)
    return PastDay(day, _measured(known), estimate.value(0), variants)


def course(past: Sequence[PastDay], analysis: Analysis, days: Sequence[date]) -> Course | None:
    """None without a past."""
    if not past:
        return None
    settings, headlines = analysis.settings, [comparison.treated for comparison in analysis.comparisons]
    relative = all(effect.lift is not None for effect in headlines)
    # Users without a value are taken to arrive in step with the others.
    users = settings.users_so_far or users_in(analysis.experiment.groups)
    users_per_measured = users / _measured(analysis.experiment)
    thresholds = [_threshold(settings, each.measured * users_per_measured) for each in past]

    tracks = []
    for variant, effect in enumerate(headlines):
        # A bootstrap for each day would be slow. The headline's shows what closed-form errors leave out.
        error = Noise.of(analysis.treated, variant + 1, settings.quantile).error
        scale = effect.error / error if error else 1.0
        points = [
            _point(each.control, *each.variants[variant], scale, z, relative)
            for each, z in zip(past, thresholds, strict=True)
        ]
        points.append(
            (effect.lift, effect.lift_low, effect.lift_high)
            if relative
            else (effect.difference, effect.ci_low, effect.ci_high)
        )
        tracks.append(Track(*zip(*points, strict=True)))
    after_first = tuple((day - days[0]).days for day in (*(each.day for each in past), days[-1]))
    return Course(days[0], after_first, tuple(tracks), relative, settings.is_watched)


def _days_to_draw(days: Sequence[date], rows: int) -> list[date]:
    count = min(max(MOST_WORK // rows, FEWEST_POINTS), MOST_POINTS, len(days))
    return [days[round(place)] for place in np.linspace(0, len(days) - 1, count)]


def _measured(experiment: Experiment) -> int:
    return sum(group.unit_count for group in experiment.groups)


def _threshold(settings: Settings, users: float) -> float:
    if settings.is_watched:
        return Look(users, settings.planned_users).threshold(settings.alpha)
    return -NORMAL.inv_cdf(settings.alpha / 2)


def _point(control: float, difference: float, noise: Noise, scale: float, z: float, relative: bool) -> Point:
    noise = replace(noise, error=noise.error * scale)
    value = difference if not relative else difference / abs(control) if control else None
    if not noise.error:
        return value, None, None
    ends = difference_ends(difference, noise, z, is_clear=noise.score(difference) >= z)
    band = lift_ends(control, difference, ends, noise.control_share) if relative else ends
    return (value, *band) if band else (value, None, None)
