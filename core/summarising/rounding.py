"""Values into a bounded number of bins, and each bin's count, sum and ends back into values."""

from dataclasses import dataclass

import narwhals as nw
import numpy as np

from ..arrays import Floats, Ints, Numbers
from ..remote.table import Frame, RemoteTable
from ..sample import Sample

FARTHEST = 1e100  # beyond what can be analysed, and short of an overflow
MOST_DECIMALS = 3


@dataclass(frozen=True)
class Scale:
    """Bins that widen with the distance from a centre. Zero always has its own."""

    steps: float  # bins for each factor e of that distance
    centre: float = 0.0
    unit: float = 1 / FARTHEST  # within this distance, the bins are about equally wide

    @classmethod
    def around(cls, sample: Sample, steps: float) -> Scale:
        """Finest where most values are."""
        nonzero = sample.seen_as(ignore_zeros=True, log=False)
        if not nonzero.size:
            return cls(steps)
        low, centre, high = map(float, nonzero.value_at(np.array([0.25, 0.5, 0.75]) * (nonzero.size - 1)))
        return cls(steps, centre, max((high - low) / 2 or abs(centre), cls.unit))

    def binned(self, table: RemoteTable, frame: Frame, name: str) -> Frame:
        """Adds the bin of each value of this column, which rises with the value."""
        value, key = nw.col(name), f"{name}_bin"
        distance = value - self.centre if self.centre else value
        reach = (
            nw.when(distance.abs() > FARTHEST).then(FARTHEST).otherwise(distance.abs()) * (1 / self.unit) + 1
        )
        frame = table.with_log(frame.with_columns(reach.alias(key)), key)
        # Engines round a cast either down or to the nearest, and both give bins.
        step = (nw.col(key) * self.steps).cast(nw.Int32) * nw.when(distance < 0).then(-1).otherwise(1)
        sign = nw.when(value > 0).then(1).when(value < 0).then(-1).otherwise(0)
        return frame.with_columns((step + sign if self.centre else step).alias(key))


@dataclass(frozen=True, eq=False)
class Rounded:
    counts: Ints
    sums: Floats
    lows: Floats
    highs: Floats

    def __getitem__(self, chosen: np.ndarray) -> Rounded:
        return Rounded(self.counts[chosen], self.sums[chosen], self.lows[chosen], self.highs[chosen])

    @property
    def means(self) -> Floats:
        """Equal values stay exactly what they were, which a rounded sum would not give."""
        return np.clip(self.sums / self.counts, self.lows, self.highs)

    def roughly(self) -> Sample:
        """Near enough to choose bins by: each bin's values count as its highest."""
        return Sample.of(self.highs, self.counts)

    def values(self, per_point: float = 1) -> tuple[Floats, Ints]:
        """Distinct values and their counts, in which every bin keeps its count, its sum and both its ends.

        A bin of up to three values is thus exact, as in the tails. The inner values of a fuller one are
        spread evenly, `per_point` at a time, since a quantile is known more closely than a bin is wide.
        """
        is_varied = self.lows < self.highs
        tied, varied = self[~is_varied], self[is_varied]
        full = varied[varied.counts > 2]
        inner = Rounded(full.counts - 2, full.sums - full.lows - full.highs, full.lows, full.highs)
        spread, counts = _on_grid(*_spread(inner, per_point)[1:], np.append(self.lows, self.highs))
        values = np.concatenate([tied.lows, varied.lows, varied.highs, spread])
        counts = np.concatenate([tied.counts, np.ones(2 * len(varied.counts), np.int64), counts])
        distinct, places = np.unique(values[counts > 0], return_inverse=True)
        return distinct, np.bincount(places, counts[counts > 0]).astype(np.int64)

    def stretched(self, per_point: float) -> tuple[Ints, Floats, Ints]:
        """Bins of sizes, spread evenly: each point's bin, its multiple of that bin's mean, and its count."""
        owners, values, counts = _spread(self, np.where(self.lows < self.highs, per_point, self.counts))
        means = self.means[owners]
        return owners, np.divide(values, means, out=np.ones(len(owners)), where=means > 0), counts


