"""CUPED: take out the noise that a pre-experiment measure predicts (Deng, Xu, Kohavi and Walker, 2013)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Numbers
from ..errors import InputError
from ..experiment import Experiment, Group
from ..outliers.suggest import protective_cap
from ..outliers.treatment import Fit, fit_groups
from .influence import treated_rows, user_sums

NEARLY_RAW, CAPPED = 0, 1


def prepare_covariates(experiment: Experiment) -> list[Floats] | None:
    """For each group two centred versions of the covariate: nearly raw, and capped as a metric would be.

    The first serves an untreated metric, the second a treated one. Unknown values count as the mean.
    """
    known = [group.covariate for group in experiment.groups if group.covariate is not None]
    if len(known) < len(experiment.groups):
        return None
    if any(group.counts is not None for group in experiment.groups):
        raise InputError(
            "A covariate needs a row for each user, so it cannot be used with a frequency table."
        )
    values = np.concatenate(known)
    alone = Experiment("", (Group.of("The covariate", values),))
    nonzero = alone.pooled.seen_as(ignore_zeros=True, log=False)

    versions = np.array([values, fit_groups(alone, protective_cap(alone))[0].apply(values)[1]])
    if nonzero.size >= 10:
        # Only absurd values are cut: those three times the whole usual range beyond it.
        rare = max(nonzero.size // 100, 2)
        low, high = min(nonzero.value_at(rare), 0), max(nonzero.value_at(nonzero.size - 1 - rare), 0)
        versions[NEARLY_RAW] = np.clip(values, low - 3 * (high - low), high + 3 * (high - low))
    versions = np.nan_to_num(versions - np.nanmean(versions, axis=1, keepdims=True), copy=False)
    return np.split(versions, np.cumsum([len(each) for each in known])[:-1], axis=1)


@dataclass(frozen=True)
class Adjustment:
    version: int
    slope: float
    observed: tuple[float, ...]  # what comes off each group's mean

    @classmethod
    def fit(cls, fits: Sequence[Fit], covariates: Sequence[Floats]) -> Adjustment:
        """The slope comes from all groups together, which no relabelling of users changes."""
        version = CAPPED if any(fit.flagged for fit in fits) else NEARLY_RAW
        rows = [treated_rows(fit) for fit in fits]
        mean = sum(each.sum() for each in rows) / sum(len(each) for each in rows)
        product = squares = 0.0
        for fit, metric, covariate in zip(fits, rows, covariates, strict=True):
            before = user_sums(fit.group, covariate[version])
            product += float((before * user_sums(fit.group, metric - mean)).sum())
            squares += float((before * before).sum())
        varies = max(each[version].max() for each in covariates) > min(
            each[version].min() for each in covariates
        )
        slope = product / squares if varies else 0.0
        return cls(
            version, slope, tuple(slope * float(covariate[version].mean()) for covariate in covariates)
        )

    def of(self, covariate_means: Floats) -> Numbers:
        return self.slope * covariate_means[self.version]
