"""Random resamples of whole users, who have several rows, or are few and have a covariate or a ratio.

Users go into random buckets, each with its counts per cell, and a batch is then one matrix product.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..experiment import Group
from ..threads import THREADS, in_parallel
from .batch import RATIO_PARTS, Batch
from .cells import Cells

MOST_BUCKETS = 1500  # up to here, each user is a bucket and nothing is approximated
ROWS_AT_ONCE = 2**16
WEIGHTS_AT_ONCE = 250

Weights = NDArray[np.float32]  # how often each resample (row) has each bucket


def user_codes(group: Group) -> Ints:
    """For each row its user, numbered from 0 without gaps."""
    if group.units is None:
        return np.arange(len(group.values))
    if group.units.max(initial=-1) + 1 == group.cluster_count:
        return group.units
    return (np.cumsum(np.bincount(group.units) > 0) - 1)[group.units]


def cells_and_terms(cells: Cells, group: Group, rows: slice) -> tuple[Ints, list[Floats]]:
    """Each row's cell; its standardised place there and, for a ratio, the parts that a batch sums."""
    values, (means, deviations) = group.judged[rows], cells.moments
    cell = cells.holding(values)
    scales = np.divide(1, deviations, out=np.zeros_like(deviations), where=deviations > 0)
    terms = [(values - cells.centre - means[cell]) * scales[cell]]
    if group.denominators is not None:
        pair, weights = [group.values[rows], group.denominators[rows]], np.where(values > 0, values, 1)
        terms += [*pair, *(part / weights for part in pair)]
    return cell, terms


class UnitDraws:
    """Resamples of one group's users, or splits of two groups' users."""

    def __init__(
        self, cells: Cells, random: Generator, groups: Sequence[Group], covariates: Sequence[Floats]
    ) -> None:
        self.cells = cells
        self.random = random
        users = sum(group.cluster_count for group in groups)
        self.buckets = min(users, MOST_BUCKETS)
        in_turn = np.resize(np.arange(self.buckets, dtype=np.int16), users)
        bucket_of_user = np.split(random.permutation(in_turn), [groups[0].cluster_count])
        tables = [
            self._tabulate(group, buckets.take(user_codes(group)), covariate)
            for group, buckets, covariate in zip(groups, bucket_of_user, covariates, strict=False)
        ]
        self._part_rows = 0 if groups[0].denominators is None else RATIO_PARTS * len(cells.sizes)
        # Buckets differ a little in size, which must not break the ties that rare events give.
        self.tie_share = 0.01 if users > MOST_BUCKETS else 1e-10
        self._table: Floats = np.sum(tables, axis=0)
        # Single precision is twice as fast, and a row for each bucket is quick to deal out.
        self._single = self._table[: 2 * len(cells.sizes)].T.astype(np.float32, order="C")

        # Whole buckets cannot match the groups' sizes exactly; `spread_factor` makes up for the difference.
        share = groups[0].unit_count / sum(group.unit_count for group in groups)
        self._first_buckets = min(max(round(share * self.buckets), 1), self.buckets - 1)
        drawn_share = self._first_buckets / self.buckets
        self.spread_factor = (
            1.0 if share == 1 else (drawn_share * (1 - drawn_share) / (share * (1 - share))) ** 0.5
        )

    def _tabulate(self, group: Group, buckets: Ints, covariates: Floats) -> Floats:
        """A column for each bucket: its count, standardised sum and ratio parts by cell; covariate sums."""
        starts = range(0, len(group.values), ROWS_AT_ONCE)
        shares = [starts[thread::THREADS] for thread in range(min(THREADS, len(starts)))]
        by_cell = np.sum(in_parallel(partial(self._by_cell, group, buckets), shares), axis=0)
        weighted = covariates if group.counts is None else covariates * group.counts
        overall = [np.bincount(buckets, covariate, self.buckets) for covariate in weighted]
        return np.concatenate([*by_cell, *overall], dtype=float).reshape(-1, self.buckets)

    def _by_cell(self, group: Group, buckets: Ints, starts: range) -> Floats:
        slots = len(self.cells.sizes) * self.buckets
        by_cell = np.zeros((2 if group.denominators is None else 2 + RATIO_PARTS, slots))
        for start in starts:
            rows = slice(start, start + ROWS_AT_ONCE)
            cell, terms = cells_and_terms(self.cells, group, rows)
            slot = cell * self.buckets + buckets[rows]
            counts = None if group.counts is None else group.counts[rows]
            by_cell[0] += np.bincount(slot, counts, slots)
            for sums, term in zip(by_cell[1:], terms, strict=True):
                sums += np.bincount(slot, term if counts is None else term * counts, slots)
        return by_cell

    def resample(self, how_many: int) -> Batch:
        return self._batch(self._totals(self._picks, how_many))

    def observed(self) -> Batch:
        """The users themselves, as a batch of one."""
        return self._batch(np.sum(self._table, axis=1, keepdims=True))

    def split(self, how_many: int) -> tuple[Batch, Batch]:
        first = self._totals(self._halves, how_many)
        return self._batch(first), self._batch(np.sum(self._table, axis=1, keepdims=True) - first)

    def _picks(self, how_many: int) -> Weights:
        weights = np.empty((how_many, self.buckets), dtype=np.float32)
        for start in range(0, how_many, 50):  # pieces that stay in the processor's cache
            piece = weights[start : start + 50]
            picks = self.random.integers(0, self.buckets, piece.shape, dtype=np.int16)
            slots = picks + np.arange(0, piece.size, self.buckets)[:, None]
            piece[:] = np.bincount(slots.ravel(), minlength=piece.size).reshape(piece.shape)
        return weights

    def _halves(self, how_many: int) -> Weights:
        keys, last = self.random.random((how_many, self.buckets)), self._first_buckets - 1
        return (keys <= np.partition(keys, last, axis=1)[:, [last]]).astype(np.float32)

    def _totals(self, draw: Callable[[int], Weights], how_many: int) -> Floats:
        """Weights cost more to draw than to use. Dealt to the buckets in a new order, they are new draws."""
        weights = draw(min(how_many, WEIGHTS_AT_ONCE) if self.buckets == MOST_BUCKETS else how_many)
        totals, rough = np.empty((len(self._table), how_many)), self._single.shape[1]
        for start in range(0, how_many, len(weights)):
            piece, order = totals[:, start : start + len(weights)], self.random.permutation(self.buckets)
            own = weights[: piece.shape[1]]
            piece[:rough] = (own @ self._single.take(order, axis=0)).T
            if rough < len(self._table):
                piece[rough:] = self._table[rough:].take(order, axis=1) @ own.T
        return totals

    def _batch(self, totals: Floats) -> Batch:
        cells = len(self.cells.sizes)
        counts, leaning, sums, covariates = np.split(totals, [cells, 2 * cells, 2 * cells + self._part_rows])
        tilt = np.where(counts > 0, leaning / np.sqrt(np.maximum(counts, 1)), 0)
        parts = sums.reshape(RATIO_PARTS, cells, -1) * (counts > 0) if self._part_rows else None
        return Batch(self.cells, np.maximum(counts, 0), tilt, covariates / counts.sum(axis=0), parts)
