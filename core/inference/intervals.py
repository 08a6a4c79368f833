"""From bootstrap draws to an interval."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from ..arrays import Floats

NORMAL = NormalDist()


def percentile_levels(confidence: float) -> tuple[float, float]:
    tail = (1 - confidence) / 2
    return tail, 1 - tail


def expanded_levels(
    confidence: float, variances: Sequence[float], sizes: Sequence[int]
) -> tuple[float, float]:
    """Hesterberg's expanded percentile (2015): as wide as Welch's t interval would be on normal data."""
    from scipy.special import stdtrit

    if not sum(variances) > 0:
        return percentile_levels(confidence)
    unbiased = [
        variance / sum(variances) * size / (size - 1) for variance, size in zip(variances, sizes, strict=True)
    ]
    freedom = sum(unbiased) ** 2 / sum(
        part**2 / (size - 1) for part, size in zip(unbiased, sizes, strict=True)
    )
    tail = NORMAL.cdf(math.sqrt(sum(unbiased)) * float(stdtrit(freedom, (1 - confidence) / 2)))
    return tail, 1 - tail


def acceleration(errors: Sequence[float], skews: Sequence[float]) -> float:
    """BCa's jackknife acceleration for a sum of means (Efron and Tibshirani, 1993, equation 15.36).

    `errors` are the means' standard errors times their signed weights in the sum; `skews` their skewness.
    """
    total = math.hypot(*errors)
    return (
        sum((error / total) ** 3 * skew for error, skew in zip(errors, skews, strict=True)) / 6
        if total
        else 0.0
    )


def bca_levels(confidence: float, draws: Floats, observed: float, accelerated: float) -> tuple[float, float]:
    """Efron's bias-corrected and accelerated levels (1987). Draws equal to the estimate count half."""
    tie = 1e-12 * abs(observed)
    below = (np.count_nonzero(draws < observed - tie) + np.count_nonzero(draws <= observed + tie)) / 2
    bias = NORMAL.inv_cdf(min(max(float(below), 0.5), len(draws) - 0.5) / len(draws))
    shifted = [bias + NORMAL.inv_cdf(level) for level in percentile_levels(confidence)]
    low, high = (NORMAL.cdf(bias + z / max(1 - accelerated * z, 1e-9)) for z in shifted)
    return low, high


def interval(draws: Floats, levels: tuple[float, float]) -> tuple[float, float]:
    """The ends are draws themselves, rounded outward, so that on tied data they are values that can occur."""
    ranks = [math.floor(levels[0] * (len(draws) - 1)), math.ceil(levels[1] * (len(draws) - 1))]
    low, high = np.partition(draws, ranks)[ranks]
    return float(low), float(high)
