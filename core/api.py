"""The Python interface for plain lists and arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .analysis import Analysis, Comparison, analyze, analyze_recipes
from .arrays import Flags, Floats
from .errors import InputError
from .experiment import Experiment, Group
from .inference.health import missing_notices, split_notices
from .inference.settings import Settings
from .outliers.alternatives import sensible_recipes
from .outliers.cautions import recipe_cautions
from .outliers.recipe import Recipe
from .outliers.suggest import suggest
from .outliers.treatment import fit_groups
from .present.answer import answer
from .present.notices import sentences
from .report.results import MetricResult


@dataclass(frozen=True, eq=False)
class Treated:
    values: Floats  # in input order, without the missing and the removed values
    is_outlier: Flags  # one for each input value; False where that is missing
    lower: float  # infinite on a side without a fence
    upper: float
    missing: int
    notices: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class WordedComparison(Comparison):
    """A comparison that prints as its sentence."""

    sentence: str = field(compare=False)
    notices: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return self.sentence


def treat(values: ArrayLike, recipe: Recipe | None = None) -> Treated:
    """Apply a recipe to one sample. Without a recipe, take the suggested one."""
    group = Group.of("The sample", values)
    alone = Experiment("value", (group,))
    (fit,) = fit_groups(alone, _checked(recipe) if recipe else suggest(alone).recipe)
    notices = (*missing_notices(alone.groups), *recipe_cautions([fit], [float(fit.treated().std())]))
    flags, treated = fit.apply(group.values)
    is_outlier = np.zeros(group.size + group.missing, dtype=bool)
    is_outlier[slice(None) if group.rows is None else group.rows] = flags
    return Treated(
        treated[~np.isnan(treated)],
        is_outlier,
        fit.boundary.lower,
        fit.boundary.upper,
        group.missing,
        sentences(notices),
    )


def compare(
    control: ArrayLike, test: ArrayLike, recipe: Recipe | None = None, **settings: Any
) -> WordedComparison:
    """Raw and treated effects, with fences refitted in every resample. Keywords are those of `Settings`."""
    return _worded(analyze(Experiment.of(control, test), recipe and _checked(recipe), Settings(**settings)))


def compare_recipes(
    control: ArrayLike, test: ArrayLike, recipes: Sequence[Recipe] | None = None, **settings: Any
) -> list[WordedComparison]:
    """One comparison for each recipe, from shared draws; by default the sensible recipes for this data."""
    experiment = Experiment.of(control, test)
    chosen = sensible_recipes(experiment) if recipes is None else [_checked(recipe) for recipe in recipes]
    return [_worded(analysis) for analysis in analyze_recipes(experiment, chosen, Settings(**settings))]


def _checked(recipe: Recipe) -> Recipe:
    if not isinstance(recipe, Recipe):
        raise InputError(f"A recipe is written Recipe(IQR(k=1.5), treatment='remove'), not {recipe!r}.")
    return recipe


def _worded(analysis: Analysis) -> WordedComparison:
    notices = (*split_notices(analysis.experiment, analysis.settings), *analysis.notices)
    words: dict[str, Any] = {
        "sentence": str(answer(MetricResult.of(analysis), 0)),
        "notices": sentences(notices),
    }
    return WordedComparison(**vars(analysis.comparisons[0]) | words)
