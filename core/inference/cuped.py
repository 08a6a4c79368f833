"""CUPED: take out the noise that a pre-experiment measure predicts (Deng, Xu, Kohavi and Walker, 2013)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Numbers
from ..experiment import Experiment, Group, joined_counts
from ..outliers.suggest import protective_cap
from ..outliers.treatment import Fit, fit_groups
from .influence import sum_of_products, treated_rows

NEARLY_RAW, CAPPED = 0, 1


def prepare_covariates(experiment: Experiment) -> list[Floats] | None:
    """For each group two centred versions of the covariate: nearly raw, and capped as a metric would be.

    The first serves an untreated metric, the second a treated one. Unknown values count as the mean.
    """
    known = [group.covariate for group in experiment.groups if group.covariate is not None]
    if len(known) < len(experiment.groups):
        return None
    values, counts = np.concatenate(known), joined_counts(experiment.groups)
    group = Group.of("The covariate", values)
    if counts is not None:
        group = replace(group, counts=counts if group.rows is None else counts[group.rows])
    alone = Experiment("", (group,))
    nonzero = alone.pooled.seen_as(ignore_zeros=True, log=False)

    versions = np.array([values, fit_groups(alone, protective_cap(alone))[0].apply(values)[1]])
    if nonzero.size >= 10:
        # Only absurd values are cut: those three times the whole usual range beyond it.
        rare = max(nonzero.size // 100, 2)
        low, high = min(nonzero.value_at(rare), 0), max(nonzero.value_at(nonzero.size - 1 - rare), 0)
        versions[NEARLY_RAW] = np.clip(values, low - 3 * (high - low), high + 3 * (high - low))
    for version in versions:
        version -= group.average(version if group.rows is None else version[group.rows])
    versions[:, np.isnan(values)] = 0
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
        groups = [fit.group for fit in fits]
        mean = sum(map(Group.total, groups, rows, strict=True)) / sum(group.size for group in groups)
        before = [covariate[version] for covariate in covariates]
        product = sum(map(sum_of_products, groups, before, (each - mean for each in rows), strict=True))
        squares = sum(map(sum_of_products, groups, before, before, strict=True))
        varies = max(each.max() for each in before) > min(each.min() for each in before)
        slope = product / squares if varies else 0.0
        averages = map(Group.average, groups, before, strict=True)
        return cls(version, slope, tuple(slope * average for average in averages))

    def of(self, covariate_means: Floats) -> Numbers:
        return self.slope * covariate_means[self.version]
