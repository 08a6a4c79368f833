"""A group's raw figure without 0, 1, 2... of the values at one end."""

import numpy as np

from ..analysis import Analysis
from ..arrays import Floats
from ..experiment import Group
from ..inference.cuped import prepare_covariates
from ..sample import Sample, interpolate

MOST_REMOVED = 200  # from a group; and no more than a twentieth of it, or they are not "a few"

# For "largest" and "smallest": rows of the figure, the variance of one value's part in it, and the size.
Trimmed = dict[str, Floats]


def trimmed(analysis: Analysis, arm: int) -> tuple[Trimmed, Trimmed]:
    """For the control and one variant."""
    experiment, quantile, cuped = analysis.experiment, analysis.settings.quantile, analysis.raw.cuped
    covariates = prepare_covariates(experiment) if cuped else None
    draws = analysis.comparisons[arm - 1].raw_draws

    def of(index: int, own_draws: Floats) -> Trimmed:
        group = experiment.groups[index]
        if quantile is not None:
            return _quantiles(group.sample, quantile, float(own_draws.var()))
        if cuped and covariates:
            return _ratios(group, cuped.of(covariates[index]))
        return _ratios(group, np.zeros(len(group.values))) if experiment.is_ratio else _means(group.sample)

    return of(0, draws.control), of(arm, draws.test)


def _depth(size: int) -> int:
    return min(MOST_REMOVED, max(size // 20, 3), (size - 2) // 2)


def _sums_without(tail: Floats, other: Floats) -> Floats:
    """Both ends' sum without 0, 1, 2... of `tail`. From the inside out, so a huge value leaves no error."""
    inward = np.concatenate([tail, other.sum(axis=0, keepdims=True)])
    return np.cumsum(inward[::-1], axis=0)[::-1]


def _means(sample: Sample) -> Trimmed:
    depth = _depth(sample.size)
    centre, variance = sample.moments(trim=depth)
    low, high = (
        sample.value_at(ranks) - centre for ranks in (np.arange(depth), sample.size - 1 - np.arange(depth))
    )
    size = sample.size - np.arange(depth + 1.0)

    def without(tail: Floats, other: Floats) -> Floats:
        mean = _sums_without(tail, other) / size
        squares = _sums_without(tail**2, other**2) + variance * (sample.size - 2 * depth)
        return np.array([centre + mean, np.maximum(squares / size - mean**2, 0), size])

    return {"largest": without(high, low), "smallest": without(low, high)}


def _quantiles(sample: Sample, quantile: float, sampling_variance: float) -> Trimmed:
    """A few values hardly change how precisely a quantile is known."""
    removed = np.arange(_depth(sample.size) + 1.0)
    size = sample.size - removed
    return {
        end: np.array(
            [interpolate(sample.value_at, first + (size - 1) * quantile), sampling_variance * size, size]
        )
        for end, first in (("largest", 0), ("smallest", removed))
    }


def _ratios(group: Group, adjustments: Floats) -> Trimmed:
    """A ratio of sums less a mean adjustment; a mean is a ratio to ones. The ends pull the most."""
    denominators = np.ones(len(group.values)) if group.denominators is None else group.denominators
    depth = _depth(group.size)
    order = np.lexsort((-adjustments, denominators, group.values - group.level * denominators))
    rows = np.column_stack([group.values, denominators, adjustments])[order]
    ends = np.cumsum(np.ones(len(order), np.int64) if group.counts is None else group.counts[order])
    in_core = np.diff(np.clip(ends, depth, group.size - depth), prepend=depth)
    centre = np.average(rows, axis=0, weights=in_core)
    rows -= centre
    core_products = (rows.T * in_core) @ rows
    low, high = (
        rows[ends.searchsorted(ranks, side="right")]
        for ranks in (np.arange(depth), group.size - 1 - np.arange(depth))
    )
    size = group.size - np.arange(depth + 1.0)

    def without(tail: Floats, other: Floats) -> Floats:
        means = _sums_without(tail, other) / size[:, None]
        products = (
            _sums_without(*(np.einsum("ki,kj->kij", end, end) for end in (tail, other))) + core_products
        )
        covariances = products / size[:, None, None] - np.einsum("ki,kj->kij", means, means)
        numerator, denominator, adjustment = (centre + means).T
        denominator = np.where(denominator > 1e-12 * denominator[0], denominator, np.nan)
        slopes = np.column_stack([1 / denominator, -numerator / denominator**2, -np.ones(len(size))])
        variance = np.einsum("ki,kij,kj->k", slopes, covariances, slopes)  # the delta method
        return np.array([numerator / denominator - adjustment, np.maximum(variance, 0), size])

    return {"largest": without(high, low), "smallest": without(low, high)}
