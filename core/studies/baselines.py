"""What a lift would do to a metric: how far it moves, and how much its users vary."""

from dataclasses import dataclass, replace

import numpy as np

from ..analysis import analyze
from ..errors import InputError
from ..experiment import Experiment, Group
from ..inference.estimate import Estimate
from ..inference.noise import GroupNoise
from ..inference.settings import Settings
from ..outliers.recipe import Recipe
from ..outliers.treatment import fit_groups

LARGEST_RISE, LARGEST_FALL = 100.0, 0.99
# Fixed, so that what is measured does not depend on the lift that was asked for.
RISES, FALLS = (0.01, 0.1, 0.3, 0.6, 1, 2, 5, 20, LARGEST_RISE), (0.01, 0.1, 0.3, 0.6, LARGEST_FALL)
THINNED_VALUES = 40_000


@dataclass(frozen=True)
class Shift:
    """A group's variance is that of one user: divided by the users, it is the squared standard error."""

    difference: float
    control_variance: float
    test_variance: float


@dataclass(frozen=True)
class MeanBaseline:
    """A typed mean, whose spread a lift leaves as it is."""

    mean: float
    std: float

    def shift(self, lift: float) -> Shift:
        return Shift(self.mean * lift, self.std**2, self.std**2)


@dataclass(frozen=True)
class RateBaseline:
    rate: float
    inflation: float = 1  # of the variance: above 1 for repeat users, below it for a covariate

    def shift(self, lift: float) -> Shift:
        lifted = min(self.rate * (1 + lift), 1)
        return Shift(lifted - self.rate, *(self.inflation * p * (1 - p) for p in (self.rate, lifted)))


@dataclass(frozen=True)
class SampleBaseline:
    """A control group against copies of itself with every value lifted, under one recipe.

    So it carries the noise of the fences, and the part of a lift that a cap cuts off.
    """

    lifts: tuple[float, ...]  # their sizes, rising
    slopes: tuple[float, ...]  # the difference for each unit of lift
    control_stds: tuple[float, ...]
    test_stds: tuple[float, ...]

    def shift(self, lift: float) -> Shift:
        slope, control, test = (
            float(np.interp(abs(lift), self.lifts, curve))
            for curve in (self.slopes, self.control_stds, self.test_stds)
        )
        return Shift(slope * lift, control**2, test**2)


Baseline = MeanBaseline | RateBaseline | SampleBaseline


def measure_baselines(
    experiment: Experiment, recipe: Recipe, settings: Settings, *, rising: bool
) -> tuple[Baseline, Baseline]:
    """The control group's, with all values and under the recipe."""
    control = _thinned(experiment.groups[0])
    if control.sample.minimum == control.sample.maximum and control.denominators is None:
        raise InputError(
            f"A plan needs a metric that varies, and every value in {control.label} is the same."
        )
    twins = replace(experiment, groups=(control, replace(control, name="Its copy")))
    if experiment.is_rate:  # a higher rate means more ones, not larger ones
        if settings.quantile is not None:
            raise InputError("A quantile of a 0/1 metric cannot be planned for. Plan for its rate.")
        if any(fit.flagged for fit in fit_groups(twins, recipe)):
            raise InputError("A 0/1 metric has no outliers. Keep every value to plan for its rate.")
        rate = RateBaseline(control.sample.mean())
        if control.units is not None or experiment.covariate:
            variance = analyze(twins, recipe, settings).comparisons[0].raw.error ** 2 * control.unit_count / 2
            rate = replace(rate, inflation=variance / rate.shift(0).control_variance)
        return rate, rate
    analysis = analyze(twins, recipe, settings)
    lifts = RISES if rising else tuple(-fall for fall in FALLS)
    trials = [
        replace(twins, groups=(control, replace(twins.groups[1], values=control.values * (1 + lift))))
        for lift in lifts
    ]
    (comparison,) = analysis.comparisons
    return (
        _measured(analysis.raw, comparison.raw.error, lifts, trials, settings),
        _measured(analysis.treated, comparison.treated.error, lifts, trials, settings),
    )


def _measured(
    unlifted: Estimate, error: float, lifts: tuple[float, ...], trials: list[Experiment], settings: Settings
) -> SampleBaseline:
    """One bootstrap, with the standard `error`, sets the scale of the closed-form errors at every lift."""
    plain = GroupNoise.of(unlifted, 0, settings.quantile)
    if not (error and plain.error):
        raise InputError("A plan needs a figure that varies, and this one is the same in every resample.")
    scale = error / plain.error * (plain.users / 2) ** 0.5
    rows: list[tuple[float, ...]] = []
    for lift, trial in zip(lifts, trials, strict=True):
        try:
            estimate = Estimate.of(trial, unlifted.recipe, settings, None)
        except InputError:  # fixed fences leave nothing of a copy lifted this far
            if not rows:
                raise
            break
        stds = (scale * GroupNoise.of(estimate, group, settings.quantile).error for group in (0, 1))
        rows.append((abs(lift), estimate.difference(1) / lift, *stds))
    return SampleBaseline(*zip(*rows, strict=True))


def _thinned(group: Group) -> Group:
    """A large group as a short frequency table: its tails whole, and evenly spaced values between."""
    if group.size < 10 * THINNED_VALUES or any(
        beside is not None for beside in (group.units, group.covariate, group.denominators)
    ):
        return group
    tail = np.arange(THINNED_VALUES // 4)
    middle = np.linspace(len(tail), group.size - len(tail), THINNED_VALUES // 2).astype(np.int64)
    starts = np.concatenate([tail, middle, group.size - tail[::-1]])
    return Group(group.name, group.sample.value_at((starts[:-1] + starts[1:]) // 2), np.diff(starts))
