"""A sorted sample, and the small interface that it shares with a batch of resamples."""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from .arrays import Flags, Floats, Ints, Numbers

# The median absolute deviation of a normal distribution, in standard deviations.
NORMAL_MAD = 0.6744897501960817


class Distribution(ABC):
    """What a rule may ask. An observed sample answers with one number, a batch with one per resample."""

    size: Numbers

    @abstractmethod
    def value_at(self, rank: Numbers) -> Numbers:
        """The value with `rank` values before it; ranks past either end give that end."""

    @abstractmethod
    def moments(self, trim: Numbers = 0) -> tuple[Numbers, Numbers]:
        """The mean and variance (divisor n) without the `trim` smallest and `trim` largest values."""

    @abstractmethod
    def seen_as(self, *, ignore_zeros: bool, log: bool) -> Distribution:
        """The values that fences are fitted to: all, the non-zero ones, or logarithms of the positive."""

    def mean(self) -> Numbers:
        return self.moments()[0]

    def std(self) -> Numbers:
        return np.sqrt(self.moments()[1])

    def quantile(self, share: float) -> Numbers:
        """NumPy's default (linear) quantile."""
        return interpolate(self.value_at, (self.size - 1) * share)

    def median(self) -> Numbers:
        return self.quantile(0.5)

    def mad(self) -> Numbers:
        """The median absolute deviation, scaled to match a normal's standard deviation.

        The half of the values nearest the median is one stretch of ranks, found by bisection.
        """
        median, span = self.median(), np.ceil(self.size / 2)
        first, last = np.zeros_like(span), self.size - span
        while np.any(first < last):
            middle = np.floor((first + last) / 2)
            slide = median - self.value_at(middle) > self.value_at(middle + span) - median
            first, last = np.where(slide & (first < last), middle + 1, first), np.where(slide, last, middle)
        farthest = np.maximum(median - self.value_at(first), self.value_at(first + span - 1) - median)
        next_below = np.where(first > 0, median - self.value_at(first - 1), np.inf)
        next_above = np.where(first + span < self.size, self.value_at(first + span) - median, np.inf)
        following = np.where(
            (self.size % 2 == 0) & (self.size > 0), np.minimum(next_below, next_above), farthest
        )
        return (farthest + following) / 2 / NORMAL_MAD


def interpolate(value_at: Callable[[Numbers], Numbers], position: Numbers) -> Numbers:
    """The value at a rank that may fall between two values, rounded exactly as `numpy.quantile` does."""
    rank = np.floor(position)
    low, high, weight = value_at(rank), value_at(rank + 1), position - rank
    return np.where(weight < 0.5, low + (high - low) * weight, high - (high - low) * (1 - weight))[()]


