"""From data to its report in one call."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..analysis import analyze_recipes
from ..errors import InputError
from ..experiment import Experiment
from ..inference.settings import Settings
from ..outliers.alternatives import sensible_recipes
from ..outliers.recipe import Recipe
from ..outliers.suggest import suggest
from ..studies.methods import Method
from ..studies.scorecard import score_metric
from ..studies.segments import by_segment
from .model import Report

if TYPE_CHECKING:
    from ..data import Dataset


def build_report(
    source: "Dataset | Experiment",
    recipe: Recipe | None = None,
    settings: Settings | None = None,
    *,
    title: str = "",
    note: str = "",
    lower_is_better: bool = False,
    segment: str | None = None,
    segment_fences: str | None = None,
    scorecard: Sequence[str] = (),
) -> Report:
    """Analyse under the recipe (the suggested one by default), with the other sensible recipes beside it."""
    experiment = source if isinstance(source, Experiment) else source.experiment
    chosen = recipe or suggest(experiment).recipe
    analysis, *others = analyze_recipes(experiment, [chosen, *sensible_recipes(experiment)], settings)
    report = Report.of(analysis, [Method.of(other) for other in others])
    report = replace(report, title=title, note=note, lower_is_better=lower_is_better)
    if not (segment or scorecard):
        return report
    if isinstance(source, Experiment):
        raise InputError(
            "Segments and other metrics are columns, so they need a Dataset from core.data.load."
        )
    if segment:
        column = source.table.find(segment)
        split = by_segment(
            experiment, column, *source.segments(column), chosen, report.settings, segment_fences
        )
        report = replace(report, segments=split)
    return replace(report, scores=tuple(score_metric(source, name, report.settings) for name in scorecard))
