"""The generalized extreme Studentized deviate test (Rosner, 1983)."""

import numpy as np

from ..arrays import Floats, Numbers
from ..sample import Distribution

RELIABLE_SIZE = 25  # Rosner's approximation holds from about this many values


def esd_fences(values: Distribution, alpha: float, max_outliers: int) -> tuple[Numbers, Numbers]:
    """Fences on the outermost kept values. Fewer than half of the values are ever tested."""
    size = np.atleast_1d(values.size).astype(float)
    depth = np.clip((size - 1) // 2, 0, max_outliers)
    steps = np.arange(max(int(depth.max()), 1))[:, None]
    tested = steps < depth

    # Sums run outward from the untested core, so that setting a huge value aside leaves no rounding error.
    centre, variance = values.moments(trim=depth.reshape(np.shape(values.size))[()])
    low = np.where(
        tested, [values.value_at(np.full_like(size, step[0])) for step in steps] - np.asarray(centre), 0
    )
    high = np.where(tested, [values.value_at(size - 1 - step) for step in steps] - np.asarray(centre), 0)
    low_sum, low_squares, high_sum, high_squares = (
        np.cumsum(terms[::-1], axis=0)[::-1] for terms in (low, low**2, high, high**2)
    )
    core_squares = variance * (size - 2 * depth)
    critical = np.concatenate(
        [critical_values(size - steps[:1], alpha), critical_values(size - steps[1:], alpha, is_later=True)]
    )

    each = np.arange(len(size))
    below, above, outliers_below, outliers_above = (np.zeros(len(size), dtype=int) for _ in range(4))
    for step in range(len(steps)):
        left = np.maximum(size - step, 2)
        mean = (low_sum[below, each] + high_sum[above, each]) / left
        squares = core_squares + low_squares[below, each] + high_squares[above, each] - left * mean**2
        under, over = mean - low[below, each], high[above, each] - mean
        below, above = below + (under > over), above + (under <= over)
        spread = np.sqrt(np.maximum(squares, 0) / (left - 1))
        significant = tested[step] & (np.maximum(under, over) > critical[step] * spread)
        outliers_below = np.where(significant, below, outliers_below)
        outliers_above = np.where(significant, above, outliers_above)

    lower = np.where(outliers_below > 0, values.value_at(outliers_below), -np.inf)
    upper = np.where(outliers_above > 0, values.value_at(size - 1 - outliers_above), np.inf)
    return lower.reshape(np.shape(values.size)), upper.reshape(np.shape(values.size))


def critical_values(sizes: Floats, alpha: float, *, is_later: bool = False) -> Floats:
    """Rosner's lambda, for the most extreme of this many values.

    Among few values, each step after the first is a fresh chance of a false flag, so it gets a lower level.
    """
    from scipy.special import stdtrit

    size, positions = np.unique(np.maximum(sizes, 3), return_inverse=True)
    level = alpha * np.minimum(size / RELIABLE_SIZE, 1) ** 4 if is_later else alpha
    t = -stdtrit(size - 2, level / (2 * size))
    return ((size - 1) * t / np.sqrt((size - 2 + t**2) * size))[positions].reshape(sizes.shape)
