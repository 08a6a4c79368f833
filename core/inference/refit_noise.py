"""How much noise a rule adds that resamples cannot refit, measured without drawing any value twice."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..experiment import Experiment, Group
from ..outliers.recipe import Recipe
from ..outliers.treatment import Fit, fit_groups
from .settings import Settings

REFITS = 32
MOST_VALUES = 8000  # in one subsample, over all groups


def refit_stretches(fits: Sequence[Fit], recipe: Recipe, settings: Settings) -> tuple[float, ...]:
    """Each difference's spread with the rule refitted, divided by its spread with the rule held.

    Both are taken over random halves of the data. Halves overlap, which shrinks the held variance by half
    but hardly the rule's own noise, so the ratio errs on the wide side.
    Smaller subsamples get the same margin.
    """
    random = np.random.default_rng([settings.seed, 3])
    samples = [fit.group.sample for fit in fits]
    share = min(0.5, MOST_VALUES / sum(sample.size for sample in samples))
    recipe = replace(recipe, rule=recipe.rule.for_share(share))

    statistics = np.empty((2, REFITS, len(fits)))
    for refit in range(REFITS):
        parts = tuple(_part(fit.group, share, random) for fit in fits)
        held = [Fit(part, fit.boundary) for part, fit in zip(parts, fits, strict=True)]
        for row, chosen in enumerate((fit_groups(Experiment("", parts), recipe), held)):
            statistics[row, refit] = [_statistic(fit, settings.quantile) for fit in chosen]

    refitted, unchanged = np.var(statistics - statistics[:, :, :1], axis=1)
    ratios = np.divide(refitted, unchanged, out=np.ones(len(fits)), where=unchanged > 0)
    return tuple(float(stretch) for stretch in np.sqrt(1 + np.maximum(ratios - 1, 0) * 2 * (1 - share)))


def _part(group: Group, share: float, random: np.random.Generator) -> Group:
    ranks = random.choice(group.size, max(2, int(group.size * share)), replace=False, shuffle=False)
    return Group(group.name, group.sample.value_at(np.sort(ranks)))


def _statistic(fit: Fit, quantile: float | None) -> float:
    """A tiny subsample can consist of flagged values alone; it is then left untreated."""
    return (fit.treated() if fit.flagged < fit.group.size else fit.group.sample).statistic(quantile)
