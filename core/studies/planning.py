"""How many users a test needs, for how long, and the smallest lift that it can detect."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from ..analysis import analyze
from ..checks import check_number
from ..errors import InputError
from ..experiment import Experiment, Group
from ..inference.intervals import NORMAL
from ..inference.settings import Settings
from ..outliers.recipe import Recipe

THINNED_VALUES = 40_000


@dataclass(frozen=True, kw_only=True)
class Goal:
    """A test with equal groups that should detect `lift` (a fraction, of either sign)."""

    lift: float = 0.05
    power: float = 0.8
    confidence: float = 0.95
    variants: int = 1
    daily_users: float | None = None  # over all groups

    def __post_init__(self) -> None:
        check_number("The lift to detect, as a fraction,", self.lift, -0.99, 100)
        check_number("The size of the lift to detect, as a fraction,", abs(self.lift), 1e-6, 100)
        check_number("power", self.power, 0.5, 0.999)
        check_number("confidence", self.confidence, 0.5, 0.999)
        check_number("variants", self.variants, 1, 19, whole=True)
        if self.daily_users is not None:
            check_number("Users a day", self.daily_users, 0.01, 1e12)

    @property
    def threshold(self) -> float:
        """The z that counts as significant, at Holm's strictest step."""
        return NORMAL.inv_cdf(1 - (1 - self.confidence) / self.variants / 2)


@dataclass(frozen=True)
class Plan:
    """The normal approximation for two equal groups."""

    goal: Goal
    difference: float  # what the goal's lift does to the metric
    std: float  # for each user, such that the difference's variance is 2 * std**2 / users
    step: float = 0  # 1 for a rate, whose exact test needs Fleiss's continuity correction

    def __post_init__(self) -> None:
        if not (self.std > 0 and self.difference):
            raise InputError("A plan needs a metric that varies, and a baseline other than zero.")

    @classmethod
    def for_mean(cls, goal: Goal, mean: float, std: float) -> Plan:
        check_number("The mean", mean, -1e80, 1e80)
        check_number("The standard deviation", std, 0, 1e80)
        return cls(goal, mean * goal.lift, std)

    @classmethod
    def for_rate(cls, goal: Goal, rate: float) -> Plan:
        check_number("The rate, as a fraction,", rate, 0, 1)
        lifted = rate * (1 + goal.lift)
        if lifted > 1:
            raise InputError("That lift would take the rate past 100%.")
        return cls(goal, lifted - rate, math.sqrt((rate * (1 - rate) + lifted * (1 - lifted)) / 2), step=1)

    def power(self, users: float) -> float:
        error = self.std * math.sqrt(2 / users)
        needed = self.goal.threshold * error + self.step / users
        return sum(NORMAL.cdf((sign * self.difference - needed) / error) for sign in (1, -1))

    @property
    def _reach(self) -> float:
        """The detectable difference times the square root of the users."""
        return (self.goal.threshold + NORMAL.inv_cdf(self.goal.power)) * self.std * math.sqrt(2)

    @property
    def users(self) -> int:
        """In each group: the n at which reach / sqrt(n) + step / n equals the difference."""
        gap = abs(self.difference)
        root = (self._reach + math.sqrt(self._reach**2 + 4 * gap * self.step)) / (2 * gap)
        return max(math.ceil(root**2), 2)

    @property
    def total_users(self) -> int:
        return self.users * (self.goal.variants + 1)

    @property
    def days(self) -> int | None:
        return None if self.goal.daily_users is None else math.ceil(self.total_users / self.goal.daily_users)

    def detectable_lift(self, users: float) -> float:
        """The smallest lift that this many users in each group detect with the goal's power."""
        check_number("Users in each group", users, 1, 1e15)
        return self.goal.lift * (self._reach / math.sqrt(users) + self.step / users) / abs(self.difference)

    def saving_over(self, other: Plan) -> float:
        return 1 - self.users / other.users


def plan_from_data(
    experiment: Experiment, recipe: Recipe, goal: Goal, settings: Settings | None = None
) -> tuple[Plan, Plan]:
    """The raw and the treated plan, from the control compared with a copy of itself that has the lift.

    So the plan carries the noise of the fences, and the part of the lift that a cap cuts off.
    """
    control = _thinned(experiment.groups[0])
    lifted = replace(control, name="The lifted copy", values=control.values * (1 + goal.lift))
    trial = replace(experiment, groups=(control, lifted))
    settings = replace(settings or Settings(), split=None)
    if experiment.is_rate:  # a higher rate means more ones, not larger ones
        plan = Plan.for_rate(goal, control.sample.mean())
        if experiment.unit or experiment.covariate:
            copy = (
                analyze(replace(trial, groups=(control, control)), recipe, settings).comparisons[0].raw_draws
            )
            plan = replace(
                plan, std=plan.std * _std(copy.difference.std(), control.unit_count) / control.sample.std()
            )
        return plan, plan
    result = analyze(trial, recipe, settings).comparisons[0]
    raw, treated = (
        Plan(goal, effect.difference, _std(draws.difference.std(), control.unit_count))
        for effect, draws in ((result.raw, result.raw_draws), (result.treated, result.treated_draws))
    )
    return raw, treated


def _thinned(group: Group) -> Group:
    """A large group as a short frequency table: its tails whole, and evenly spaced values between."""
    if group.size < 10 * THINNED_VALUES or group.units is not None or group.covariate is not None:
        return group
    tail = np.arange(THINNED_VALUES // 4)
    middle = np.linspace(len(tail), group.size - len(tail), THINNED_VALUES // 2).astype(np.int64)
    starts = np.concatenate([tail, middle, group.size - tail[::-1]])
    return Group(group.name, group.sample.value_at((starts[:-1] + starts[1:]) // 2), np.diff(starts))


def _std(difference_error: float, users: int) -> float:
    return float(difference_error) * math.sqrt(users / 2)
