"""False winners on the user's own data: the control split at random, where no true difference exists."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ..analysis import analyze
from ..arrays import Flags
from ..errors import InputError
from ..experiment import Experiment, Group
from ..inference.cuped import prepare_covariates
from ..inference.estimate import Estimate
from ..inference.influence import treated_rows
from ..inference.resampling import Progress
from ..inference.settings import Settings
from ..inference.stopping import fixed
from ..inference.unit_draws import user_codes
from ..inference.welch import Moments, welch_p_value
from ..outliers.recipe import Recipe
from ..outliers.rules import IQR
from ..outliers.treatment import Fit, fit_groups
from ..sample import Sample

USUAL_CLEANING = Recipe(IQR(1.5), "remove")
SPLITS = 300
RESAMPLES = 500
MISSES_IN_A_ROW = 6
MOST_ROWS = 40_000
FEWEST_USERS = 20


@dataclass(frozen=True)
class FalseWinners:
    """Shares of the splits in which each method called a winner."""

    splits: int
    trimtab: float
    recipe_then_t_test: float
    usual_then_t_test: float
    expected: float
    margin: float  # chance alone moves a share this far from what is expected
    was_thinned: bool


def count_false_winners(
    experiment: Experiment,
    recipe: Recipe,
    settings: Settings,
    splits: int = SPLITS,
    progress: Progress | None = None,
) -> FalseWinners:
    control = experiment.groups[0]
    if control.unit_count < FEWEST_USERS:
        raise InputError(f"{control.label} is too small to split: the check needs {FEWEST_USERS} users.")
    settings = replace(fixed(settings), resamples=RESAMPLES, split=None)
    tested = _thinned(control, np.random.default_rng(settings.seed))

    def halves(split: int) -> Experiment:
        return replace(experiment, groups=_halves(tested, np.random.default_rng([settings.seed, split])))

    report, differences, by_t_test = progress or (lambda _: None), [], np.zeros(2)
    for split in range(splits):
        pair = halves(split)
        covariates = prepare_covariates(pair) if settings.quantile is None else None
        estimate = Estimate.of(pair, recipe, settings, covariates)
        differences.append(estimate.difference(1))
        for method, fits in enumerate((estimate.fits, fit_groups(pair, USUAL_CLEANING))):
            by_t_test[method] += welch_p_value(*map(_moments, fits)) <= settings.alpha
        report(0.7 * (split + 1) / splits)

    # All splits share one null distribution, so the winners are among the largest differences each way.
    order, winners = np.argsort(differences).tolist(), 0
    for done, side in ((0.85, order[: splits // 2]), (1, order[splits // 2 :][::-1])):
        misses = 0
        for split in side:
            result = analyze(halves(split), recipe, replace(settings, seed=split)).comparisons[0]
            winners += result.verdict in ("higher", "lower")
            misses = 0 if result.treated.p_value <= settings.alpha else misses + 1
            if misses == MISSES_IN_A_ROW:
                break
        report(done)
    margin = 2 * (settings.alpha * settings.confidence / splits) ** 0.5
    same_recipe, usual = (by_t_test / splits).tolist()
    return FalseWinners(
        splits, winners / splits, same_recipe, usual, settings.alpha, margin, tested.size < control.size
    )


def _moments(fit: Fit) -> Moments:
    """What a t-test would be given; for a ratio, by the delta method."""
    group = fit.group
    sample = fit.treated() if group.denominators is None else Sample.of(treated_rows(fit), group.counts)
    return *sample.moments(), sample.size


def _thinned(group: Group, random: Generator) -> Group:
    """A random part of a large group, in whole users. Tables of counts are quick to split at any size."""
    if group.counts is not None or group.size <= MOST_ROWS:
        return group
    users = min(max(group.cluster_count * MOST_ROWS // group.size, FEWEST_USERS), group.cluster_count)
    return group.subset(_rows_of_some(group, users, random))


def _halves(group: Group, random: Generator) -> tuple[Group, Group]:
    if group.counts is not None and group.units is None:
        counts = random.binomial(group.counts, 0.5)
        rest = group.counts - counts
        return replace(group, counts=counts).subset(counts > 0, "A"), replace(group, counts=rest).subset(
            rest > 0, "B"
        )
    first = _rows_of_some(group, group.cluster_count // 2, random)
    return group.subset(np.flatnonzero(first), "A"), group.subset(np.flatnonzero(~first), "B")


def _rows_of_some(group: Group, users: int, random: Generator) -> Flags:
    keys = random.random(group.cluster_count)
    chosen = keys <= np.partition(keys, users - 1)[users - 1]
    return chosen if group.units is None else chosen[user_codes(group)]
