"""Array types shared across `core`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

# One number for an observed sample, an array with one entry per resample for a batch.
Numbers = Any

DAY = np.timedelta64(1, "D")
