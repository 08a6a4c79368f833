"""Nearest-neighbour outliers. In one dimension the neighbours are next to each other in the sort."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Flags, Floats
from ..sample import Sample
from .rules import KNN

AUTOMATIC_CUT_IQRS = 1.7
ROUNDING = 1e-9  # distances this close are equal: 0.3 - 0.2 is not quite 0.1


def distances(sample: Sample, neighbors: int) -> Floats:
    """For each entry of `sample.values`, the mean distance to its nearest other values.

    The k smallest of two sorted lists, left and right, are min(left[j], right[k + 1 - j]) for j = 1..k.
    """
    k = min(neighbors, sample.size - 1)
    scores = np.zeros(len(sample.values))
    for start in range(0, len(scores), 8192):  # pieces that stay in the processor's cache
        around = _surroundings(sample, start, min(start + 8192, len(scores)), k)
        scores[start : start + 8192] = np.minimum(around[k] - around[:k], around[k + 1 :] - around[k]).sum(
            axis=0
        )
    return scores / k


def _surroundings(sample: Sample, start: int, end: int, k: int) -> Floats:
    """Rows of the values from k ranks below each entry to k above; infinitely far past either end."""
    if sample.counts is None:
        ranks = np.arange(start - k, end + k)
    else:
        ranks = sample.rank_of(np.arange(start, end)) + np.arange(-k, k + 1)[:, None]
    values = np.where(ranks < 0, -np.inf, np.where(ranks < sample.size, sample.value_at(ranks), np.inf))
    return sliding_window_view(values, end - start) if sample.counts is None else values


def isolated(sample: Sample, rule: KNN, side: str) -> Flags | None:
    """Which entries of `sample.values` are outliers, or None when the distances have no spread."""
    scores = distances(sample, rule.neighbors)
    eligible = scores
    if side != "both":
        median = sample.median()
        eligible = np.where(sample.values > median if side == "upper" else sample.values < median, scores, 0)
    if rule.count is not None:
        cut = Sample.of(eligible, sample.counts).value_at(sample.size - 1 - rule.count)
    else:
        spread = Sample.of(scores, sample.counts)
        first, third = spread.quantile(0.25), spread.quantile(0.75)
        if third <= first * (1 + ROUNDING):
            return None
        cut = third + AUTOMATIC_CUT_IQRS * (third - first)
    return eligible > cut * (1 + ROUNDING)
