"""Are the outliers themselves an effect? Compares how often each group passes one pooled fence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..experiment import Experiment
from ..notices import Gravity, Notice
from ..outliers.recipe import Recipe
from ..outliers.suggest import protective_cap
from ..outliers.treatment import Fit, fit_groups
from .effect import Effect, decide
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
    effect: Effect

    @property
    def notice(self) -> Notice:
        return Notice.of(
            "outlier_rates",
            Gravity.CAUTION if self.effect.significant else Gravity.DETAIL,
            test=self.test.name,
            test_share=self.test.share,
            control=self.control.name,
            control_share=self.control.share,
            significant=self.effect.significant,
        )


def one_fence(experiment: Experiment, recipe: Recipe) -> Recipe:
    """The recipe with the same fences for all groups; a cap that suits the data if it has no fences."""
    if recipe.keeps_all or not recipe.rule.refittable:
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
    effects = []
    for test in tests:
        below, above = _wilson_margins(test, z)
        difference = test.share - control.share
        effects.append(
            Effect(
                control_mean=control.share,
                test_mean=test.share,
                difference=difference,
                ci_low=difference - math.hypot(below, control_above),
                ci_high=difference + math.hypot(above, control_below),
                p_value=_p_value(control, test),
                significant=False,
            )
        )
    decided = decide(effects, 1 - confidence)
    return [RateComparison(control, test, effect) for test, effect in zip(tests, decided, strict=True)]


def _design_effect(fits: Sequence[Fit]) -> float:
    """How many rows count as one, because a user's rows are flagged together (Kish)."""
    rows = sum(fit.group.size for fit in fits)
    share = sum(fit.flagged for fit in fits) / rows
    if fits[0].group.units is None or share in (0, 1):
        return 1.0
    squares = sum(
        np.square(user_sums(fit.group, fit.boundary.flags(fit.group.judged) - share)).sum() for fit in fits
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
