"""A batch of resamples, held as counts per cell."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from ..arrays import Floats, Numbers
from ..sample import Distribution
from .cells import Cells, sum_outward

RATIO_PARTS = 4


class Batch(Distribution):
    """Arrays have a row for each cell and a column for each resample.

    `tilt` puts back the spread inside cells: it says, in standard errors, how far the values drawn
    from a cell lean to its high end. It moves the cell's sum, and its inner quantiles as a
    Brownian bridge would.
    """

    def __init__(
        self,
        cells: Cells,
        counts: Floats,
        tilt: Floats,
        covariates: Floats | None = None,
        parts: Floats | None = None,
    ) -> None:
        self.cells = cells
        self.counts = counts
        self.tilt = tilt
        self.covariates = covariates  # the mean of each covariate (row) in each resample
        # For a ratio, sums by (part, cell, resample): numerators, denominators, and both per unit of weight.
        self.parts = parts
        self.size = np.rint(counts.sum(axis=0))
        self._each = np.arange(counts.shape[1])
        self._views: dict[bool, Batch] = {}
        self._quantiles: dict[float, Floats] = {}

    @classmethod
    def pool(cls, batches: Sequence[Batch], cells: Cells) -> Batch:
        """Each resample's groups taken together, on the cells of the pooled sample."""
        counts, leaning = np.zeros((2, len(cells.sizes), len(batches[0].size)))
        for batch in batches:
            shares = batch.cells.shares_in(cells)
            counts += shares @ batch.counts
            leaning += shares @ batch._leaning
        return cls(cells, counts, leaning / np.sqrt(np.maximum(counts, 1)))

    @cached_property
    def _leaning(self) -> Floats:
        return self.tilt * np.sqrt(self.counts)

    @cached_property
    def _sums(self) -> Floats:
        means, deviations = self.cells.moments
        return self.counts * means[:, None] + self._leaning * deviations[:, None]

    @cached_property
    def _running_counts(self) -> Floats:
        return sum_outward(self.counts, 0)

    @cached_property
    def _running_sums(self) -> Floats:
        return sum_outward(self._sums, self.cells.anchor)

    @cached_property
    def _edge_ranges(self) -> tuple[Floats, Floats]:
        inner = self._running_counts[1:-1]
        return inner.min(axis=1), inner.max(axis=1)

    def _pick(self, table: Floats, cell: Numbers) -> Floats:
        return table.take(cell * len(self._each) + self._each)

    def value_at(self, rank: Numbers) -> Floats:
        position = np.clip(rank, 0, np.maximum(self.size - 1, 0)) + 0.5
        # Only the few edges that pass these positions in some resamples and not in others need comparing.
        lowest, highest = self._edge_ranges
        first, last = (
            highest.searchsorted(position.min(), "right"),
            lowest.searchsorted(position.max(), "right"),
        )
        cell = first + (self._running_counts[1 + first : 1 + last] <= position).sum(axis=0, dtype=np.int16)
        count = np.maximum(self._pick(self.counts, cell), 1e-9)
        share = np.clip((position - self._pick(self._running_counts, cell)) / count, 0, 1)
        # Wilson's score bound, which is the exact inverse of the step in `up_to`.
        lean = self._pick(self.tilt, cell) / np.sqrt(count)
        share = (share + lean**2 / 2 + lean * np.sqrt(share * (1 - share) + lean**2 / 4)) / (1 + lean**2)
        sizes = self.cells.sizes[cell]
        return self.cells.sample.value_at(self.cells.ranks[cell] + np.clip(share * sizes, 0, sizes - 1))

    def quantile(self, share: float) -> Floats:
        if share not in self._quantiles:
            self._quantiles[share] = super().quantile(share)
        return self._quantiles[share]

    def up_to(self, value: Numbers, side: Literal["left", "right"]) -> tuple[Floats, Floats]:
        """The count of values below `value` (or at it too, on the right), and the running sum there."""
        cells = self.cells
        index = cells.sample.values.searchsorted(value, side=side)
        edge = cells.edges.searchsorted(index, side="right") - 1
        counts, sums = self._pick(self._running_counts, edge), self._pick(self._running_sums, edge)
        inside = cells.sample.rank_of(index) - cells.ranks[edge]
        if not np.any(inside):
            return counts, sums

        cell = np.minimum(edge, len(cells.sizes) - 1)
        count, size = self._pick(self.counts, cell), cells.sizes[cell]
        share = inside / size
        part = np.clip(
            count * share - self._pick(self.tilt, cell) * np.sqrt(count * share * (1 - share)), 0, count
        )
        # Add only the piece of the cell that faces the median: the other piece may hold a huge value.
        at = cells.running_sums
        from_start = sums + part * (at[index] - at[cells.edges[cell]]) / np.maximum(inside, 1)
        rest = (count - part) * (at[cells.edges[cell + 1]] - at[index]) / (size - inside)
        from_end = self._pick(self._running_sums, cell + 1) - rest
        return counts + part, np.where((cell < cells.anchor) & (inside > 0), from_end, from_start)

    @property
    def zeros(self) -> Floats:
        return self.counts[self.cells.first_values == 0].sum(axis=0)

    def mean(self) -> Floats:
        return self.cells.centre + self._sums.sum(axis=0) / np.maximum(self.size, 1)

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        return self._moments_of(self.counts, self._leaning)

    def moments(self, trim: Numbers = 0) -> tuple[Floats, Floats]:
        if not np.any(trim):
            return self._moments
        counts = np.diff(np.clip(self._running_counts, trim, self.size - trim), axis=0)
        return self._moments_of(counts, self.tilt * np.sqrt(counts))

    def _moments_of(self, counts: Floats, leaning: Floats) -> tuple[Floats, Floats]:
        # The centre is about the median, within a standard deviation of the mean, so little cancels.
        means, deviations = self.cells.moments
        size = np.maximum(counts.sum(axis=0), 1)
        mean = (means @ counts + deviations @ leaning) / size
        squares = ((means**2 + deviations**2) @ counts + (2 * means * deviations) @ leaning) / size
        variance = squares - mean**2
        return self.cells.centre + mean, np.where(variance > 1e-12 * squares, variance, 0)

    def seen_as(self, *, ignore_zeros: bool, log: bool) -> Batch:
        if not (ignore_zeros or log):
            return self
        if log not in self._views:
            cells, chosen = self.cells.seen_as(log=log)
            self._views[log] = Batch(cells, self.counts[chosen], self.tilt[chosen])
        return self._views[log]
