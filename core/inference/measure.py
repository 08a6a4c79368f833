"""From an estimate and its draws to an effect."""

import numpy as np

from ..arrays import Floats
from ..experiment import Experiment
from . import intervals, stopping, widening
from .effect import Effect
from .estimate import Estimate
from .settings import Settings


def measure(
    experiment: Experiment,
    estimate: Estimate,
    arm: int,
    draws: Floats,
    p_value: float,
    settings: Settings,
) -> Effect:
    """The effect of one variant. It is not significant until `decide` has seen its family."""
    effect = from_draws(estimate, arm, draws, p_value, settings)
    if settings.quantile is not None:
        if effect.ci_low == effect.ci_high:
            effect = widening.for_ties(effect, experiment.pooled)
    elif not experiment.is_ratio and not all(estimate.shapes[group].std for group in (0, arm)):
        control, test = (
            None if estimate.shapes[group].std else experiment.groups[group].unit_count for group in (0, arm)
        )
        effect = widening.for_unseen_values(effect, experiment.pooled, (control, test), settings.alpha)
    return stopping.valid(widening.to_agree_with_test(effect, settings.alpha), estimate, arm, settings)


def from_draws(estimate: Estimate, arm: int, draws: Floats, p_value: float, settings: Settings) -> Effect:
    """The effect with the bootstrap's own interval."""
    control, test = estimate.value(0), estimate.value(arm)
    rounding = 1e-13 * max(abs(control), abs(test))  # draws that differ only by rounding do not exclude zero

    def bounds(values: Floats, observed: float, weights: tuple[float, float]) -> tuple[float, float]:
        return intervals.interval(values, _levels(estimate, arm, draws, values, observed, weights, settings))

    differences = draws[1] - draws[0]
    differences[np.abs(differences) <= rounding] = 0
    low, high = bounds(differences, test - control, (-1, 1))

    lift = lift_low = lift_high = None
    if abs(control) > rounding:
        lift = (test - control) / abs(control)
        # Where a resampled control reaches zero or changes sign, the lift has no bound.
        base = draws[0] * np.sign(control)
        lifts = np.divide(
            differences, base, out=np.where(differences < 0, -np.inf, np.inf), where=base > rounding
        )
        ends = bounds(lifts, lift, (-test / control, 1))
        if np.isfinite(ends).all():
            lift_low, lift_high = ends
    return Effect(
        control_mean=control,
        test_mean=test,
        difference=test - control,
        ci_low=low,
        ci_high=high,
        lift=lift,
        lift_low=lift_low,
        lift_high=lift_high,
        p_value=p_value,
        p_adjusted=p_value,
        significant=False,
        error=float(differences.std()),
        share_higher=float(1 + np.sign(differences).mean()) / 2,
    )


def _levels(
    estimate: Estimate,
    arm: int,
    draws: Floats,
    values: Floats,
    observed: float,
    weights: tuple[float, float],
    settings: Settings,
) -> tuple[float, float]:
    if settings.interval == "percentile":
        return intervals.percentile_levels(settings.confidence)
    if settings.interval == "expanded":
        sizes = [estimate.fits[group].group.unit_count for group in (0, arm)]
        return intervals.expanded_levels(settings.confidence, draws.var(axis=1).tolist(), sizes)
    accelerated = 0.0
    if settings.quantile is None:  # the jackknife does not work for quantiles
        errors, skews = zip(*(estimate.error_and_skew(group) for group in (0, arm)), strict=True)
        accelerated = intervals.acceleration(np.multiply(errors, weights).tolist(), skews)
    return intervals.bca_levels(settings.confidence, values, observed, accelerated)
