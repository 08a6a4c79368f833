"""What one recipe gives on the observed data, exactly, and what resampling it needs to know."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Numbers
from ..errors import InputError
from ..experiment import Experiment
from ..outliers.recipe import Recipe
from ..outliers.rules import KNN, Fences
from ..outliers.treatment import Fit, fit_groups
from ..sample import Sample
from .cuped import Adjustment
from .neighbor_noise import refit_stretches
from .settings import Settings


@dataclass(frozen=True)
class Shape:
    """A treated group, as the health checks and BCa need it."""

    statistic: float
    size: int
    std: float
    skewness: float

    @classmethod
    def of(cls, sample: Sample, quantile: float | None) -> Shape:
        return cls(sample.statistic(quantile), sample.size, float(sample.std()), sample.skewness())


@dataclass(frozen=True, eq=False)
class Estimate:
    recipe: Recipe
    fits: tuple[Fit, ...]
    shapes: tuple[Shape, ...]
    cuped: Adjustment | None
    # For each group, how much its comparison's spread is widened for a rule that resamples cannot refit.
    stretches: tuple[float, ...]

    @classmethod
    def of(
        cls, experiment: Experiment, recipe: Recipe, settings: Settings, covariates: Sequence[Floats] | None
    ) -> Estimate:
        fits = fit_groups(experiment, recipe)
        shapes = tuple(Shape.of(fit.treated(), settings.quantile) for fit in fits)
        for fit, shape in zip(fits, shapes, strict=True):
            if shape.size < 2:
                raise InputError(f"This recipe leaves only one value in {fit.group.label}. Widen the fences.")
        stretches = (1.0,) * len(fits)
        if isinstance(recipe.rule, KNN) and any(fit.flagged for fit in fits):
            stretches = refit_stretches(fits, recipe, recipe.rule, settings)
        return cls(recipe, fits, shapes, Adjustment.fit(fits, covariates) if covariates else None, stretches)

    @property
    def is_held(self) -> bool:
        """Whether resamples keep the observed fences. Their duplicates would hide outliers from kNN."""
        return isinstance(self.recipe.rule, KNN)

    def held_fences(self, members: Sequence[int]) -> Fences:
        boundaries = [self.fits[member].boundary for member in members]
        return min(each.lower for each in boundaries), max(each.upper for each in boundaries)

    def adjustment(self, covariate_means: Floats | None) -> Numbers:
        return 0.0 if self.cuped is None or covariate_means is None else self.cuped.of(covariate_means)

    def value(self, group: int) -> float:
        return self.shapes[group].statistic - (self.cuped.observed[group] if self.cuped else 0.0)

    def difference(self, variant: int) -> float:
        return self.value(variant) - self.value(0)

    def pair_draws(self, statistics: Floats, covariates: Floats, variant: int) -> Floats:
        """The control's and one variant's bootstrap draws, as two rows."""
        draws = np.array([statistics[group] - self.adjustment(covariates[group]) for group in (0, variant)])
        draws = draws[:, ~np.isnan(draws).any(axis=0)]
        if not self.is_held or not any(fit.flagged for fit in self.fits):
            return draws
        values = np.array([[self.value(0)], [self.value(variant)]])
        return values + (draws - np.median(draws, axis=1, keepdims=True)) * self.stretches[variant]

    def variance_saved(self, statistics: Floats, covariates: Floats, variant: int) -> float | None:
        if self.cuped is None:
            return None
        plain = statistics[variant] - statistics[0]
        adjusted = plain - self.cuped.of(covariates[variant] - covariates[0])
        return (
            max(0.0, 1 - float(np.nanvar(adjusted)) / before) if (before := float(np.nanvar(plain))) else 0.0
        )