class Sample(Distribution):
    """Sorted values. With `counts`, each stands for that many equal values and is never expanded."""

    size: int

    def __init__(self, values: Floats, counts: Ints | None = None) -> None:
        self.values = values
        self.counts = counts
        self._starts = None if counts is None else np.concatenate([[0], np.cumsum(counts)])
        self.size = len(values) if self._starts is None else int(self._starts[-1])
        self._logs: weakref.ref[Sample] | None = None

    @classmethod
    def of(cls, values: Floats, counts: Ints | None = None, *, nearly_sorted: bool = False) -> Sample:
        """Sort the values, and fold ties into counts when that saves room."""
        kind: Literal["stable"] | None = "stable" if nearly_sorted else None  # which exploits sorted runs
        if counts is None:
            ordered = np.sort(values, kind=kind)
        else:
            order = np.argsort(values, kind=kind)
            ordered, counts = values[order], counts[order].astype(np.int64, copy=False)
        is_new = np.ones(len(ordered), dtype=bool)
        is_new[1:] = ordered[1:] != ordered[:-1]
        if not len(ordered) or (counts is None and np.count_nonzero(is_new) > len(ordered) / 4):
            return cls(ordered)
        starts = np.flatnonzero(is_new)
        folded = np.diff(starts, append=len(ordered)) if counts is None else np.add.reduceat(counts, starts)
        return cls(ordered[starts], folded)

    @classmethod
    def merge(cls, samples: Sequence[Sample]) -> Sample:
        if len(samples) == 1:
            return samples[0]
        values = np.concatenate([sample.values for sample in samples])
        if all(sample.counts is None for sample in samples):
            values.sort()  # in place, to spare a copy
            return cls(values)
        return cls.of(values, np.concatenate([sample.weights for sample in samples]), nearly_sorted=True)

    @property
    def weights(self) -> Ints:
        return np.broadcast_to(np.int64(1), len(self.values)) if self.counts is None else self.counts

    @property
    def minimum(self) -> float:
        return float(self.values[0])

    @property
    def maximum(self) -> float:
        return float(self.values[-1])

    def distinct(self, limit: int) -> Floats:
        """The smallest distinct values: all of them, or one more than `limit` when there are more."""
        first = self.values[: limit + 1]
        if np.all(first[1:] > first[:-1]):
            return first
        found: list[float] = []
        index = 0
        while index < len(self.values) and len(found) <= limit:
            found.append(self.values[index])
            index = int(self.values.searchsorted(found[-1], side="right"))
        return np.array(found)

    def index_of(self, rank: Numbers) -> Numbers:
        """Where in `values` the value of this rank stands."""
        rank = np.minimum(np.maximum(rank, 0), self.size - 1).astype(np.int64)
        if self._starts is None:
            return rank
        if rank.size < 100:
            return self._starts.searchsorted(rank, side="right") - 1
        # A batch asks for ranks that lie close together, and only that stretch need be searched.
        first, last = self._starts.searchsorted([rank.min(), rank.max()], side="right")
        return first - 1 + self._starts[first:last].searchsorted(rank, side="right")

    def rank_of(self, index: Numbers) -> Numbers:
        """How many values stand before this place in `values`."""
        return index if self._starts is None else self._starts[index]

    def value_at(self, rank: Numbers) -> Numbers:
        return self.values[self.index_of(rank)]

    def count_below(self, value: Numbers) -> Numbers:
        return self.rank_of(self.values.searchsorted(value, side="left"))

    def count_above(self, value: Numbers) -> Numbers:
        return self.size - self.rank_of(self.values.searchsorted(value, side="right"))

    def count_equal(self, value: Numbers) -> Numbers:
        return self.size - self.count_below(value) - self.count_above(value)

    def select(self, chosen: slice | Flags) -> Sample:
        return Sample(self.values[chosen], None if self.counts is None else self.counts[chosen])

    def total(self, terms: Floats) -> float:
        """The sum of one term for each entry of `values`, each as often as its value occurs."""
        return float(terms.sum() if self.counts is None else (terms * self.counts).sum())

    @cached_property
    def _mean(self) -> float:
        # Rounding must not give constant values a mean beside them, and so a spread.
        return min(max(self.total(self.values) / self.size, self.minimum), self.maximum)

    @cached_property
    def _central_moments(self) -> tuple[float, float]:
        second = third = 0.0
        for start in range(0, len(self.values), 32_768):  # pieces that stay in the processor's cache
            piece = slice(start, start + 32_768)
            deviations = self.values[piece] - self._mean
            squares = deviations * deviations
            if self.counts is not None:
                squares *= self.counts[piece]
            second += float(squares.sum())
            third += float(np.einsum("i,i", squares, deviations))
        return second / self.size, third / self.size

    def mean(self) -> float:
        return self._mean

    def statistic(self, quantile: float | None) -> float:
        """The mean, or the given quantile."""
        return self.mean() if quantile is None else float(self.quantile(quantile))

    def skewness(self) -> float:
        variance, third = self._central_moments
        return third / scale if (scale := variance**1.5) else 0.0

    def moments(self, trim: Numbers = 0) -> tuple[float, float]:
        if not trim:
            return self._mean, self._central_moments[0]
        first, last = int(self.index_of(trim)), int(self.index_of(self.size - trim - 1)) + 1
        counts = None
        if self._starts is not None:
            counts = np.diff(np.clip(self._starts[first : last + 1], trim, self.size - trim))
        return Sample(self.values[first:last], counts).moments()

    def seen_as(self, *, ignore_zeros: bool, log: bool) -> Sample:
        if not log:
            return self._nonzero if ignore_zeros and self.count_equal(0) else self
        # Logarithms are quick to take and as large as the sample, so they are kept only while in use.
        logs = self._logs() if self._logs else None
        if logs is None:
            positive = self.positive()
            logs = Sample(np.log(positive.values), positive.counts)
            self._logs = weakref.ref(logs)
        return logs

    def positive(self) -> Sample:
        return self.select(slice(int(self.values.searchsorted(0, side="right")), None))

    @cached_property
    def _nonzero(self) -> Sample:
        return self.positive() if self.minimum >= 0 else self.select(self.values != 0)
