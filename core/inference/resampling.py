"""The bootstrap and the permutation test, with fences refitted in every resample.

One set of draws serves every recipe, and is made a batch at a time, so memory stays bounded.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from operator import methodcaller

import numpy as np

from ..arrays import Floats
from ..experiment import Experiment
from ..outliers.recipe import Recipe
from ..outliers.rules import Fences
from ..sample import Sample
from ..threads import in_parallel
from .batch import Batch
from .cells import EXACT_UP_TO, Cells
from .draws import ValueDraws
from .estimate import Estimate
from .joint_draws import JointDraws
from .p_values import LARGE_FAMILY, PermutationCount, exact_p_value
from .saddlepoint import saddlepoint_p_value
from .settings import Settings
from .statistic import treated_statistic
from .unit_draws import MOST_BUCKETS, UnitDraws

BATCH = 2000
FIRST_PERMUTATIONS = 2000
MOST_VALUES = 50_000  # for a saddlepoint, beyond which permutations of cells are the quicker

Progress = Callable[[float], object]


class Resampler:
    def __init__(
        self,
        experiment: Experiment,
        settings: Settings,
        covariates: Sequence[Floats] | None,
        recipes: Sequence[Recipe],
    ) -> None:
        self.experiment = experiment
        self.settings = settings
        self.covariates = covariates
        # A sample keeps its logarithms only while they are in use, and all recipes should share one copy.
        needs_logs = any(recipe.log and recipe.is_pooled for recipe in recipes)
        self._logs = experiment.pooled.seen_as(ignore_zeros=True, log=True) if needs_logs else None
        self._pooled_cells = cache(lambda: Cells.of(experiment.pooled, 2 * EXACT_UP_TO))

    @property
    def _are_values_independent(self) -> bool:
        """Whether a value stands alone, with no user, covariate or denominator that must move with it."""
        has_units = any(group.units is not None for group in self.experiment.groups)
        return not (has_units or self.covariates or self.experiment.is_ratio)

    def _draws(self, cells: Cells, members: Sequence[int]) -> ValueDraws | JointDraws | UnitDraws:
        groups = [self.experiment.groups[member] for member in members]
        random = np.random.default_rng([self.settings.seed, len(members), members[-1]])
        if self._are_values_independent:
            return ValueDraws(cells, random, groups[0].size)
        covariates = [
            self.covariates[member] if self.covariates else np.empty((0, len(group.values)))
            for member, group in zip(members, groups, strict=True)
        ]
        if all(group.units is None for group in groups):
            if sum(group.size for group in groups) > MOST_BUCKETS * len(groups):
                return JointDraws(cells, random, groups, covariates)
            for place, group in enumerate(groups):
                if group.counts is not None:  # few enough users for each to have a row
                    rows = np.repeat(np.arange(len(group.counts)), group.counts)
                    groups[place] = replace(group, counts=None).subset(rows)
                    covariates[place] = covariates[place][:, rows]
        return UnitDraws(cells, random, groups, covariates)

    def bootstrap(
        self, estimates: Sequence[Estimate], fixed: Sequence[Recipe], progress: Progress
    ) -> tuple[Floats, Floats]:
        """Statistics by (recipe, group, resample), and covariate means by (group, covariate, resample).

        The recipes are the estimates' and then the `fixed` ones, whose fences do not depend on the data.
        """
        groups, total, quantile = self.experiment.groups, self.settings.resamples, self.settings.quantile
        sources = in_parallel(lambda at: self._draws(Cells.of(groups[at].sample), [at]), range(len(groups)))
        recipes = [*(estimate.recipe for estimate in estimates), *fixed]
        statistics = np.empty((len(recipes), len(groups), total))
        covariates = np.empty((len(groups), len(self.covariates[0]) if self.covariates else 0, total))
        for piece in _pieces(0, total):
            batches = in_parallel(methodcaller("resample", piece.stop - piece.start), sources)
            fences = self._refitter(batches)
            for row, recipe in enumerate(recipes):
                for index, batch in enumerate(batches):
                    limits = (
                        fences(recipe, index)
                        if recipe.rule.refittable
                        else estimates[row].held_fences([index])
                    )
                    statistics[row, index, piece] = treated_statistic(batch, recipe, limits, quantile)
            if self.covariates:
                covariates[:, :, piece] = [batch.covariates for batch in batches]
            progress(piece.stop / total)
        for index, source in enumerate(sources):
            if self.experiment.is_ratio and not isinstance(source, ValueDraws):
                statistics[: len(estimates), index] += _cell_errors(estimates, index, source.observed())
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

    def p_values(self, estimates: Sequence[Estimate], arm: int, family: int) -> list[float]:
        """Worked out where that is possible, and otherwise counted."""
        found = {estimate: self._without_permuting(estimate, arm, family) for estimate in estimates}
        if left := [estimate for estimate in estimates if found[estimate] is None]:
            found.update(zip(left, self._by_permuting(left, arm, family), strict=True))
        return [found[estimate] or 1.0 for estimate in estimates]

    def _without_permuting(self, estimate: Estimate, arm: int, family: int) -> float | None:
        if self.settings.quantile is not None:
            return None
        control, test = (self.experiment.groups[member].sample for member in (0, arm))
        is_two_valued = len({*control.distinct(limit=2), *test.distinct(limit=2)}) == 2
        is_treated = any(estimate.fits[member].flagged for member in (0, arm))
        if is_two_valued and self._are_values_independent and not is_treated:
            return exact_p_value(control, test)
        if family < LARGE_FAMILY or len(control.values) + len(test.values) > MOST_VALUES:
            return None
        first, second = (estimate.scores(member, self.covariates) for member in (0, arm))
        return saddlepoint_p_value(first, second) if first and second else None

    def _by_permuting(self, estimates: Sequence[Estimate], arm: int, family: int) -> list[float]:
        """A first round settles most estimates, and only the rest go on."""
        cells, alpha = self._cells_to_split(estimates, arm), self.settings.alpha
        tallies = {each: PermutationCount(each.difference(arm), alpha, family) for each in estimates}
        source, unsettled = self._draws(cells, [0, arm]), list(tallies)
        enough = min(max(self.settings.resamples, int(40 * family / alpha)), 200_000)
        # In a large family only small p-values matter, and a short first round finds which they are.
        first = min(FIRST_PERMUTATIONS // (4 if family >= LARGE_FAMILY else 1), enough)
        for piece in (*_pieces(0, first), *_pieces(first, enough)):
            if not unsettled:
                break
            batches = source.split(piece.stop - piece.start)
            fences = self._refitter(batches)
            for estimate in unsettled:
                null = self._null_differences(estimate, arm, batches, fences) * source.spread_factor
                size = abs(estimate.value(0) if self.experiment.is_ratio else cells.centre)
                rounding = 1e-13 * (size + np.abs(null).max(initial=0))
                tallies[estimate].add(null, source.tie_share * abs(estimate.difference(arm)) + rounding)
            unsettled = [estimate for estimate in unsettled if not tallies[estimate].is_settled]
        return [tally.p_value for tally in tallies.values()]

    def _cells_to_split(self, estimates: Sequence[Estimate], arm: int) -> Cells:
        """Buckets of users hold each cell's exact sum, so a mean within fixed fences needs few cells."""
        groups = self.experiment.groups
        pair = groups[0], groups[arm]
        pooled = self.experiment.pooled if len(groups) == 2 else Sample.merge([own.sample for own in pair])
        has_buckets = all(own.units is not None and own.cluster_count > MOST_BUCKETS for own in pair)
        needs_ranks = self.settings.quantile is not None or any(
            each.recipe.treatment == "median" or not each.has_fixed_fences for each in estimates
        )
        if has_buckets and not needs_ranks:
            return Cells.between(pooled, [each.held_fences([0, arm]) for each in estimates])
        return self._pooled_cells() if len(groups) == 2 else Cells.of(pooled, 2 * EXACT_UP_TO)

    def _null_differences(
        self,
        estimate: Estimate,
        arm: int,
        batches: Sequence[Batch],
        fences: Callable[[Recipe, int], Fences],
    ) -> Floats:
        control, test = (
            treated_statistic(
                batch,
                estimate.recipe,
                estimate.held_fences([0, arm])
                if estimate.has_fixed_fences
                else fences(estimate.recipe, index),
                self.settings.quantile,
            )
            - estimate.adjustment(batch.covariates)
            for index, batch in enumerate(batches)
        )
        differences = (test - control) * estimate.stretches[arm]
        return differences[~np.isnan(differences)]


def _cell_errors(estimates: Sequence[Estimate], group: int, observed: Batch) -> Floats:
    """For each estimate (row), how far the cells' answer for the users themselves is from the exact one."""
    return np.array(
        [
            each.shapes[group].statistic
            - treated_statistic(observed, each.recipe, each.held_fences([group]), None)
            for each in estimates
        ]
    )


def _pieces(start: int, end: int) -> Iterator[slice]:
    return (slice(first, min(first + BATCH, end)) for first in range(start, end, BATCH))
