"""An effect: a difference and a lift, each with its interval, and a p-value."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal, TypeVar

import numpy as np

from ..arrays import Floats
from ..sample import Sample
from . import intervals
from .estimate import Estimate
from .influence import treated_rows, user_sums
from .settings import Settings

# Only a report, which has checked the assignment, says "unreliable".
Verdict = Literal["higher", "lower", "inconclusive", "depends_on_outliers", "unreliable"]
End = Literal["largest", "smallest"]


@dataclass(frozen=True, kw_only=True)
class Effect:
    """Test minus control. With a quantile or a ratio, the means are that quantile or ratio.

    What is undefined is None. What a link left out of a minor effect is NaN.
    """

    control_mean: float = math.nan
    test_mean: float = math.nan
    difference: float
    ci_low: float
    ci_high: float
    lift: float | None = None  # as a fraction of the control's size, so its sign is the difference's
    lift_low: float | None = None
    lift_high: float | None = None
    p_value: float = math.nan
    p_adjusted: float = math.nan  # by Holm's method, over all comparisons made together
    significant: bool  # the interval excludes zero and the adjusted permutation test agrees
    error: float = math.nan  # the difference's standard error
    share_higher: float = math.nan  # of the resamples, in which the test is higher; ties count half

    @property
    def excludes_zero(self) -> bool:
        return self.ci_low > 0 or self.ci_high < 0

    @property
    def direction(self) -> Literal[-1, 0, 1]:
        """1 or -1 for a significant effect, otherwise 0."""
        return 0 if not self.significant else 1 if self.ci_low > 0 else -1


@dataclass(frozen=True)
class Outcome:
    """One variant against the control, with all values and under a recipe."""

    verdict: Verdict
    raw: Effect
    treated: Effect
    variance_saved: float | None = None  # by the covariate, as a share of the treated difference's variance
    _: KW_ONLY
    opposed_by: End | None = None  # the values that moved against the treated effect, enough to undo it
    # With a covariate, the two effects without its adjustment.
    plain_raw: Effect | None = None
    plain_treated: Effect | None = None

    @property
    def doubt(self) -> Literal["raw", "largest", "smallest"] | None:
        """Why the verdict depends on outliers: a significant raw effect, or an end that went against it."""
        if self.verdict != "depends_on_outliers":
            return None
        return "raw" if self.raw.significant else self.opposed_by


AnyOutcome = TypeVar("AnyOutcome", bound=Outcome)


def measure(estimate: Estimate, variant: int, draws: Floats, p_value: float, settings: Settings) -> Effect:
    """The effect of one variant. It is not significant until `decide` has seen its family."""
    control, test = estimate.value(0), estimate.value(variant)
    rounding = 1e-13 * max(abs(control), abs(test))  # draws that differ only by rounding do not exclude zero

    def bounds(values: Floats, observed: float, weights: tuple[float, float]) -> tuple[float, float]:
        return intervals.interval(
            values, _levels(estimate, variant, draws, values, observed, weights, settings)
        )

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
    variant: int,
    draws: Floats,
    values: Floats,
    observed: float,
    weights: tuple[float, float],
    settings: Settings,
) -> tuple[float, float]:
    if settings.interval == "percentile":
        return intervals.percentile_levels(settings.confidence)
    if settings.interval == "expanded":
        sizes = [estimate.fits[group].group.unit_count for group in (0, variant)]
        return intervals.expanded_levels(settings.confidence, draws.var(axis=1).tolist(), sizes)
    accelerated = 0.0
    if settings.quantile is None:  # the jackknife does not work for quantiles
        errors, skews = zip(*(_error_and_skew(estimate, group) for group in (0, variant)), strict=True)
        accelerated = intervals.acceleration(np.multiply(errors, weights).tolist(), skews)
    return intervals.bca_levels(settings.confidence, values, observed, accelerated)


def _error_and_skew(estimate: Estimate, group: int) -> tuple[float, float]:
    """The standard error and skewness of a group's treated mean: the jackknife in closed form."""
    fit, shape = estimate.fits[group], estimate.shapes[group]
    if fit.group.units is None:
        return shape.std / shape.size**0.5, shape.skewness / shape.size**0.5
    users = Sample.of(user_sums(fit.group, treated_rows(fit) - shape.statistic))
    return float(users.std()) * users.size**0.5 / fit.group.size, users.skewness() / users.size**0.5


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment (1979)."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in adjusted]


def decide(family: Sequence[Effect], alpha: float) -> list[Effect]:
    """Settle significance for comparisons made together."""
    return [
        replace(effect, p_adjusted=p, significant=effect.excludes_zero and p <= alpha)
        for effect, p in zip(family, holm([effect.p_value for effect in family]), strict=True)
    ]


def verdict(raw: Effect, treated: Effect, opposed_by: End | None = None) -> Verdict:
    if raw.direction and raw.direction != treated.direction:
        return "depends_on_outliers"
    if treated.direction and not raw.direction and opposed_by:
        return "depends_on_outliers"
    return "higher" if treated.direction > 0 else "lower" if treated.direction < 0 else "inconclusive"


def decide_together(outcomes: Sequence[AnyOutcome], alpha: float) -> list[AnyOutcome]:
    """Correct the verdicts of outcomes for their number, whether of variants, segments or metrics."""
    raws = decide([each.raw for each in outcomes], alpha)
    treateds = decide([each.treated for each in outcomes], alpha)
    return [
        replace(each, verdict=verdict(raw, treated, each.opposed_by), raw=raw, treated=treated)
        for each, raw, treated in zip(outcomes, raws, treateds, strict=True)
    ]
