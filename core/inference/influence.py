"""How much each user moves a treated mean, with the fences held where they are."""

import numpy as np

from ..arrays import Floats, Numbers
from ..experiment import Group, ratio_of_sums
from ..outliers.treatment import Fit
from .unit_draws import user_codes


def treated_rows(fit: Fit) -> Floats:
    """Rows whose plain mean is the treated mean or ratio, and varies as that does (the delta method)."""
    flags, treated, denominators = fit.rows()
    if denominators is not None:
        ratio = ratio_of_sums(treated, denominators)
        return ratio + np.nan_to_num(treated - ratio * denominators) * (len(flags) / np.nansum(denominators))
    if fit.boundary.recipe.treatment not in ("remove", "mean") or not flags.any():
        return treated
    mean = treated[~flags].mean()
    return mean + np.where(flags, 0, treated - mean) / (1 - flags.mean())


def user_sums(group: Group, deviations: Numbers) -> Floats:
    return (
        np.asarray(deviations)
        if group.units is None
        else np.bincount(user_codes(group), deviations).astype(float)
    )
