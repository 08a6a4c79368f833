"""A permutation test's p-value without permutations, for a difference in the means of fixed scores.

Among hundreds of comparisons only p-values near 0.0001 count, and each would take 100,000 permutations.
"""

import math

import numpy as np

from ..arrays import Floats
from ..sample import Sample
from .intervals import NORMAL
from .p_values import SMALLEST_EXACT

LARGEST_SHARE = 0.1  # of the variance, from one value; beyond it the sum is too lumpy to be approximated
LEAST_OVERLAP = 2  # about as many values as could still be in either group, once tilted
MOST_STEPS = 20


def saddlepoint_p_value(control: Sample, test: Sample) -> float | None:
    """Skovgaard's double saddlepoint (1987), in Barndorff-Nielsen's form. None where it does not hold."""
    merged = Sample.merge([control, test])
    pooled = Sample.of(merged.values, merged.weights, nearly_sorted=True)  # with all ties folded
    mean, spread = pooled.mean(), float(pooled.std())
    if not spread:
        return None
    scores, total = (pooled.values - mean) / spread, (test.mean() - mean) / spread * test.size
    # The continuity correction is half the usual step between neighbouring values.
    counts = pooled.weights.astype(float)
    step = np.quantile(np.diff(scores), 0.5, weights=counts[1:] * counts[:-1], method="inverted_cdf")
    tilted = _tilted(math.copysign(1, total) * scores, counts, test.size, max(abs(total) - step / 2, 0))
    if tilted is None:
        return None
    root, wald = tilted
    z = root + math.log(wald / root) / root if root > 0.01 else 0.0
    return float(np.clip(2 * NORMAL.cdf(-z), SMALLEST_EXACT, 1))


def _tilted(scores: Floats, counts: Floats, size: int, total: float) -> tuple[float, float] | None:
    """Tilts each value's chance of being in the test until `size` values with this total are expected.

    That is a logistic regression of the group on the score. It gives the root of its deviance, and Wald's z.
    """
    from scipy.special import expit

    share, terms = size / counts.sum(), np.array([np.ones(len(scores)), scores])
    untilted, wanted = np.array([math.log(share / (1 - share)), 0]), np.array([size, total])
    tilt = untilted.copy()
    for _ in range(MOST_STEPS):
        chances = expit(tilt @ terms)
        variances = chances * (1 - chances)
        information = (terms * (variances * counts)) @ terms.T
        if information[0, 0] < LEAST_OVERLAP or (determinant := np.linalg.det(information)) < 1e-9:
            return None
        missing = wanted - terms @ (chances * counts)
        step = np.linalg.solve(information, missing)
        if step @ missing < 1e-12:
            break
        tilt += step
    else:
        return None
    centred = scores - information[0, 1] / information[0, 0]
    if (variances * centred**2).max() > LARGEST_SHARE * determinant / information[0, 0]:
        return None
    cumulant = counts @ (np.logaddexp(0, tilt @ terms) + math.log1p(-share))
    deviance = 2 * ((tilt - untilted) @ wanted - cumulant)
    return math.sqrt(max(deviance, 0)), tilt[1] * math.sqrt(determinant / (size * (1 - share)))
