"""Where a bootstrap interval claims more than the data shows. Each step only ever widens it."""

import math
from dataclasses import replace

from ..sample import Sample
from .effect import Effect
from .intervals import NORMAL


def for_unseen_values(
    effect: Effect, seen: Sample, sizes: tuple[int | None, int | None], alpha: float
) -> Effect:
    """Resamples of a constant group never vary, yet a share of its users may well differ.

    `sizes` counts the users of the control and of the test, where that group is constant. The share is
    the exact binomial bound, and those users are taken to be like the other values in `seen`. Margins
    add as in Newcombe's interval (1998).
    """
    below, above = effect.difference - effect.ci_low, effect.ci_high - effect.difference
    for size, level, sign in zip(sizes, (effect.control_mean, effect.test_mean), (-1, 1), strict=True):
        if size is None:
            continue
        share = -math.expm1(math.log(alpha / 2) / size)
        fall, rise = (share * reach for reach in _typical_reach(seen, level)[::sign])
        below, above = math.hypot(below, fall), math.hypot(above, rise)
    return _at_least(effect, effect.difference - below, effect.difference + above)


def _typical_reach(seen: Sample, level: float) -> tuple[float, float]:
    """How far the middle one of the lower values, and of the higher ones, lies from a level."""
    lower, higher = seen.count_below(level), seen.count_above(level)
    return (
        level - float(seen.value_at(lower // 2)) if lower else 0.0,
        float(seen.value_at(seen.size - 1 - higher // 2)) - level if higher else 0.0,
    )


def for_ties(effect: Effect, seen: Sample) -> Effect:
    """A quantile on a tie moves in steps, so it is known to half a step at best."""
    level = effect.control_mean
    neighbors = seen.value_at(seen.count_below(level) - 1), seen.value_at(seen.size - seen.count_above(level))
    step = min((abs(float(value) - level) for value in neighbors if value != level), default=0.0)
    return _at_least(effect, effect.ci_low - step / 2, effect.ci_high + step / 2)


def to_agree_with_test(effect: Effect, alpha: float) -> Effect:
    """If the permutation test cannot rule zero out, the interval must not.

    Its near end moves to where the p-value puts it (Altman and Bland, 2011), but no further past zero
    than the estimate lies before it.
    """
    if not effect.excludes_zero or effect.p_value <= alpha:
        return effect
    needed = NORMAL.inv_cdf(1 - alpha / 2)
    found = max(NORMAL.inv_cdf(1 - effect.p_value / 2), needed / 2)
    end = effect.difference * (1 - needed / found)
    return _at_least(effect, min(end, 0.0), max(end, 0.0))


def _at_least(effect: Effect, low: float, high: float) -> Effect:
    """The effect with intervals that reach these differences."""
    lift_low, lift_high = effect.lift_low, effect.lift_high
    if lift_low is not None and low < effect.ci_low:
        lift_low = min(lift_low, low / abs(effect.control_mean))
    if lift_high is not None and high > effect.ci_high:
        lift_high = max(lift_high, high / abs(effect.control_mean))
    return replace(
        effect,
        ci_low=min(effect.ci_low, low),
        ci_high=max(effect.ci_high, high),
        lift_low=lift_low,
        lift_high=lift_high,
    )