def _pieces(counts: Ints, pieces: Ints) -> tuple[Ints, Ints, Ints]:
    """Cuts each count into so many equal pieces: each one's owner, its size, and what lies before it."""
    owners = np.repeat(np.arange(len(counts)), pieces)
    places = np.arange(len(owners)) - (np.cumsum(pieces) - pieces)[owners]
    whole, rest = (own[owners] for own in np.divmod(counts, pieces))
    starts, ends = (own * whole + own * rest // pieces[owners] for own in (places, places + 1))
    return owners, ends - starts, starts


def _spread(bins: Rounded, per_point: Numbers) -> tuple[Ints, Floats, Ints]:
    owners, counts, starts = _pieces(bins.counts, np.ceil(bins.counts / per_point).astype(np.int64))
    means = bins.means
    reach = np.minimum(means - bins.lows, bins.highs - means)
    return owners, means[owners] + reach[owners] * ((2 * starts + counts) / bins.counts[owners] - 1), counts


def _on_grid(values: Floats, counts: Ints, known: Floats) -> tuple[Floats, Ints]:
    """Where the known values are all whole, or whole cents, these become so too, and keep their sum."""
    for factor in 10.0 ** np.arange(MOST_DECIMALS + 1):
        scaled = known * factor
        total = float(values @ counts) * factor
        adds_up = abs(total - round(total)) <= 1e-12 * float(np.abs(values) @ counts) * factor
        if (
            adds_up
            and np.abs(scaled).max(initial=0) < 1e11
            and np.allclose(scaled, np.rint(scaled), 1e-13, 0)
        ):
            lower = np.floor(values * factor + 1e-6)
            excess = np.maximum(values * factor - lower, 0) * counts
            raised = np.clip(np.diff(np.rint(np.cumsum(excess)), prepend=0).astype(np.int64), 0, counts)
            return np.append(lower, lower + 1) / factor, np.append(counts - raised, raised)
    return values, counts


def deal(
    values: Floats, counts: Ints, cells: Rounded, bins: Ints, most_pieces: int
) -> tuple[Ints, Floats, Ints]:
    """Shares finely known values among cells whose `bins` are coarse: each entry's cell, value and count.

    Together the entries are exactly those values. A cell gets values from all over its bin, in about as many
    pieces as the root of its count, and higher ones the higher its mean: so its sum varies as real ones do.
    """
    _, bins = np.unique(bins, return_inverse=True)
    means = cells.means
    usual = np.bincount(bins, means * cells.counts) / np.bincount(bins, cells.counts)
    scores = (means - usual[bins]) * np.sqrt(cells.counts)
    order = np.lexsort([scores, bins])
    sizes, shifts = np.bincount(bins), np.empty(len(order))
    shifts[order] = (np.arange(len(order)) - (np.cumsum(sizes) - sizes)[bins[order]] + 0.5) / sizes[
        bins[order]
    ]
    pieces = np.minimum(np.ceil(np.sqrt(cells.counts)), most_pieces).astype(np.int64)
    owners, held, starts = _pieces(cells.counts, pieces)
    order = np.lexsort([(starts + shifts[owners] * held) / cells.counts[owners], bins[owners]])
    of_values, of_pieces = np.cumsum(counts), np.cumsum(held[order])
    if of_pieces[-1] != of_values[-1]:  # a live table has grown between the two queries
        of_pieces = np.rint(of_pieces / of_pieces[-1] * of_values[-1]).astype(np.int64)
    ends = np.union1d(of_values, of_pieces[of_pieces > 0])
    return (
        owners[order][of_pieces.searchsorted(ends)],
        values[of_values.searchsorted(ends)],
        np.diff(ends, prepend=0),
    )
