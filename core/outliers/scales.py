"""Short scales, such as ratings, and the codes for "no answer" that lie off them."""

import numpy as np

from ..arrays import Floats
from ..experiment import Experiment
from ..sample import Sample

MOST_CODES = 3
SHORT_SCALE = 10  # from end to end, as a rating from 0 to 10
LONG_SCALE = 100
FAR = 4  # widths of the scale


def scale_with_codes(experiment: Experiment) -> tuple[float, float] | None:
    """The ends of a scale that holds most of the values, if all others are a few codes off it."""
    pooled, most = experiment.pooled, 2 * LONG_SCALE + 1 + MOST_CODES
    distinct = pooled.distinct(limit=most)
    if len(distinct) > most or np.any(distinct % 0.5):
        return None
    for below in range(MOST_CODES + 1):
        for above in range(0 if below else 1, MOST_CODES + 1 - below):
            steps = distinct[below : max(len(distinct) - above, 0)]
            if len(steps) < 2 or not _are_codes(np.setdiff1d(distinct, steps), steps, pooled):
                continue
            on_scale = [_count_between(group.sample, steps[0], steps[-1]) for group in experiment.groups]
            if min(on_scale) >= 2 and sum(on_scale) > pooled.size / 2:
                return float(steps[0]), float(steps[-1])
    return None


def _count_between(sample: Sample, low: float, high: float) -> int:
    return int(sample.size - sample.count_below(low) - sample.count_above(high))


def _are_codes(others: Floats, steps: Floats, pooled: Sample) -> bool:
    low, high = steps[0], steps[-1]
    is_scale = len(steps) > (high - low) / 2 and max(-low, high) <= LONG_SCALE
    if not is_scale or np.any(others % 1):
        return False
    is_far = np.maximum(others - high, low - others) > max(FAR * (high - low), SHORT_SCALE)
    if len(steps) < 3 or low < 1 or high > SHORT_SCALE:
        # These may be counts or prices, beside which only 99, 999 and so on are taken for codes.
        return bool(is_far.all()) and all(set(f"{abs(code):.0f}") == {"9"} for code in others)
    # Beside a rating, so is any far number, a lone negative one, and a repeated 9 after a 5.
    is_lone_negative = (others < 0) & (np.count_nonzero(others < 0) == 1)
    is_nine = (others == 9) & (high <= 5) & (pooled.count_equal(9) >= 5)
    return bool(np.all(is_far | is_lone_negative | is_nine))
