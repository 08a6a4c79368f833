"""The suggested recipe. It looks at the data's shape, never at which group is which or which is ahead."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..experiment import Experiment
from ..notices import Gravity, Notice
from ..sample import Sample
from .recipe import RAW, Recipe
from .rules import IQR, Bounds, Percentile
from .scales import scale_with_codes

FEW_VALUES = 20
FEW_IN_TAIL = 100  # non-zero values; fewer place their quartiles too loosely for a tight cap
SKEWED = 0.2  # decile skewness: 0 for a bell curve, 0.57 for a lognormal with sigma 1
OUTWEIGHS = 3  # times the weight that nine users in ten stay within
MOST_CAPPED = 0.1
NORMAL_SHARE_BEYOND_FENCES = 0.007  # of a bell curve, outside Tukey's 1.5 IQR
NORMAL_SHARE_FAR_OUT = 2.3e-6  # outside 3 IQR

CAP_LONG_TAIL = Recipe(IQR(k=1), "cap", scope="pooled", side="upper", ignore_zeros=True, log=True)
CAP_FEW_IN_TAIL = replace(CAP_LONG_TAIL, rule=IQR(k=2.2))
CAP_FAR_VALUES = Recipe(IQR(k=3), "cap", scope="pooled", ignore_zeros=True)
CAP_HEAVIEST = Recipe(Percentile(0, 99), "cap", scope="pooled", side="upper", ignore_zeros=True)
REMOVE_STRAYS = Recipe(IQR(k=1.1), "remove")
REMOVE_FAR_STRAYS = Recipe(IQR(k=3), "remove")


@dataclass(frozen=True)
class Suggestion:
    recipe: Recipe
    reason: Notice


def _because(recipe: Recipe, code: str, **facts: object) -> Suggestion:
    return Suggestion(recipe, Notice.of(code, Gravity.DETAIL, **facts))


def suggest(experiment: Experiment) -> Suggestion:
    pooled, samples = experiment.pooled, [group.sample for group in experiment.groups]
    if experiment.is_ratio:
        return _for_ratio(pooled)
    if ends := scale_with_codes(experiment):
        return _because(Recipe(Bounds(*ends), "remove"), "off_the_scale", low=ends[0], high=ends[1])
    if _is_few_valued(pooled):
        return _because(RAW, "few_values")

    mostly_zero = experiment.is_mostly_zero
    skew = sum(sample.size * _decile_skewness(sample) for sample in samples) / pooled.size
    if (mostly_zero or skew > SKEWED) and _has_little_below_zero(pooled):
        return _because(_long_tail_cap(pooled), "long_tail", mostly_zero=mostly_zero)
    is_lopsided = mostly_zero or abs(skew) > SKEWED
    removal = None if is_lopsided else _removal_of_strays(samples)
    if not (is_lopsided or removal):
        return _because(RAW, "evenly_spread")
    # Repeated zeros are users who did nothing, and a bell's fences would take them for strays.
    has_zeros = pooled.count_equal(0) >= max(5, 0.005 * pooled.size)
    if removal is None or has_zeros or any(_has_tied_quartile(sample) for sample in samples):
        return _because(CAP_FAR_VALUES, "lopsided")
    return _because(removal, "bell_with_strays")


def _long_tail_cap(pooled: Sample) -> Recipe:
    return CAP_LONG_TAIL if pooled.count_above(0) >= FEW_IN_TAIL else CAP_FEW_IN_TAIL


def _for_ratio(weights: Sample) -> Suggestion:
    """Only heavy users can sway a ratio of sums."""
    active = weights.positive()
    if not active.size or active.maximum <= OUTWEIGHS * active.value_at((active.size - 1) * 0.9):
        return _because(RAW, "even_weights")
    cap = _long_tail_cap(weights)
    _, upper, has_spread = cap.fit_fences(weights)
    # Where most users have the same denominator, the quartiles sit on that tie and place no useful fence.
    if not has_spread or active.count_above(upper) > MOST_CAPPED * active.size:
        cap = (
            CAP_HEAVIEST if active.size >= 5 * FEW_IN_TAIL else replace(CAP_HEAVIEST, rule=Percentile(0, 95))
        )
    return _because(cap, "heavy_users")


def protective_cap(experiment: Experiment) -> Recipe:
    """A pooled cap that suits the data's shape, for uses where no row may be lost."""
    suggested = suggest(experiment).recipe
    if suggested.treatment == "cap" or isinstance(suggested.rule, Bounds):
        return replace(suggested, treatment="cap")
    return replace(CAP_FAR_VALUES, side="upper") if experiment.is_ratio else CAP_FAR_VALUES


def _is_few_valued(pooled: Sample) -> bool:
    """A short scale whose values repeat, with no rare value far off either end (a rating of 999)."""
    distinct = pooled.distinct(limit=FEW_VALUES)
    if len(distinct) <= 2:
        return True
    if len(distinct) > FEW_VALUES:
        return False
    is_scale = bool(np.all(np.isin(distinct, np.arange(11))))
    nonzero = pooled.seen_as(ignore_zeros=True, log=False)
    rare = max(math.ceil(nonzero.size / 50), min(4, nonzero.size // 4))
    low, high = min(nonzero.value_at(rare), 0), max(nonzero.value_at(nonzero.size - 1 - rare), 0)
    reach = 4 * (high - low)
    return is_scale or (
        nonzero.size >= 2 * len(distinct) and low - reach <= distinct[0] and distinct[-1] <= high + reach
    )


def _decile_skewness(sample: Sample) -> float:
    """Kelly's skewness, which a few extreme values cannot move."""
    low, middle, high = (float(sample.quantile(share)) for share in (0.1, 0.5, 0.9))
    return (high + low - 2 * middle) / (high - low) if high > low else 0.0


def _has_little_below_zero(pooled: Sample) -> bool:
    """Nothing negative, or a few refunds no larger than the orders."""
    if pooled.minimum >= 0:
        return True
    few = pooled.count_below(0) < 0.1 * pooled.count_above(0)
    return bool(few and -pooled.minimum <= CAP_LONG_TAIL.fit_fences(pooled)[1])


def _removal_of_strays(samples: Sequence[Sample]) -> Recipe | None:
    """Tight fences cost clean values, so they are used only when strays crowd the bell's edge."""

    def beyond(k: float) -> int:
        fences = [(sample, *IQR(k).fences(sample)) for sample in samples]
        return sum(sample.count_below(lower) + sample.count_above(upper) for sample, lower, upper in fences)

    # Small samples place their quartiles loosely, which adds about half a value each.
    expected = sum(NORMAL_SHARE_BEYOND_FENCES * sample.size + 0.5 for sample in samples)
    far = beyond(3)
    if beyond(1.5) - far > 1.2 * expected + 2 * math.sqrt(expected):
        return REMOVE_STRAYS
    by_chance = NORMAL_SHARE_FAR_OUT * sum(sample.size for sample in samples)
    return REMOVE_FAR_STRAYS if far > 8 * by_chance or beyond(5) else None


def _has_tied_quartile(sample: Sample) -> bool:
    """A quartile on a heavy tie jumps a whole step by chance, and a group's own fences would jump with it."""
    quartiles = np.array([sample.quantile(0.25), sample.quantile(0.75)])
    ties = sample.count_equal(quartiles)
    return bool(np.any(ties > max(0.04 * sample.size, 3)))
