"""What one recipe gives on the observed data, exactly, and what resampling it needs to know."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Numbers
from ..errors import InputError
from ..experiment import Experiment
from ..outliers.recipe import Recipe
from ..outliers.rules import Fences
from ..outliers.treatment import Fit, fit_groups
from ..sample import Sample
from .cuped import Adjustment
from .influence import treated_rows, user_sums
from .refit_noise import refit_stretches
from .settings import Settings


@dataclass(frozen=True)
class Spread:
    """A treated group, as the health checks and BCa need it."""

    statistic: float
    size: int
    std: float
    skewness: float

    @classmethod
    def of(cls, fit: Fit, quantile: float | None) -> Spread:
        sample = fit.treated()
        if sample.size < 2:
            raise InputError(f"This recipe leaves only one value in {fit.group.label}. Widen the fences.")
        if fit.group.denominators is None:
            return cls(sample.statistic(quantile), sample.size, float(sample.std()), sample.skewness())
        if math.isnan(ratio := fit.level):
            raise InputError(f"This recipe leaves no denominator in {fit.group.label}. Widen the fences.")
        rows = Sample.of(treated_rows(fit), fit.group.counts)
        return cls(ratio, rows.size, float(rows.std()), rows.skewness())


@dataclass(frozen=True, eq=False)
class Estimate:
    recipe: Recipe
    fits: tuple[Fit, ...]
    shapes: tuple[Spread, ...]
    cuped: Adjustment | None
    # For each group, how much its comparison's spread is widened for a rule that resamples cannot refit.
    stretches: tuple[float, ...]

    @classmethod
    def of(
        cls, experiment: Experiment, recipe: Recipe, settings: Settings, covariates: Sequence[Floats] | None
    ) -> Estimate:
        fits = fit_groups(experiment, recipe)
        shapes = tuple(Spread.of(fit, settings.quantile) for fit in fits)
        stretches = (1.0,) * len(fits)
        if not recipe.rule.refittable and any(fit.flagged for fit in fits):
            stretches = refit_stretches(fits, recipe, settings)
        return cls(recipe, fits, shapes, Adjustment.fit(fits, covariates) if covariates else None, stretches)

    @property
    def has_fixed_fences(self) -> bool:
        """Whether permutations keep them: they are pooled, or not fitted, or cannot be refitted."""
        return self.recipe.is_pooled or not (self.recipe.rule.fitted and self.recipe.rule.refittable)

    def held_fences(self, members: Sequence[int]) -> Fences:
        boundaries = [self.fits[member].boundary for member in members]
        return min(each.lower for each in boundaries), max(each.upper for each in boundaries)

    def adjustment(self, covariate_means: Floats | None) -> Numbers:
        return 0.0 if self.cuped is None or covariate_means is None else self.cuped.of(covariate_means)

    def scores(self, group: int, covariates: Sequence[Floats] | None) -> Sample | None:
        """Values whose mean is the group's figure, and which would be the same in any other group."""
        fit, recipe = self.fits[group], self.recipe
        has_one_cap = recipe.treatment == "cap" and (recipe.is_pooled or not recipe.rule.fitted)
        beside = fit.group.units, fit.group.denominators, fit.boundary.singles
        if not (recipe.keeps_all or has_one_cap) or any(own is not None for own in beside):
            return None
        if self.cuped and covariates:
            return Sample.of(treated_rows(fit) - self.cuped.of(covariates[group]), fit.group.counts)
        return fit.treated()

    def value(self, group: int) -> float:
        return self.shapes[group].statistic - (self.cuped.observed[group] if self.cuped else 0.0)

    def difference(self, arm: int) -> float:
        return self.value(arm) - self.value(0)

    def error_and_skew(self, group: int) -> tuple[float, float]:
        """The standard error and skewness of a group's treated mean: the jackknife in closed form."""
        fit, shape = self.fits[group], self.shapes[group]
        if fit.group.units is None:
            return shape.std / shape.size**0.5, shape.skewness / shape.size**0.5
        users = Sample.of(user_sums(fit.group, treated_rows(fit) - shape.statistic))
        return float(users.std()) * users.size**0.5 / fit.group.size, users.skewness() / users.size**0.5

    def pair_draws(self, statistics: Floats, covariates: Floats, arm: int) -> Floats:
        """The control's and one variant's bootstrap draws, as two rows."""
        draws = statistics[: arm + 1 : arm]  # a view, since a million draws of each recipe add up
        if self.cuped:
            draws = draws - [self.cuped.of(covariates[group]) for group in (0, arm)]
        if np.isnan(draws).any():
            draws = draws[:, ~np.isnan(draws).any(axis=0)]
        if all(fit.boundary.singles is None for fit in self.fits):
            return draws
        # Resamples know only fences, and so miss the single values flagged between them.
        values = np.array([[self.value(0)], [self.value(arm)]])
        return values + (draws - np.median(draws, axis=1, keepdims=True)) * self.stretches[arm]

    def variance_saved(self, statistics: Floats, covariates: Floats, arm: int) -> float | None:
        if self.cuped is None:
            return None
        plain = statistics[arm] - statistics[0]
        adjusted = plain - self.cuped.of(covariates[arm] - covariates[0])
        return (
            max(0.0, 1 - float(np.nanvar(adjusted)) / before) if (before := float(np.nanvar(plain))) else 0.0
        )
