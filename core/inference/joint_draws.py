"""Random resamples of many independent users, each with a covariate or a ratio's two parts.

Counts are drawn as for plain values. What goes with them is a sum over many similar users, and so is drawn
from a normal with their mean and covariance. The cost does not depend on the number of users.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints
from ..experiment import Group
from .batch import RATIO_PARTS, Batch
from .cells import Cells
from .draws import resampled_counts, split_counts
from .unit_draws import cells_and_terms


class JointDraws:
    """Resamples of one group's users, or splits of two groups' users.

    Users are counted by stratum: a cell, which for a ratio is divided into those with and without a
    numerator, so that rare events stay whole.
    """

    spread_factor = 1.0
    tie_share = 1e-10

    def __init__(
        self, cells: Cells, random: Generator, groups: Sequence[Group], covariates: Sequence[Floats]
    ) -> None:
        self.cells = cells
        self.random = random
        self.first_size = groups[0].size
        is_ratio = groups[0].denominators is not None
        # Terms that are summed by cell, and how many of those get noise of their own in each stratum.
        self._by_cell, self._noisy = (1 + RATIO_PARTS, 3) if is_ratio else (1, 1)

        slots = 2 * len(cells.sizes)
        tables = []
        for group, covariate in zip(groups, covariates, strict=True):
            cell, terms = cells_and_terms(cells, group, slice(None))
            stratum = 2 * cell + (group.values != 0) if is_ratio else 2 * cell
            tables.append(_moments(stratum, [*terms, *covariate], group.counts, slots))
        sizes, means, covariances = _combined(tables)
        used = np.flatnonzero(sizes)
        self._sizes, self._means = np.rint(sizes[used]).astype(np.int64), means[used]
        self._cell_starts = (used // 2).searchsorted(np.arange(len(cells.sizes)))
        self._loadings, left = _factored(covariances[used], self._noisy)
        # The covariates are needed only in total, so what the cells leave of their noise is drawn once.
        rest = np.tensordot(self._sizes, left[:, self._by_cell :, self._by_cell :], 1)
        self._rest = _factored(rest[None], len(rest))[0][0]

    def resample(self, how_many: int) -> Batch:
        counts = resampled_counts(self.random, self._sizes, how_many)
        return self._batch(counts, *self._noise(counts, 1.0))

    def split(self, how_many: int) -> tuple[Batch, Batch]:
        first = split_counts(self.random, self._sizes, self.first_size, how_many)
        second, share = self._sizes[:, None] - first, self.first_size / self._sizes.sum()
        # Drawing without replacement: what one side gains from a stratum, the other loses.
        spread = first * second / np.maximum(self._sizes - 1, 1)[:, None]
        by_cell, overall = self._noise(spread, share * (1 - share))
        return self._batch(first, by_cell, overall), self._batch(second, -by_cell, -overall)

    def observed(self) -> Batch:
        """The users themselves, as a batch of one."""
        return self._batch(self._sizes[:, None].astype(float), np.zeros(1), np.zeros(1))

    def _noise(self, variances: Floats, rest_share: float) -> tuple[Floats, Floats]:
        """The sums' noise: by (stratum, term, resample), and by (covariate, resample)."""
        strata, how_many = variances.shape
        normals = self.random.standard_normal((strata, self._noisy, how_many)) * np.sqrt(variances)[:, None]
        overall = np.tensordot(self._loadings[:, self._by_cell :], normals, ((0, 2), (0, 1)))
        overall += rest_share**0.5 * self._rest @ self.random.standard_normal(overall.shape)
        return self._loadings[:, : self._by_cell] @ normals, overall

    def _batch(self, counts: Floats, by_cell: Floats, overall: Floats) -> Batch:
        sums = self._means[:, : self._by_cell, None] * counts[:, None] + by_cell
        covariates = (self._means[:, self._by_cell :].T @ counts + overall) / counts.sum(axis=0)
        if len(counts) > len(self._cell_starts):
            counts, sums = (np.add.reduceat(each, self._cell_starts) for each in (counts, sums))
        parts = sums[:, 1:].swapaxes(0, 1) if self._by_cell > 1 else None
        return Batch(self.cells, counts, sums[:, 0] / np.sqrt(np.maximum(counts, 1)), covariates, parts)


Moments = tuple[Floats, Floats, Floats]  # by stratum: the size, the terms' means, and their covariances


def _moments(stratum: Ints, terms: Sequence[Floats], counts: Ints | None, slots: int) -> Moments:
    sizes = np.bincount(stratum, counts, slots).astype(float)

    def mean(values: Floats) -> Floats:
        return np.bincount(stratum, values if counts is None else values * counts, slots) / np.maximum(
            sizes, 1
        )

    means = [mean(term) for term in terms]
    centred = [term - own[stratum] for term, own in zip(terms, means, strict=True)]
    covariances = np.empty((slots, len(terms), len(terms)))
    for row, column in zip(*np.tril_indices(len(terms)), strict=True):
        covariances[:, row, column] = covariances[:, column, row] = mean(centred[row] * centred[column])
    return sizes, np.transpose(means), covariances


def _combined(tables: Sequence[Moments]) -> Moments:
    """The moments of the groups' users taken together."""
    sizes, means, covariances = (np.array(each) for each in zip(*tables, strict=True))
    shares = sizes / np.maximum(sizes.sum(axis=0), 1)
    mean = np.einsum("gs,gsi->si", shares, means)
    between = np.einsum("gsi,gsj->gsij", means - mean, means - mean)
    return sizes.sum(axis=0), mean, np.einsum("gs,gsij->sij", shares, covariances + between)


def _factored(covariances: Floats, columns: int) -> tuple[Floats, Floats]:
    """The first columns of each Cholesky factor, and what covariance they leave. It may be singular."""
    left, loadings = covariances.copy(), np.zeros((*covariances.shape[:2], columns))
    for column in range(columns):
        variance = left[:, column, column]
        varies = variance > 1e-10 * covariances[:, column, column]
        loading = left[:, :, column] / np.sqrt(np.where(varies, variance, np.inf))[:, None]
        loadings[:, :, column] = loading
        left -= loading[:, :, None] * loading[:, None, :]
    return loadings, left
