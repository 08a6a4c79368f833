"""How far from zero a z-score must lie in a test that is looked at again and again.

Nothing is stored between looks, so the boundary depends only on the users so far and on the plan.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .intervals import NORMAL

# Without a plan, the confidence sequence is narrowest at about 16,000 users, and barely wider far beyond.
PRIOR_USERS = 2000
# Past the plan's end, the error comes from what looks a day apart leave unspent. These three keep the total
# within alpha for ever, for up to 60 looks in each planned size.
OVERRUN_ALPHA_SHARE = 0.1
OVERRUN_PRIOR = 0.25  # of the plan
OVERRUN_SLOPE = 1.5
SMALLEST_P = 1e-12


def obrien_fleming(alpha: float) -> float:
    """The c that Brownian motion passes, on either side, by time 1 with a chance of alpha: 2.241 for 5%."""
    return -NORMAL.inv_cdf(alpha / 4)


def confidence_sequence(alpha: float, users: float, prior_users: float) -> float:
    """The z of Robbins' normal mixture, which a test without an effect ever passes with a chance of alpha."""
    return math.sqrt((1 + prior_users / users) * (math.log1p(users / prior_users) - 2 * math.log(alpha)))


def planned_threshold(alpha: float, share: float) -> float:
    """The z to pass at this share of the plan."""
    if share <= 1:
        return obrien_fleming(alpha) / math.sqrt(share)
    # The last day overshoots the plan, so a straight line leads up to the confidence sequence: no cliff.
    line = obrien_fleming(alpha) * (1 + OVERRUN_SLOPE * (share - 1)) / math.sqrt(share)
    return min(line, confidence_sequence(OVERRUN_ALPHA_SHARE * alpha, share, OVERRUN_PRIOR))


@dataclass(frozen=True)
class Look:
    """One look at a watched test. Users count all groups."""

    users: float
    planned_users: float | None

    def threshold(self, alpha: float) -> float:
        if self.planned_users is None:
            return confidence_sequence(alpha, self.users, PRIOR_USERS)
        return planned_threshold(alpha, self.users / self.planned_users)

    def p_value(self, z: float) -> float:
        """The smallest alpha whose boundary this z passes."""
        return smallest(lambda alpha: abs(z) >= self.threshold(alpha), SMALLEST_P, 1.0)


def smallest(is_enough: Callable[[float], bool], low: float, high: float) -> float:
    """The least positive value that is enough, by bisection on a log scale; `high` when none is."""
    while high > low * (1 + 1e-12):
        middle = math.sqrt(low * high)
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high


def chances_of_stopping(limits: Sequence[float], drift: float) -> list[float]:
    """For equally spaced looks with these limits on |z|, the chance that each is the first to pass.

    `drift` is the mean z at the last look. By Armitage, McPherson and Rowe's recursion on the running sum.
    """
    from scipy.special import ndtr

    step = drift / math.sqrt(len(limits))
    sums, masses, chances = np.zeros(1), np.ones(1), []
    for look, limit in enumerate(limits, 1):
        edge, means = limit * math.sqrt(look), sums + step
        chances.append(float(masses @ (ndtr(means - edge) + ndtr(-edge - means))))
        count = math.ceil(12 * edge) + 20
        sums = (np.arange(count) + 0.5) * (2 * edge / count) - edge
        density = np.exp(-((sums[:, None] - means) ** 2) / 2) @ masses / math.sqrt(2 * math.pi)
        masses = density * (2 * edge / count)
    return chances
