"""Welch's t-test: the usual method, used here only as a yardstick and for quick what-ifs."""

import numpy as np

from ..arrays import Numbers

Moments = tuple[Numbers, Numbers, Numbers]  # mean, variance with divisor n, size


def welch_p_value(control: Moments, test: Moments) -> Numbers:
    from scipy.special import stdtr

    errors = [np.asarray(variance / (size - 1)) for _, variance, size in (control, test)]
    total, gap = errors[0] + errors[1], np.abs(test[0] - control[0])
    with np.errstate(divide="ignore", invalid="ignore"):
        freedom = 1 / ((errors[0] / total) ** 2 / (control[2] - 1) + (errors[1] / total) ** 2 / (test[2] - 1))
        return np.where(total > 0, 2 * stdtr(freedom, -gap / np.sqrt(total)), gap == 0)
