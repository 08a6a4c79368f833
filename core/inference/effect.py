"""An effect: a difference and a lift, each with its interval, and a p-value."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal

import numpy as np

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


def decide_together[AnyOutcome: Outcome](outcomes: Sequence[AnyOutcome], alpha: float) -> list[AnyOutcome]:
    """Correct the verdicts of outcomes for their number, whether of variants, segments or metrics."""
    decided = list(outcomes)
    for name in ("raw", "treated", "plain_raw", "plain_treated"):
        places = [place for place, each in enumerate(decided) if getattr(each, name)]
        effects = decide([getattr(decided[place], name) for place in places], alpha)
        for place, effect in zip(places, effects, strict=True):
            change: dict[str, Any] = {name: effect}
            decided[place] = replace(decided[place], **change)
    return [replace(each, verdict=verdict(each.raw, each.treated, each.opposed_by)) for each in decided]
