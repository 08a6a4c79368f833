"""Random resamples of whole users, for users with several rows, a covariate or a ratio.

Users go into random buckets, each with its counts per cell, and a batch is then one matrix product.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Ints
from ..experiment import Group
from .batch import Batch
from .cells import Cells

MOST_BUCKETS = 1500  # up to here, each user is a bucket and nothing is approximated
RATIO_PARTS = 4
ROWS_AT_ONCE = 2**17


def user_codes(group: Group) -> Ints:
    """For each row its user, numbered from 0 without gaps."""
    if group.units is None:
        return np.arange(len(group.values))
    return (np.cumsum(np.bincount(group.units) > 0) - 1)[group.units]


class UnitDraws:
    """Resamples of one group's users, or splits of two groups' users."""

    def __init__(
        self, cells: Cells, random: Generator, groups: Sequence[Group], covariates: Sequence[Floats]
    ) -> None:
        self.cells = cells
        self.random = random
        users = sum(group.unit_count for group in groups)
        self.buckets = min(users, MOST_BUCKETS)
        bucket_of_user = np.split(random.permutation(users) % self.buckets, [groups[0].unit_count])
        tables = [
            self._tabulate(group, buckets[user_codes(group)], covariate)
            for group, buckets, covariate in zip(groups, bucket_of_user, covariates, strict=False)
        ]
        self._part_rows = 0 if groups[0].denominators is None else RATIO_PARTS * len(cells.sizes)
        # Buckets differ a little in size, which must not break the ties that rare events give.
        self.tie_share = 0.01 if users > MOST_BUCKETS else 1e-10
        self._table: Floats = np.sum(tables, axis=0)
        self._single = self._table[: 2 * len(cells.sizes)].astype(np.float32)  # twice as fast

        # Whole buckets cannot match the groups' sizes exactly; `spread_factor` makes up for the difference.
        share = groups[0].unit_count / users
        self._first_buckets = min(max(round(share * self.buckets), 1), self.buckets - 1)
        drawn_share = self._first_buckets / self.buckets
        self.spread_factor = (
            1.0 if share == 1 else (drawn_share * (1 - drawn_share) / (share * (1 - share))) ** 0.5
        )

    def _tabulate(self, group: Group, buckets: Ints, covariates: Floats) -> Floats:
        """A column for each bucket: its count, standardised sum and ratio parts by cell; covariate sums."""
        values = group.judged
        means, deviations = self.cells.moments
        scales = np.divide(1, deviations, out=np.zeros_like(deviations), where=deviations > 0)
        slots = len(means) * self.buckets
        counts, leaning = np.zeros((2, slots))
        parts = np.zeros((0 if group.denominators is None else RATIO_PARTS, slots))
        for start in range(0, len(values), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            cell = self.cells.first_values.searchsorted(values[rows], side="right") - 1
            slot = cell * self.buckets + buckets[rows]
            counts += np.bincount(slot, minlength=slots)
            leaning += np.bincount(
                slot, (values[rows] - self.cells.centre - means[cell]) * scales[cell], slots
            )
            if group.denominators is not None:
                pair = np.array([group.values[rows], group.denominators[rows]])
                per_weight = pair / np.where(values[rows] > 0, values[rows], 1)
                parts += [np.bincount(slot, part, slots) for part in (*pair, *per_weight)]
        sums = [np.bincount(buckets, covariate, self.buckets) for covariate in covariates]
        return np.concatenate([counts, leaning, *parts, *sums], dtype=float).reshape(-1, self.buckets)

    def resample(self, how_many: int) -> Batch:
        weights = np.empty((how_many, self.buckets), dtype=np.float32)
        for start in range(0, how_many, 50):  # pieces that stay in the processor's cache
            piece = weights[start : start + 50]
            picks = self.random.integers(0, self.buckets, piece.shape, dtype=np.int16)
            slots = picks + np.arange(0, piece.size, self.buckets)[:, None]
            piece[:] = np.bincount(slots.ravel(), minlength=piece.size).reshape(piece.shape)
        return self._batch(self._totals(weights))

    def observed(self) -> Batch:
        """The users themselves, as a batch of one."""
        return self._batch(np.sum(self._table, axis=1, keepdims=True))

    def split(self, how_many: int) -> tuple[Batch, Batch]:
        keys = self.random.random((how_many, self.buckets))
        last = self._first_buckets - 1
        first = self._totals((keys <= np.partition(keys, last, axis=1)[:, [last]]).astype(np.float32))
        return self._batch(first), self._batch(np.sum(self._table, axis=1, keepdims=True) - first)

    def _totals(self, weights: np.ndarray) -> Floats:
        totals = np.empty((len(self._table), len(weights)))
        totals[: len(self._single)] = self._single @ weights.T
        if len(precise := self._table[len(self._single) :]):
            totals[len(self._single) :] = precise @ weights.T
        return totals

    def _batch(self, totals: Floats) -> Batch:
        cells = len(self.cells.sizes)
        counts, leaning, sums, covariates = np.split(totals, [cells, 2 * cells, 2 * cells + self._part_rows])
        tilt = np.where(counts > 0, leaning / np.sqrt(np.maximum(counts, 1)), 0)
        parts = sums.reshape(RATIO_PARTS, cells, -1) * (counts > 0) if self._part_rows else None
        return Batch(self.cells, np.maximum(counts, 0), tilt, covariates / counts.sum(axis=0), parts)
