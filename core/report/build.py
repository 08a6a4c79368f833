"""From an experiment to its report in one call."""

from ..analysis import analyze_recipes
from ..experiment import Experiment
from ..inference.settings import Settings
from ..outliers.alternatives import sensible_recipes
from ..outliers.recipe import Recipe
from ..outliers.suggest import suggest
from ..studies.methods import Method
from .model import Report


def build_report(
    experiment: Experiment, recipe: Recipe | None = None, settings: Settings | None = None
) -> Report:
    """Analyse under the recipe (the suggested one by default), with the other sensible recipes beside it."""
    chosen = recipe or suggest(experiment).recipe
    analysis, *others = analyze_recipes(experiment, [chosen, *sensible_recipes(experiment)], settings)
    return Report.of(analysis, [Method.of(other) for other in others])
