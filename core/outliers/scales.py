"""Short scales, such as ratings, and the codes for "no answer" that lie far off them."""

import numpy as np

from ..arrays import Floats
from ..sample import Sample

MOST_CODES = 3
SHORT_SCALE = 10  # from end to end, as a rating from 0 to 10
LONG_SCALE = 100
FAR = 4  # widths of the scale


def scale_with_codes(pooled: Sample) -> tuple[float, float] | None:
    """The ends of a scale that holds most of the values, if all others are a few codes far off it."""
    most = 2 * LONG_SCALE + 1 + MOST_CODES
    distinct = pooled.distinct(limit=most)
    if len(distinct) > most or np.any(distinct % 0.5):
        return None
    for below in range(MOST_CODES + 1):
        for above in range(0 if below else 1, MOST_CODES + 1 - below):
            steps = distinct[below : max(len(distinct) - above, 0)]
            if len(steps) < 2 or not _are_codes(np.setdiff1d(distinct, steps), steps):
                continue
            if pooled.count_below(steps[0]) + pooled.count_above(steps[-1]) < pooled.size / 2:
                return float(steps[0]), float(steps[-1])
    return None


def _are_codes(others: Floats, steps: Floats) -> bool:
    width = steps[-1] - steps[0]
    is_scale = len(steps) > width / 2 and np.abs(steps).max() <= LONG_SCALE
    distances = np.maximum(others - steps[-1], steps[0] - others)
    if not is_scale or np.any(distances <= max(FAR * width, SHORT_SCALE)) or np.any(others % 1):
        return False
    # Beside a rating, any far number is a code. Beside what may be counts or prices, only 99, 999 and so on.
    is_rating = len(steps) > 2 and steps[0] >= 1 and steps[-1] <= SHORT_SCALE
    return bool(is_rating) or all(set(f"{abs(code):.0f}") == {"9"} for code in others)
