"""Array types shared across `core`, and two summaries of them that NumPy is slow to give."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Moments = NDArray[np.datetime64]

# One number for an observed sample, an array with one entry per resample for a batch.
Numbers = Any

DAY = np.timedelta64(1, "D")
FEW_CODES = 16


def count_codes(codes: Ints, size: int, counts: Ints | None = None) -> Ints:
    """How often each code below `size` occurs. -1 is none, and with `counts` an entry stands for so many."""
    if counts is None and size <= FEW_CODES:  # `bincount` would first widen every code to 64 bits
        return np.array([np.count_nonzero(codes == code) for code in range(size)], np.int64)
    return np.bincount(np.add(codes, 1, dtype=np.intp), counts, size + 1)[1 : size + 1].astype(np.int64)


def first_and_last(moments: Moments) -> Moments:
    """Both are NaT where no moment is known."""
    is_blank = np.isnat(moments)
    ticks = (moments[~is_blank] if is_blank.any() else moments).view(np.int64)
    return np.array([ticks.min(), ticks.max()] if len(ticks) else ["NaT", "NaT"], moments.dtype)
