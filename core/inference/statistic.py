"""The treated mean, quantile or ratio of every resample in a batch."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Floats, Numbers
from ..outliers.recipe import Recipe
from ..outliers.rules import Fences
from ..sample import interpolate
from .batch import Batch

ValueAt = Callable[[Numbers], Numbers]


def treated_statistic(batch: Batch, recipe: Recipe, fences: Fences, quantile: float | None) -> Floats:
    """NaN for a resample of which the recipe leaves nothing."""
    if batch.parts is not None:
        return _ratio(batch, batch.parts, recipe, fences)
    return _mean_or_quantile(batch, recipe, fences, quantile)


def _ratio(batch: Batch, parts: Floats, recipe: Recipe, fences: Fences) -> Floats:
    """Kept users count in full, and flagged ones at their stand-in's weight.

    A cell with a fence inside is divided as its observed weights are.
    """
    cells, sample = batch.cells, batch.cells.sample
    first, last = cells.edges[:-1, None], cells.edges[1:, None]
    start = np.clip(sample.values.searchsorted(fences[0], side="left"), first, last)
    end = np.clip(sample.values.searchsorted(fences[1], side="right"), first, last)

    def count(low: Numbers, high: Numbers) -> Floats:
        return np.asarray(sample.rank_of(high) - sample.rank_of(low))

    def weight(low: Numbers, high: Numbers) -> Floats:
        return cells.running_sums[high] - cells.running_sums[low] + cells.centre * count(low, high)

    whole = weight(first, last)
    totals = (parts[:2] * (weight(start, end) / np.where(whole > 0, whole, 1))).sum(axis=1)
    kept_mean = partial(_mean_or_quantile, batch, replace(recipe, treatment="remove"), fences, None)
    if not recipe.keeps_all and (stand_ins := recipe.stand_ins(fences, batch.median, kept_mean)):
        for value, flagged in zip(stand_ins, (count(first, start), count(end, last)), strict=True):
            totals += np.where(np.isinf(value), 0, value) * (parts[2:] * (flagged / count(first, last))).sum(
                axis=1
            )
    return totals[0] / np.where(totals[1] > 0, totals[1], np.nan)


def _mean_or_quantile(batch: Batch, recipe: Recipe, fences: Fences, quantile: float | None) -> Floats:
    """A treated resample is one stretch of the sorted values plus a few blocks of equal values:
    the stand-ins for the outliers, and the zeros that a fence passed over.
    """
    lower, upper = fences
    if np.all(lower == -np.inf) and np.all(upper == np.inf):
        return batch.mean() if quantile is None else batch.quantile(quantile)

    centre = batch.cells.centre
    (start, sum_before), (end, sum_to_end) = batch.up_to(lower, "left"), batch.up_to(upper, "right")
    low, high = start, batch.size - end
    blocks: list[tuple[Numbers, Floats]] = []
    if recipe.ignore_zeros:
        zeros_low, zeros_high = batch.zeros * (lower > 0), batch.zeros * (upper < 0)
        low, high, blocks = low - zeros_low, high - zeros_high, [(0.0, zeros_low + zeros_high)]

    def mean() -> Floats:
        size = end - start + sum(count for _, count in blocks)
        total = sum_to_end - sum_before + sum((value - centre) * count for value, count in blocks)
        return centre + total / np.where(size > 1e-6, size, np.nan)

    if stand_ins := recipe.stand_ins(fences, batch.median, mean):
        blocks += [
            (np.where(np.isinf(value), centre, value), count)
            for value, count in zip(stand_ins, (low, high), strict=True)
        ]
    if quantile is None:
        return mean()

    first = np.rint(start)
    size = np.rint(end) - first
    value_at: ValueAt = partial(_in_stretch, batch, first, size)
    for value, count in blocks:
        value_at, size = partial(_with_block, value_at, value, np.rint(count)), size + np.rint(count)
    last = np.maximum(size - 1, 0)
    return interpolate(
        lambda rank: np.where(size > 0, value_at(np.minimum(rank, last)), np.nan), last * quantile
    )


def _in_stretch(batch: Batch, first: Floats, size: Floats, rank: Numbers) -> Floats:
    return np.where(rank < 0, -np.inf, np.where(rank >= size, np.inf, batch.value_at(first + rank)))


def _with_block(value_at: ValueAt, value: Numbers, count: Floats, rank: Numbers) -> Floats:
    """The value at a rank once `count` copies of `value` join the others."""
    return np.minimum(np.maximum(value, value_at(rank - count)), value_at(rank))
