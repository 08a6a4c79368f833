"""The sensible recipes for an experiment, so that no single one has to be taken on trust."""

from dataclasses import replace

from ..experiment import Experiment
from .recipe import RAW, Recipe
from .rules import ESD, IQR, KNN, MAD, Percentile, QuartileSD, ZScore
from .suggest import protective_cap, suggest
from .treatment import fit_groups

SMALL_GROUP = 1000  # below this, a recipe may leave too little of a group to compare

# Bell-shaped data: both sides, and each group's own fences, which do not shrink a shift.
FOR_BELL_SHAPES = (
    Recipe(IQR(1.5), "remove"),
    Recipe(IQR(1.5), "cap"),
    Recipe(IQR(1.5), "median"),
    Recipe(IQR(3), "cap", scope="pooled"),
    Recipe(Percentile(5, 95), "remove"),
    Recipe(Percentile(1, 99), "cap"),
    Recipe(QuartileSD(1.5), "remove"),
    Recipe(ZScore(3), "mean"),
    Recipe(MAD(3.5), "remove"),
    Recipe(ESD(), "remove"),
    Recipe(KNN(10, 5), "remove"),
)
# Long tails: the high side only, one fence for all groups, and mostly on the log scale.
FOR_LONG_TAILS = tuple(
    Recipe(rule, treatment, scope="pooled", side="upper", ignore_zeros=True, log=log)
    for rule, treatment, log in (
        (IQR(1.5), "cap", True),
        (IQR(1.5), "remove", True),
        (IQR(1.5), "median", True),
        (Percentile(0, 99), "cap", False),
        (Percentile(0, 95), "cap", False),
        (Percentile(0, 99), "remove", False),
        (QuartileSD(2), "cap", True),
        (ZScore(3), "mean", True),
        (MAD(2.5), "cap", True),
        (ESD(), "remove", True),
        (KNN(10, 5), "remove", False),
    )
)


def sensible_recipes(experiment: Experiment) -> list[Recipe]:
    """Raw and the suggested recipe, then every fitted rule and treatment: twelve or more."""
    others = FOR_LONG_TAILS if experiment.is_ratio or protective_cap(experiment).log else FOR_BELL_SHAPES
    if experiment.is_mostly_zero or experiment.is_rate:
        others = tuple(replace(recipe, ignore_zeros=True) for recipe in others)
    if min(group.size for group in experiment.groups) < SMALL_GROUP or _lie_apart(experiment):
        others = tuple(recipe for recipe in others if leaves_enough(experiment, recipe))
    return list(dict.fromkeys([RAW, suggest(experiment).recipe, *others]))


def leaves_enough(experiment: Experiment, recipe: Recipe) -> bool:
    return all(fit.group.size - fit.flagged >= 2 for fit in fit_groups(experiment, recipe))


def _lie_apart(experiment: Experiment) -> bool:
    """Whether a pooled fence could pass a whole group by."""
    low, high = experiment.pooled.quantile(0.25), experiment.pooled.quantile(0.75)
    return any(
        group.sample.value_at(1) > high or group.sample.value_at(group.size - 2) < low
        for group in experiment.groups
    )
