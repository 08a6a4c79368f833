"""False winners on the user's own data: the control split at random, where no true difference exists."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ..analysis import analyze
from ..errors import InputError
from ..experiment import Experiment, Group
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
MOST_ROWS_A_HALF = 20_000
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
    if control.units is not None:
        control = replace(control, units=user_codes(control))
    random = np.random.default_rng(settings.seed)
    share = 0.5 if control.counts is not None else min(0.5, MOST_ROWS_A_HALF / control.size)
    wins = np.zeros(3)
    for split in range(splits):
        halves = replace(experiment, groups=_halves(control, share, random))
        analysis = analyze(halves, recipe, replace(fixed(settings), resamples=500, seed=split, split=None))
        wins[0] += analysis.comparisons[0].verdict in ("higher", "lower")
        for method, fits in ((1, analysis.treated.fits), (2, fit_groups(halves, USUAL_CLEANING))):
            wins[method] += welch_p_value(*map(_moments, fits)) <= settings.alpha
        if progress:
            progress((split + 1) / splits)
    margin = 2 * (settings.alpha * settings.confidence / splits) ** 0.5
    ours, same_recipe, usual = (wins / splits).tolist()
    return FalseWinners(splits, ours, same_recipe, usual, settings.alpha, margin, share < 0.5)


def _moments(fit: Fit) -> Moments:
    """What a t-test would be given; for a ratio, by the delta method."""
    sample = fit.treated() if fit.group.denominators is None else Sample.of(treated_rows(fit))
    return *sample.moments(), sample.size


def _halves(group: Group, share: float, random: Generator) -> tuple[Group, ...]:
    if group.counts is not None:
        first = random.binomial(group.counts, 0.5)
        return tuple(
            replace(group, counts=counts).subset(counts > 0, name)
            for name, counts in zip("AB", (first, group.counts - first), strict=True)
        )
    picked = np.split(
        random.choice(group.unit_count, 2 * max(int(group.unit_count * share), 2), replace=False), 2
    )
    return tuple(
        group.subset(chosen if group.units is None else np.isin(group.units, chosen, kind="table"), name)
        for name, chosen in zip("AB", picked, strict=True)
    )
