"""How much each user moves a treated mean, with the fences held where they are."""

import numpy as np

from ..arrays import Floats, Numbers
from ..experiment import Group
from ..outliers.treatment import Fit
from .unit_draws import user_codes


def treated_rows(fit: Fit) -> Floats:
    """Entries whose mean is the treated mean or ratio, and varies as that does (the delta method)."""
    group, (flags, treated, denominators) = fit.group, fit.rows()
    if denominators is not None:
        ratio = group.ratio(treated, denominators)
        return ratio + np.nan_to_num(treated - ratio * denominators) / group.average(denominators)
    if fit.boundary.recipe.treatment not in ("remove", "mean") or not flags.any():
        return treated
    kept = group.average(~flags)
    mean = group.average(np.where(flags, 0, treated)) / kept
    return mean + np.where(flags, 0, treated - mean) / kept


def user_sums(group: Group, deviations: Numbers) -> Floats:
    """For a group whose users have several rows."""
    terms = deviations if group.counts is None else deviations * group.counts
    return np.bincount(user_codes(group), terms).astype(float, copy=False)


def sum_of_products(group: Group, first: Floats, second: Floats) -> float:
    """Over users, of their two sums."""
    if group.units is None:
        return group.total(first * second)
    return float((user_sums(group, first) * user_sums(group, second)).sum())
