"""Random resamples of independent values: counts per cell, at a cost that does not depend on n."""

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints
from .batch import Batch
from .cells import Cells

# NumPy's multivariate hypergeometric takes fewer values than this.
HYPERGEOMETRIC_LIMIT = 10**9


def resampled_counts(random: Generator, sizes: Ints, how_many: int) -> Floats:
    """How many values each resample (column) takes from each cell (row)."""
    total = int(sizes.sum())
    return random.multinomial(total, sizes / total, how_many).T.astype(float, order="C")


def split_counts(random: Generator, sizes: Ints, first_size: int, how_many: int) -> Floats:
    """How many values of each cell (row) each split (column) gives to the first group."""
    total = int(sizes.sum())
    if total < HYPERGEOMETRIC_LIMIT:
        drawn = random.multivariate_hypergeometric(sizes, first_size, how_many)
    else:
        # Toss a coin for each value, then take the surplus back from the cells in proportion. That leaves
        # the spread of drawing without replacement, and a rare value's count whole and binomial.
        drawn = random.binomial(sizes, first_size / total, (how_many, len(sizes)))
        surplus = drawn.sum(axis=1, keepdims=True) - first_size
        drawn = np.clip(drawn - np.rint(surplus * (sizes / total)).astype(np.int64), 0, sizes)
        drawn[:, sizes.argmax()] -= drawn.sum(axis=1) - first_size
    return drawn.T.astype(float, order="C")


class ValueDraws:
    """Resamples of a sample, or splits of it into a first group of `first_size` values and the rest."""

    spread_factor = 1.0
    tie_share = 1e-10

    def __init__(self, cells: Cells, random: Generator, first_size: int = 0) -> None:
        self.cells = cells
        self.random = random
        self.first_size = first_size

    def resample(self, how_many: int) -> Batch:
        counts = resampled_counts(self.random, self.cells.sizes, how_many)
        return Batch(self.cells, counts, self._tilts(how_many))

    def split(self, how_many: int) -> tuple[Batch, Batch]:
        sizes = self.cells.sizes
        first = split_counts(self.random, sizes, self.first_size, how_many)
        second = sizes[:, None] - first
        # Drawing without replacement: what one side gains from a cell, the other loses.
        tilts = self._tilts(how_many) / np.sqrt(np.maximum(sizes - 1, 1))[:, None]
        return Batch(self.cells, first, tilts * np.sqrt(second)), Batch(
            self.cells, second, -tilts * np.sqrt(first)
        )

    def _tilts(self, how_many: int) -> Floats:
        varied = self.cells.moments[1] > 0
        tilts = np.zeros((len(varied), how_many))
        tilts[varied] = self.random.standard_normal((int(varied.sum()), how_many))
        return tilts
