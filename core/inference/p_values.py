"""Two-sided p-values: twice the smaller tail, which stays right for lopsided data."""

import math

import numpy as np

from ..arrays import Floats
from ..formats import SMALLEST_SHOWN_P
from ..sample import Sample

WIDEST_EXACT = 20_000  # a count's standard deviation, up to which summing its distribution is cheap
SMALLEST_EXACT = 1e-30  # the sum leaves out less than this
LARGE_FAMILY = 8
FEW_EXTREMES = 25
FAR_BEYOND = 1.25  # times the most extreme permutation


def exact_p_value(control: Sample, test: Sample) -> float | None:
    """Fisher's exact test, which is the permutation test of two-valued data. None where it is not cheap."""
    high = max(control.maximum, test.maximum)
    found, total = int(test.count_equal(high)), control.size + test.size
    highs, share = found + int(control.count_equal(high)), test.size / total
    spread = math.sqrt(highs * (1 - highs / total) * share * (1 - share))
    if spread > WIDEST_EXACT:
        return None
    # Each hypergeometric term follows from the one before, which stays precise for billions of values.
    middle, reach = round(highs * share), int(12 * spread) + 60
    first, last = max(0, highs - control.size, middle - reach), min(highs, test.size, middle + reach)
    counts = np.arange(first, last + 1.0)
    k = counts[:-1]
    steps = np.log((highs - k) / (k + 1) * (test.size - k) / (control.size - highs + k + 1))
    logs = np.append(0, np.cumsum(steps))
    chances = np.exp(logs - logs.max())
    tail = min(chances[counts <= found].sum(), chances[counts >= found].sum()) / chances.sum()
    return float(np.clip(2 * tail, SMALLEST_EXACT, 1))


class PermutationCount:
    """How often permutations gave a difference as extreme as the observed one, which itself counts too.

    `family` is the number of comparisons that are corrected together.
    """

    def __init__(self, observed: float, alpha: float, family: int) -> None:
        self.observed = observed
        self.alpha = alpha
        self.family = family
        self.done = self.at_most = self.at_least = 1
        self.farthest = np.zeros(FEW_EXTREMES)  # in rising order, on the observed difference's side

    def add(self, differences: Floats, tie: float) -> None:
        self.at_most += int(np.count_nonzero(differences <= self.observed + tie))
        self.at_least += int(np.count_nonzero(differences >= self.observed - tie))
        self.done += len(differences)
        self.farthest = np.sort(np.append(self.farthest, np.sign(self.observed) * differences))[
            -FEW_EXTREMES:
        ]

    @property
    def _extreme(self) -> int:
        return min(self.at_most, self.at_least)

    @property
    def _share(self) -> float:
        return min(2 * self._extreme / self.done, 1.0)

    @property
    def _is_far_beyond(self) -> bool:
        return bool(self._extreme == 1 and abs(self.observed) > FAR_BEYOND * self.farthest[-1])

    @property
    def p_value(self) -> float:
        """Below the smallest one shown, alone or corrected, only if the permutations bear that out."""
        from scipy.special import gammaincinv

        if self._is_far_beyond:
            return min(self._share, self._tail_bound()) if self.family >= LARGE_FAMILY else self._share
        plausible = 2 * float(gammaincinv(self._extreme, 0.95)) / self.done  # Poisson's upper bound
        floors = SMALLEST_SHOWN_P, SMALLEST_SHOWN_P / self.family
        return max([self._share, *(floor for floor in floors if floor <= plausible)])

    def _tail_bound(self) -> float:
        """The farthest permutations carried on as an exponential tail, slower to fall than they suggest.

        A bell's tail falls faster still. The bound goes no lower than a corrected p-value can show.
        """
        start = float(self.farthest[0])
        scale = max(1.5 * (float(self.farthest[1:].mean()) - start), 0.2 * start)
        if start <= 0:
            return 1.0
        bound = 2 * FEW_EXTREMES / self.done * math.exp((start - abs(self.observed)) / scale)
        return max(bound, SMALLEST_SHOWN_P / self.family / 2)

    @property
    def is_settled(self) -> bool:
        """Whether more permutations would change neither a verdict nor a "less than"."""
        p, strictest = self._share, self.alpha / self.family
        # One of Holm's many thresholds is always near, so a large family stops at a fixed precision.
        is_precise = self._extreme >= FEW_EXTREMES or (self._is_far_beyond and self.p_value <= strictest)
        if self.family >= LARGE_FAMILY and is_precise:
            return True
        error = 3 * math.sqrt(2 * p / self.done)
        near_threshold = strictest - error < p < self.alpha + error
        at_floor = self._extreme == 1 and p * self.family >= SMALLEST_SHOWN_P
        return not (near_threshold or at_floor or self.p_value > p)
