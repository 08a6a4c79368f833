"""A sorted sample cut into a bounded number of cells, so that a resample is a short vector of counts."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..sample import Sample

EXACT_UP_TO = 80  # distinct values; up to here each has its own cell and nothing is approximated
TAIL_CELLS = 16  # at each end, growing geometrically from single values
MIDDLE_CELLS = 14
WIDEST_GAPS = 4


class Cells:
    """Stretches of a sample. Equal values share a cell, zeros have their own, and one edge is the median."""

    def __init__(self, sample: Sample, edges: Ints) -> None:
        self.sample = sample
        self.edges = edges  # places in sample.values
        self.ranks = sample.rank_of(edges)
        self.sizes = np.diff(self.ranks)
        self._views: dict[bool, tuple[Cells, Ints]] = {}

    @classmethod
    def of(cls, sample: Sample, exact_up_to: int = EXACT_UP_TO) -> Cells:
        marks = sample.distinct(limit=exact_up_to)
        if len(marks) > exact_up_to:
            marks = _cell_starts(sample)
        return cls(
            sample, np.unique(np.concatenate([[0, len(sample.values)], sample.values.searchsorted(marks)]))
        )

    @classmethod
    def between(cls, sample: Sample, fences: Iterable[tuple[float, float]]) -> Cells:
        """As few as leave no fence inside a cell. Zeros still have their own, and the median its edge."""
        lowers, uppers = zip((0, 0), *fences, strict=True)
        values = sample.values
        starts = values.searchsorted([*lowers, sample.value_at(sample.size // 2)])
        return cls(sample, np.unique([0, *starts, *values.searchsorted(uppers, "right"), len(values)]))

    @cached_property
    def anchor(self) -> int:
        """The cell that holds the median. Sums run outward from it, so a huge value spoils none inside."""
        return int(self.ranks.searchsorted(self.sample.size // 2, side="right")) - 1

    @cached_property
    def centre(self) -> float:
        return float(self.sample.values[self.edges[self.anchor]])

    @cached_property
    def running_sums(self) -> Floats:
        """At each place in `sample.values`, the centred sum from the anchor to there."""
        anchor = int(self.edges[self.anchor])
        sums = np.insert(self.sample.values, anchor, self.centre)
        sums -= self.centre
        if self.sample.counts is not None:
            sums *= np.insert(self.sample.counts, anchor, 0)
        sums[:anchor] *= -1
        for outward in (sums[anchor:], sums[anchor::-1]):  # in place, since they are as many as the values
            np.cumsum(outward, out=outward)
        return sums

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        """Each cell's centred mean and standard deviation."""
        means = self.sample.values[self.edges[:-1]] - self.centre
        deviations = np.zeros(len(means))
        for cell in np.flatnonzero(
            self.sample.values[self.edges[1:] - 1] > self.sample.values[self.edges[:-1]]
        ):
            inside = slice(self.edges[cell], self.edges[cell + 1])
            terms = self.sample.values[inside] - self.sample.values[inside.start]
            weighted = terms if self.sample.counts is None else terms * self.sample.counts[inside]
            mean = weighted.sum() / self.sizes[cell]
            means[cell] += mean
            deviations[cell] = max(np.einsum("i,i", weighted, terms) / self.sizes[cell] - mean**2, 0) ** 0.5
        return means, deviations

    @property
    def first_values(self) -> Floats:
        return self.sample.values[self.edges[:-1]]

    def holding(self, values: Floats) -> Ints:
        """Each value's cell. With so few edges, counting those passed is quicker than a search."""
        passed, edges = np.empty(len(values), np.intp), self.first_values[1:, None]
        for start in range(0, len(values), 16_384):  # pieces that stay in the processor's cache
            piece = slice(start, start + 16_384)
            passed[piece] = (values[piece] >= edges).view(np.uint8).sum(0, np.min_scalar_type(len(edges)))
        return passed

    def seen_as(self, *, log: bool) -> tuple[Cells, Ints]:
        """The cells of the non-zero values, or of the positive ones' logarithms, and which those are."""
        if log not in self._views:
            chosen = np.flatnonzero(self.first_values > 0 if log else self.first_values != 0)
            edges = np.concatenate([[0], np.cumsum(np.diff(self.edges)[chosen])])
            self._views[log] = Cells(self.sample.seen_as(ignore_zeros=True, log=log), edges), chosen
        return self._views[log]

    def shares_in(self, wider: Cells) -> Floats:
        """For a sample that contains this one: the share of each cell (column) in each of its cells (row)."""
        ranks = np.append(self.sample.count_below(wider.first_values), self.sample.size)
        return np.diff(np.clip((ranks[:, None] - self.ranks[:-1]) / self.sizes, 0, 1), axis=0)


def sum_outward(terms: Floats, anchor: int) -> Floats:
    """Running sums along the first axis that are zero at `anchor`: one entry more than `terms`."""
    sums = np.empty((len(terms) + 1, *terms.shape[1:]))
    sums[anchor] = 0
    # Row by row, which is several times faster than a cumulative sum down the columns.
    for row in range(anchor, len(terms)):
        np.add(sums[row], terms[row], out=sums[row + 1])
    for row in range(anchor, 0, -1):
        np.subtract(sums[row], terms[row - 1], out=sums[row - 1])
    return sums


def _cell_starts(sample: Sample) -> Floats:
    """Values at which cells begin: single values in the tails, wide cells in the middle."""
    nonzero = sample.seen_as(ignore_zeros=True, log=False)
    step = nonzero.size / (MIDDLE_CELLS + 2)
    tail = np.unique(np.concatenate([[1, 2, 3], np.rint(np.geomspace(2, max(step, 2), TAIL_CELLS))]))
    if nonzero.size < 5_000:  # small cells are the dearest to draw, and fewer serve as well here
        tail = np.concatenate([tail[:4], tail[:3:-1][::2]])
    ranks = np.concatenate([tail, nonzero.size - tail, step * np.arange(2, MIDDLE_CELLS + 1)])
    marks = np.append(nonzero.value_at(ranks), [0, sample.value_at(sample.size // 2)])

    ties = sample.count_equal(marks)
    after_ties = np.nextafter(marks[(ties > step / 4) | (marks == 0)], np.inf)
    gaps = np.diff(sample.values)
    after_gaps = []
    for _ in range(WIDEST_GAPS):
        widest = gaps.argmax()
        after_gaps.append(sample.values[widest + 1])
        gaps[widest] = 0
    return np.concatenate([marks, after_ties, after_gaps])
