"""Several metrics from one file, each under its own suggested recipe."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..analysis import analyze
from ..errors import InputError
from ..inference.effect import Outcome
from ..inference.settings import Settings
from ..outliers.recipe import Recipe

if TYPE_CHECKING:  # opening a link needs no file readers
    from ..data import Dataset


@dataclass(frozen=True)
class Score:
    metric: str
    is_rate: bool
    recipe: Recipe
    findings: tuple[Outcome, ...]  # one for each variant


def score_metric(dataset: "Dataset", metric: str, settings: Settings) -> Score:
    """Compares means, whichever quantile the main metric uses: a rate's median says nothing."""
    try:
        experiment = dataset.with_metric(metric).experiment
        analysis = analyze(experiment, settings=replace(settings, quantile=None))
    except InputError as error:
        raise InputError(f"The metric {metric} cannot be scored. {error}") from None
    return Score(
        experiment.metric,
        experiment.is_rate,
        analysis.recipe,
        tuple(each.outcome for each in analysis.comparisons),
    )
