"""The bootstrap and the permutation test, with fences refitted in every resample.

One set of draws serves every recipe, and is made a batch at a time, so memory stays bounded.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ..arrays import Floats
from ..experiment import Experiment
from ..formats import SMALLEST_SHOWN_P
from ..outliers.recipe import Recipe
from ..outliers.rules import Fences
from ..sample import Sample
from .batch import Batch
from .cells import EXACT_UP_TO, Cells
from .draws import ValueDraws
from .estimate import Estimate
from .settings import Settings
from .statistic import treated_statistic
from .unit_draws import UnitDraws

BATCH = 2000
FIRST_PERMUTATIONS = 2000

Progress = Callable[[float], object]


class Resampler:
    def __init__(
        self, experiment: Experiment, settings: Settings, covariates: Sequence[Floats] | None
    ) -> None:
        self.experiment = experiment
        self.settings = settings
        self.covariates = covariates
        self._pooled_cells = cache(lambda: Cells.of(experiment.pooled, 2 * EXACT_UP_TO))

    def _draws(self, cells: Cells, members: Sequence[int]) -> ValueDraws | UnitDraws:
        groups = [self.experiment.groups[member] for member in members]
        random = np.random.default_rng([self.settings.seed, len(members), members[-1]])
        if self.covariates is None and all(group.units is None for group in groups):
            return ValueDraws(cells, random, groups[0].size)
        covariates = [self.covariates[m] if self.covariates else np.empty((0, 0)) for m in members]
        return UnitDraws(cells, random, groups, covariates)

    def bootstrap(self, estimates: Sequence[Estimate], progress: Progress) -> tuple[Floats, Floats]:
        """Statistics by (recipe, group, resample), and covariate means by (group, covariate, resample)."""
        groups, total = self.experiment.groups, self.settings.resamples
        sources = [self._draws(Cells.of(group.sample), [index]) for index, group in enumerate(groups)]
        statistics = np.empty((len(estimates), len(groups), total))
        covariates = np.empty((len(groups), len(self.covariates[0]) if self.covariates else 0, total))
        for piece in _pieces(0, total):
            batches = [source.resample(piece.stop - piece.start) for source in sources]
            fences = self._refitter(batches)
            for row, estimate in enumerate(estimates):
                for index, batch in enumerate(batches):
                    limits = (
                        estimate.held_fences([index]) if estimate.is_held else fences(estimate.recipe, index)
                    )
                    statistics[row, index, piece] = treated_statistic(
                        batch, estimate.recipe, limits, self.settings.quantile
                    )
            if self.covariates:
                covariates[:, :, piece] = [batch.covariates for batch in batches]
            progress(piece.stop / total)
        return statistics, covariates

    def _refitter(self, batches: Sequence[Batch]) -> Callable[[Recipe, int], Fences]:
        """Fences for a recipe and a batch, fitted once for the recipes that differ only in treatment."""
        pool = cache(lambda: Batch.pool(batches, self._pooled_cells()))

        @cache
        def fit(recipe: Recipe, index: int | None) -> Fences:
            return recipe.fit_fences(pool() if index is None else batches[index])[:2]

        return lambda recipe, index: fit(
            replace(recipe, treatment="cap"), None if recipe.is_pooled else index
        )

    def p_values(self, estimates: Sequence[Estimate], variant: int, family: int) -> list[float]:
        """Two-sided p-values: twice the smaller tail, which stays right for lopsided data.

        A first round settles most. Only those near a threshold go on to the full number of resamples.
        """
        pair, groups = [0, variant], self.experiment.groups
        if len(groups) == 2:
            cells = self._pooled_cells()
        else:
            cells = Cells.of(Sample.merge([groups[member].sample for member in pair]), 2 * EXACT_UP_TO)
        source, alpha = self._draws(cells, pair), self.settings.alpha
        enough = min(max(self.settings.resamples, int(40 * family / alpha)), 200_000)

        tails, done = np.ones((len(estimates), 2)), np.ones(len(estimates))  # the observed split counts too
        unsettled = list(range(len(estimates)))
        first = min(FIRST_PERMUTATIONS, enough)
        for piece in (*_pieces(0, first), *_pieces(first, enough)):
            batches = source.split(piece.stop - piece.start)
            fences = self._refitter(batches)
            for row in unsettled:
                null = self._null_differences(estimates[row], variant, batches, fences) * source.spread_factor
                observed = estimates[row].difference(variant)
                tie = 1e-10 * abs(observed) + 1e-13 * (abs(cells.centre) + np.abs(null).max(initial=0))
                tails[row] += (
                    np.count_nonzero(null <= observed + tie),
                    np.count_nonzero(null >= observed - tie),
                )
                done[row] += len(null)
            p = np.minimum(2 * tails.min(axis=1) / done, 1)
            error = 3 * np.sqrt(2 * p / done)
            near_threshold = (alpha / family - error < p) & (p < alpha + error)
            at_floor = (tails.min(axis=1) == 1) & (p * family >= SMALLEST_SHOWN_P)
            unsettled = [row for row in unsettled if near_threshold[row] or at_floor[row]]
            if not unsettled:
                break
        return [float(value) for value in p]

    def _null_differences(
        self,
        estimate: Estimate,
        variant: int,
        batches: Sequence[Batch],
        fences: Callable[[Recipe, int], Fences],
    ) -> Floats:
        # Swapping labels leaves the pooled values as they are, and so their fences.
        fixed = estimate.is_held or estimate.recipe.is_pooled
        control, test = (
            treated_statistic(
                batch,
                estimate.recipe,
                estimate.held_fences([0, variant]) if fixed else fences(estimate.recipe, index),
                self.settings.quantile,
            )
            - estimate.adjustment(batch.covariates)
            for index, batch in enumerate(batches)
        )
        differences = (test - control) * estimate.stretches[variant]
        return differences[~np.isnan(differences)]


def _pieces(start: int, end: int) -> Iterator[slice]:
    return (slice(first, min(first + BATCH, end)) for first in range(start, end, BATCH))
