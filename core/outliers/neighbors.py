"""Nearest-neighbour outliers. In one dimension the neighbours are next to each other in the sort."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Flags, Floats, Ints
from ..sample import Sample

AUTOMATIC_CUT_IQRS = 1.7
ROUNDING = 1e-9  # distances this close are equal: 0.3 - 0.2 is not quite 0.1


def distances(sample: Sample, neighbors: int) -> Floats:
    """For each entry of `sample.values`, the mean distance to its nearest other values.

    The k smallest of two sorted lists, left and right, are min(left[j], right[k + 1 - j]) for j = 1..k.
    """
    k = min(neighbors, sample.size - 1)
    scores = np.zeros(len(sample.values))
    for start in range(0, len(scores), 8192):  # pieces that stay in the processor's cache
        entries, around = _surroundings(sample, start, min(start + 8192, len(scores)), k)
        scores[entries] = np.minimum(around[k] - around[:k], around[k + 1 :] - around[k]).sum(axis=0) / k
    return scores


def _surroundings(sample: Sample, start: int, end: int, k: int) -> tuple[slice | Ints, Floats]:
    """Entries to score, and rows of the values from k ranks below each to k above."""
    near = slice(max(start - k, 0), end + k)
    copies, edge = np.minimum(sample.weights[near], k + 1), np.full(k, np.inf)
    padded = np.concatenate([-edge, sample.values[near].repeat(copies), edge])
    windows = sliding_window_view(padded, 2 * k + 1)
    own = slice(start - near.start, end - near.start)
    if sample.counts is None:
        return slice(start, end), windows[own].T
    scored = np.flatnonzero(copies[own] <= k)  # the others' neighbours are their own copies
    return start + scored, windows.T[:, (np.cumsum(copies) - copies)[own][scored]]


def isolated(sample: Sample, neighbors: int, count: int | None, side: str) -> Flags | None:
    """Which entries of `sample.values` are outliers, or None when the distances have no spread."""
    scores = distances(sample, neighbors)
    if count is None:
        spread = Sample.of(scores, sample.counts)
        first, third = spread.quantile(0.25), spread.quantile(0.75)
        if third <= first * (1 + ROUNDING):
            return None
        cut = third + AUTOMATIC_CUT_IQRS * (third - first)
    if side != "both":
        scores[sample.values <= sample.median() if side == "upper" else sample.values >= sample.median()] = 0
    if count is not None:
        # The cut is the next distance after the farthest, so that equal distances are treated alike.
        farthest = np.argpartition(scores, -min(count + 1, len(scores)))[-count - 1 :]
        top = Sample.of(scores[farthest], sample.weights[farthest])
        cut = top.value_at(top.size - 1 - count)
    return scores > cut * (1 + ROUNDING)
