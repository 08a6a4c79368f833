"""How many users a test needs, for how long, and the smallest lift that it can detect."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ..checks import check_number
from ..errors import InputError
from ..experiment import Experiment
from ..formats import counted, percent
from ..inference.boundary import chances_of_stopping, planned_threshold, smallest
from ..inference.intervals import NORMAL
from ..inference.settings import MOST_USERS, Settings
from ..inference.stopping import fixed, users_in
from ..outliers.recipe import Recipe
from .baselines import LARGEST_FALL, LARGEST_RISE, Baseline, MeanBaseline, RateBaseline, measure_baselines

SMALLEST_LIFT = 1e-6
LOOKS = 14  # with 7 or 28, the power differs by a point

Counted = Literal["users", "buyers", "orders", "days"]


@dataclass(frozen=True, kw_only=True)
class Goal:
    """A test that should detect `lift` (a fraction, of either sign)."""

    lift: float = 0.05
    power: float = 0.8
    confidence: float = 0.95
    variants: int = 1  # follows the split, when that has more shares
    daily_users: float | None = None  # over all groups
    split: tuple[float, ...] | None = None  # control first; equal unless given
    daily_looks: bool = False  # the test will be watched, and stopped once it passes its boundary

    def __post_init__(self) -> None:
        check_number("The lift to detect, as a fraction,", self.lift, -LARGEST_FALL, LARGEST_RISE)
        if abs(self.lift) < SMALLEST_LIFT:
            raise InputError(f"The lift to detect cannot be {percent(self.lift)}: no test is large enough.")
        check_number("The power, as a fraction,", self.power, 0.5, 0.999)
        check_number("The confidence, as a fraction,", self.confidence, 0.5, 0.999)
        if self.daily_users is not None:
            check_number("Users a day", self.daily_users, 0.01, 1e12)
        if (split := Settings(split=self.split).split) is not None:
            object.__setattr__(self, "split", split)
            if self.variants == 1 and len(split) > 2:
                object.__setattr__(self, "variants", len(split) - 1)
        check_number("The variants", self.variants, 1, 19, whole=True)
        object.__setattr__(self, "variants", int(self.variants))
        if split is not None and len(split) != self.variants + 1:
            raise InputError(f"The split has {counted(len(split), 'share')} for {self.variants + 1} groups.")

    @property
    def alpha(self) -> float:
        """At Holm's strictest step."""
        return (1 - self.confidence) / self.variants

    @property
    def weights(self) -> tuple[float, ...]:
        """Each group's users for each user in the smallest group."""
        split = self.split or (1,) * (self.variants + 1)
        return tuple(share / min(split) for share in split)

    @property
    def is_even(self) -> bool:
        return max(self.weights) == 1


