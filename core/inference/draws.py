"""Random resamples of independent values: counts per cell, at a cost that does not depend on n."""

import numpy as np
from numpy.random import Generator

from ..arrays import Flags, Floats, Ints, Numbers
from .batch import Batch
from .cells import Cells

HYPERGEOMETRIC_LIMIT = 10**9  # NumPy's multivariate hypergeometric takes fewer values than this
MANY_VALUES = 5000
FEW_CELLS = 8
NEARLY_NORMAL = 50  # a count's variance


def resampled_counts(random: Generator, sizes: Ints, how_many: int) -> Floats:
    """How many values each resample (column) takes from each cell (row)."""
    total = int(sizes.sum())
    if total < MANY_VALUES or len(sizes) <= FEW_CELLS:
        return random.multinomial(total, sizes / total, how_many).T.astype(float, order="C")
    counts, small = _large_counts(random, sizes, 1.0, 0.0, how_many)
    counts[small] = random.poisson(sizes[small, None], (np.count_nonzero(small), how_many))
    return _with_total(counts, sizes, total, np.inf)


def split_counts(random: Generator, sizes: Ints, first_size: int, how_many: int) -> Floats:
    """How many values of each cell (row) each split (column) gives to the first group."""
    total = int(sizes.sum())
    is_small = min(first_size, total - first_size) < MANY_VALUES / 2 or len(sizes) <= FEW_CELLS
    if is_small and total < HYPERGEOMETRIC_LIMIT:
        return random.multivariate_hypergeometric(sizes, first_size, how_many).T.astype(float, order="C")
    share = first_size / total
    counts, small = _large_counts(random, sizes, share, share, how_many)
    counts[small] = random.binomial(sizes[small, None], share, (np.count_nonzero(small), how_many))
    return _with_total(counts, sizes, first_size, sizes[:, None])


def _large_counts(
    random: Generator, sizes: Ints, share: float, chance: float, how_many: int
) -> tuple[Floats, Flags]:
    """Independent counts for the large cells, and which cells are too small and have yet to be drawn.

    A count is a normal with the skew of a binomial of this chance (Cornish and Fisher); 0 is Poisson's.
    """
    variances = sizes * share * (1 - chance)
    large = variances >= NEARLY_NORMAL
    normals, skew = random.standard_normal((np.count_nonzero(large), how_many)), (1 - 2 * chance) / 6
    counts = np.empty((len(sizes), how_many))
    counts[large] = (normals * skew + np.sqrt(variances[large, None])) * normals + (
        sizes[large, None] * share - skew
    )
    return counts, ~large


def _with_total(counts: Floats, sizes: Ints, total: int, most: Numbers) -> Floats:
    """Take the surplus of independent counts back from the cells in proportion.

    That leaves the covariance of a draw of fixed size, and a rare value's count as it was drawn.
    """
    counts -= np.outer(sizes / sizes.sum(), counts.sum(axis=0) - total)
    np.clip(np.rint(counts, out=counts), 0, most, out=counts)
    counts[sizes.argmax()] -= counts.sum(axis=0) - total
    return counts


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
