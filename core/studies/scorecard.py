"""Several metrics from one file, each under its own suggested recipe."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..analysis import analyze
from ..data import Dataset
from ..errors import InputError
from ..inference.resampling import Progress
from ..inference.settings import Settings
from ..outliers.recipe import Recipe
from .findings import Finding


@dataclass(frozen=True)
class Score:
    metric: str
    is_rate: bool
    recipe: Recipe
    findings: tuple[Finding, ...]  # one for each variant


def score_metrics(
    dataset: Dataset, metrics: Sequence[str], settings: Settings, progress: Progress | None = None
) -> tuple[Score, ...]:
    scores: list[Score] = []
    for metric in metrics:
        try:
            experiment = dataset.with_metric(metric).experiment
            analysis = analyze(experiment, settings=settings)
        except InputError as error:
            raise InputError(f"The metric {metric} cannot be scored. {error}") from None
        if len(experiment.groups) != len(dataset.experiment.groups):
            raise InputError(f"The metric {metric} cannot be scored: a group has no values for it.")
        scores.append(
            Score(
                experiment.metric,
                experiment.is_rate,
                analysis.recipe,
                tuple(map(Finding.of, analysis.comparisons)),
            )
        )
        if progress:
            progress(len(scores) / len(metrics))
    return tuple(scores)
