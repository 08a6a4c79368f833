"""Are the outliers themselves an effect? Compares how often each group passes one pooled fence."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..experiment import Experiment
from ..formats import percent
from ..outliers.recipe import Recipe
from ..outliers.rules import KNN
from ..outliers.suggest import protective_cap
from ..outliers.treatment import Fit, fit_groups
from .effect import holm
from .influence import user_sums
from .intervals import NORMAL


@dataclass(frozen=True)
class Rate:
    name: str
    flagged: int
    share: float
    size: float  # in independent values: fewer than the rows when a user's rows are flagged together


@dataclass(frozen=True)
class RateComparison:
    control: Rate
    test: Rate
    difference: float
    ci_low: float
    ci_high: float
    p_value: float
    significant: bool

    def sentence(self) -> str:
        rates = (
            f"{percent(self.test.share)} of its values against {percent(self.control.share)} in "
            f"{self.control.name}"
        )
        if not self.significant:
            return f"{self.test.name} has about as many extreme values as chance would give it: {rates}."
        return (
            f"{self.test.name} has {'more' if self.difference > 0 else 'fewer'} extreme values than "
            "chance explains: "
            f"{rates} lie beyond the same fence. That may be an effect of the test, "
            "which treating them would hide."
        )


def one_fence(experiment: Experiment, recipe: Recipe) -> Recipe:
    """The recipe with the same fences for all groups; a cap that suits the data if it has no fences."""
    if recipe.keeps_all or isinstance(recipe.rule, KNN):
        return protective_cap(experiment)
    return replace(recipe, scope="pooled")


def compare_outlier_rates(experiment: Experiment, recipe: Recipe, confidence: float) -> list[RateComparison]:
    return compare_rates(fit_groups(experiment, one_fence(experiment, recipe)), confidence)


def compare_rates(fits: Sequence[Fit], confidence: float) -> list[RateComparison]:
    """Newcombe's interval (1998) and the score test with continuity correction, Holm-adjusted."""
    clustering = _design_effect(fits)
    control, *tests = (
        Rate(f.group.label, f.flagged, f.flagged / f.group.size, f.group.size / clustering) for f in fits
    )
    z = NORMAL.inv_cdf((1 + confidence) / 2)
    control_below, control_above = _wilson_margins(control, z)
    comparisons = []
    for test, p in zip(tests, holm([_p_value(control, test) for test in tests]), strict=True):
        below, above = _wilson_margins(test, z)
        difference = test.share - control.share
        low, high = (
            difference - math.hypot(below, control_above),
            difference + math.hypot(above, control_below),
        )
        comparisons.append(
            RateComparison(control, test, difference, low, high, p, p <= 1 - confidence and low * high > 0)
        )
    return comparisons


def _design_effect(fits: Sequence[Fit]) -> float:
    """How many rows count as one, because a user's rows are flagged together (Kish)."""
    rows = sum(fit.group.size for fit in fits)
    share = sum(fit.flagged for fit in fits) / rows
    if fits[0].group.units is None or share in (0, 1):
        return 1.0
    squares = sum(
        np.square(user_sums(fit.group, fit.boundary.flags(fit.group.values) - share)).sum() for fit in fits
    )
    return max(1.0, float(squares) / (rows * share * (1 - share)))


def _wilson_margins(rate: Rate, z: float) -> tuple[float, float]:
    pull = z**2 / rate.size
    centre = (rate.share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * rate.share * (1 - rate.share) + pull**2 / 4) / (1 + pull)
    return rate.share - centre + reach, centre + reach - rate.share


def _p_value(control: Rate, test: Rate) -> float:
    share = (control.share * control.size + test.share * test.size) / (control.size + test.size)
    scale = 1 / control.size + 1 / test.size
    gap = abs(test.share - control.share) - scale / 2
    return 2 * NORMAL.cdf(-gap / math.sqrt(share * (1 - share) * scale)) if gap > 0 else 1.0