@dataclass(frozen=True)
class Plan:
    """By the normal approximation. A number of `users` is that of each group, or else of the smallest."""

    goal: Goal
    baseline: Baseline
    coverage: float = 1  # the share of users who give a value, as only buyers give an order's
    counts: Counted = "users"  # what the plan's sizes stand for
    traffic: float | None = None  # how many of those came in a day, by the data's dates

    def __post_init__(self) -> None:
        if self.goal.lift > self._largest_lift(1) * (1 + 1e-12):
            raise InputError("That lift would take the rate past 100%.")
        if not self.baseline.shift(self.goal.lift).difference:
            raise InputError("A lift is relative, so a plan needs a baseline other than zero.")
        if self.power(MOST_USERS / sum(self.goal.weights)) < self.goal.power:
            raise InputError("That lift is too small for a metric this noisy: no test is large enough.")

    @classmethod
    def for_mean(cls, goal: Goal, mean: float, std: float) -> Plan:
        check_number("The mean", mean, -1e80, 1e80)
        check_number("The standard deviation", std, 0, 1e80)
        if not (std**2):
            raise InputError("A plan needs a metric that varies: the standard deviation must be above zero.")
        return cls(goal, MeanBaseline(mean, std))

    @classmethod
    def for_rate(cls, goal: Goal, rate: float) -> Plan:
        check_number("The rate, as a fraction,", rate, 0, 1)
        if rate in (0, 1):
            raise InputError(f"A plan needs a rate above 0% and below 100%, not {percent(rate)}.")
        return cls(goal, RateBaseline(rate))

    def _largest_lift(self, sign: float) -> float:
        if sign < 0:
            return LARGEST_FALL
        return (
            min(1 / self.baseline.rate - 1, LARGEST_RISE)
            if isinstance(self.baseline, RateBaseline)
            else LARGEST_RISE
        )

    def _chances(self, users: float, lift: float) -> list[float]:
        """For each look, the chance that the smallest variant is first found to differ there."""
        goal, shift = self.goal, self.baseline.shift(lift)
        control, test = (
            users * self.coverage * weight for weight in (goal.weights[0], min(goal.weights[1:]))
        )
        z = -NORMAL.inv_cdf(goal.alpha / 2)
        error = math.sqrt(shift.control_variance / control + shift.test_variance / test)
        # Both shuffling and the interval must rule out zero, and with unequal groups their errors differ.
        # The interval's counts as it is at a barely significant lift, which is part of the planned one.
        shuffled = math.sqrt(shift.control_variance / test + shift.test_variance / control)
        judged_by = shuffled + max(error - shuffled, 0) * z / (z + NORMAL.inv_cdf(goal.power))
        limits = [z]
        if goal.daily_looks:
            limits = [planned_threshold(goal.alpha, look / LOOKS) for look in range(1, LOOKS + 1)]
        # An exact test of whole numbers needs Fleiss's continuity correction.
        step = (1 / control + 1 / test) / 2 if isinstance(self.baseline, RateBaseline) else 0
        limits = [min((limit * judged_by + step) / error, 40) for limit in limits]
        return chances_of_stopping(limits, abs(shift.difference) / error)

    def power(self, users: float) -> float:
        return sum(self._chances(users, self.goal.lift))

    @cached_property
    def users(self) -> int:
        return max(math.ceil(smallest(lambda users: self.power(users) >= self.goal.power, 1, MOST_USERS)), 2)

    @property
    def group_users(self) -> tuple[int, ...]:
        return tuple(math.ceil(round(self.users * weight, 6)) for weight in self.goal.weights)

    @property
    def total_users(self) -> int:
        return sum(self.group_users)

    @property
    def days(self) -> int | None:
        """A day's users say nothing of how long it takes to gather buyers."""
        daily = (self.goal.daily_users if self.counts == "users" else None) or self.traffic
        return None if daily is None else math.ceil(self.total_users / daily)

    @property
    def fewest_days(self) -> int | None:
        """If every one of the goal's daily users counted."""
        return None if self.goal.daily_users is None else math.ceil(self.total_users / self.goal.daily_users)

    @property
    def expected_share(self) -> float:
        """How much of the plan is run on average, if the lift is real and the test stops once it is found."""
        chances = self._chances(self.users, self.goal.lift)
        return 1 - sum(chance * (1 - look / len(chances)) for look, chance in enumerate(chances, 1))

    def detectable_lift(self, users: float) -> float | None:
        """The smallest lift, in the goal's direction, found with the goal's power. None when no lift is."""
        check_number("The users in a group", users, 2, MOST_USERS)
        sign = math.copysign(1, self.goal.lift)

        def is_found(size: float) -> bool:
            return sum(self._chances(users, sign * size)) >= self.goal.power

        # Power can fall again at huge lifts, which fences cut off; so look for the first that is found.
        sizes = np.geomspace(1e-12, self._largest_lift(sign), 60).tolist()
        found = next(filter(is_found, sizes), None)
        return None if found is None else sign * smallest(is_found, sizes[0], found)

    def saving_over(self, other: Plan) -> float:
        return 1 - self.users / other.users


def plan_from_data(
    experiment: Experiment,
    recipe: Recipe,
    goal: Goal,
    settings: Settings | None = None,
    *,
    assigned: int | None = None,
    days: int | None = None,
) -> tuple[Plan, Plan]:
    """The plans with all values and under the recipe, for a test whose control is like this one's.

    `assigned` is the number of users in all groups, when the data holds only some of them, such as buyers.
    `days` is how long the data took to gather, which gives the traffic unless the goal does.
    """
    settings = settings or Settings()
    goal = replace(goal, split=goal.split or settings.split)
    baselines = measure_baselines(
        experiment, recipe, replace(fixed(settings), split=None), rising=goal.lift > 0
    )
    raw, treated = (plan_for(each, experiment, goal, assigned=assigned, days=days) for each in baselines)
    return raw, treated


def plan_for(
    baseline: Baseline, experiment: Experiment, goal: Goal, *, assigned: int | None, days: int | None
) -> Plan:
    """Count in assigned users where their number is known, and otherwise in what the data holds."""
    measured = sum(group.unit_count for group in experiment.groups)
    counts: Counted = "users"
    if experiment.rows_are == "days":
        if goal.daily_users is not None:
            raise InputError(
                "Each row of the data is a day, so the plan counts days: leave out the users a day."
            )
        return Plan(goal, baseline, counts="days")
    if assigned is not None:
        users: float = assigned
    elif experiment.rows_are == "users":
        users = users_in(experiment.groups)
    elif goal.daily_users is not None and days is not None:
        users = max(goal.daily_users * days, measured)
    else:
        users, counts = measured, "buyers" if experiment.unit else "orders"
    return Plan(goal, baseline, measured / users, counts, None if days is None else users / days)
