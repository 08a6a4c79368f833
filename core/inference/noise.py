"""The noise in a difference, in closed form: far tails are beyond the reach of resampling."""

import math
from dataclasses import dataclass

import numpy as np

from .estimate import Estimate
from .influence import user_sums


@dataclass(frozen=True)
class GroupNoise:
    """The standard error and skewness of one group's figure, with the fences held where they are."""

    users: int
    error: float
    skewness: float

    @classmethod
    def of(cls, estimate: Estimate, group: int, quantile: float | None) -> GroupNoise:
        users = estimate.fits[group].group.unit_count
        if quantile is None:
            return cls(users, *estimate.error_and_skew(group))
        return cls(users, _quantile_error(estimate, group, quantile), 0.0)


def _quantile_error(estimate: Estimate, group: int, quantile: float) -> float:
    """Woodruff's method: the noise in the share of values below the quantile, read back as values."""
    fit = estimate.fits[group]
    sample = fit.treated()
    noise = math.sqrt(quantile * (1 - quantile) / sample.size)
    if fit.group.units is not None:
        below = fit.group.values <= estimate.shapes[group].statistic
        noise = max(
            noise,
            float(np.linalg.norm(user_sums(fit.group, below - fit.group.average(below)))) / fit.group.size,
        )
    low, high = (sample.quantile(min(max(quantile + 2 * side * noise, 0), 1)) for side in (-1, 1))
    return float(high - low) / 4


@dataclass(frozen=True)
class Noise:
    """The noise in test minus control.

    A small group that has yet to meet its first large value looks steadier than it is. So the noise is also
    worked out as if both groups came from one population, as shuffling would, and the larger counts.
    """

    control: GroupNoise
    test: GroupNoise
    error: float  # the best standard error at hand, which may carry the fences' noise and a covariate's gain

    @classmethod
    def of(cls, estimate: Estimate, arm: int, quantile: float | None) -> Noise:
        """With the closed-form standard error."""
        control, test = (GroupNoise.of(estimate, group, quantile) for group in (0, arm))
        return cls(control, test, math.hypot(control.error, test.error))

    @property
    def plain_error(self) -> float:
        return math.hypot(self.control.error, self.test.error)

    @property
    def control_share(self) -> float:
        """Of the variance."""
        return (self.control.error / self.plain_error) ** 2 if self.plain_error else 0.5

    def _shuffled(self, gap: float) -> tuple[float, float]:
        """The standard error and skewness under shuffling, for groups whose means are `gap` apart."""
        first, second = self.control.users, self.test.users
        users, unit = first + second, math.hypot(self.plain_error, gap)  # in this unit, cubes stay finite
        if not unit:
            return 0.0, 0.0
        variance = third = 0.0
        for group, offset in ((self.control, -second), (self.test, first)):
            own, shift = group.users * (group.error / unit) ** 2, gap / unit * offset / users
            own_third = group.skewness * math.sqrt(group.users) * own**1.5
            variance += (own + shift**2) * group.users / users
            third += (own_third + 3 * own * shift + shift**3) * group.users / users
        spread = math.sqrt(variance * (1 / first + 1 / second))
        return spread * unit, third * (1 / second**2 - 1 / first**2) / spread**3

    def _rescaled(self, error: float) -> float:
        return error * self.error / self.plain_error if self.plain_error else error

    def reach(self, z: float, side: int) -> float:
        """How far chance can push the difference up (side 1) or down (-1), as rarely as a normal passes z."""
        error, skewness = self._shuffled(0)
        return max(self._rescaled(error) * _skewed(z, side * skewness), self.error * z)

    def score(self, difference: float) -> float:
        """The size of the z that is as rare as this difference, were there no effect."""
        if not difference:
            return 0.0
        scores = [abs(difference) / self.error if self.error else math.inf]
        for error, skewness in (self._shuffled(0), self._shuffled(difference)):
            if spread := self._rescaled(error):
                scores.append(_unskewed(abs(difference) / spread, math.copysign(1, difference) * skewness))
        return min(scores)


def _skewed(z: float, skewness: float) -> float:
    """The point of a skewed distribution's long tail that matches z, by Wilson and Hilferty's cube."""
    if skewness < 1e-6:
        return z
    return max(z, 2 / skewness * ((1 + skewness / 6 * (z - skewness / 6)) ** 3 - 1))


def _unskewed(point: float, skewness: float) -> float:
    if skewness < 1e-6:
        return point
    return min(point, 6 / skewness * (math.cbrt(1 + skewness * point / 2) - 1) + skewness / 6)
