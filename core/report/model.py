"""The report: all that a reader sees, and no rows. Page, link, HTML and JSON all show this one value.

A link stores these classes' fields by position: see `link.py` before changing any.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..analysis import Analysis
from ..errors import InputError
from ..inference.effect import Outcome
from ..inference.health import split_notices
from ..inference.settings import Settings
from ..outliers.recipe import Recipe
from ..outliers.suggest import suggest
from ..present.notices import sentence, sentences
from ..studies.methods import Agreement, Method, including
from ..studies.scorecard import Score
from ..studies.segments import Segments
from .summary import Bins, GroupSummary

LONGEST_TITLE = 100
LONGEST_NOTE = 1000


@dataclass(frozen=True)
class Report:
    metric: str
    is_rate: bool
    unit: str | None
    per_user: bool  # each value is the sum of one user's rows
    covariate: str | None
    recipe: Recipe
    reason: str | None  # why the recipe was suggested; None when the analyst chose another
    settings: Settings
    bins: Bins
    groups: tuple[GroupSummary, ...]
    outcomes: tuple[Outcome, ...]
    notices: tuple[str, ...]
    methods: tuple[Method, ...]
    title: str = ""
    note: str = ""
    lower_is_better: bool = False
    segments: Segments | None = None
    scores: tuple[Score, ...] = ()

    def __post_init__(self) -> None:
        for name, text, longest in (("title", self.title, LONGEST_TITLE), ("note", self.note, LONGEST_NOTE)):
            if len(text) > longest:
                raise InputError(
                    f"The {name} has {len(text):,} characters; at most {longest:,} fit in a report."
                )

    @classmethod
    def of(cls, analysis: Analysis, methods: Sequence[Method]) -> Report:
        """`methods` are the sensible recipes' results, against which the analysis is shown."""
        experiment, fits = analysis.experiment, analysis.treated.fits
        suggestion, bins = suggest(experiment), Bins.of(experiment, fits)
        return cls(
            experiment.metric,
            experiment.is_rate,
            experiment.unit,
            experiment.is_per_user,
            experiment.covariate if analysis.treated.cuped else None,
            analysis.recipe,
            sentence(suggestion.reason) if suggestion.recipe.label() == analysis.recipe.label() else None,
            analysis.settings,
            bins,
            tuple(GroupSummary.of(fit, bins) for fit in fits),
            tuple(each.outcome for each in analysis.comparisons),
            (
                *experiment.notices,
                *sentences([*split_notices(experiment, analysis.settings), *analysis.notices]),
            ),
            including(methods, Method.of(analysis)),
        )

    @property
    def names(self) -> list[str]:
        """As sentences and charts give them."""
        return [group.label for group in self.groups]

    @property
    def variants(self) -> range:
        """Positions in `outcomes`; variant i is group i + 1."""
        return range(len(self.outcomes))

    def agreement(self, variant: int) -> Agreement:
        return Agreement.of(self.methods, variant, self.outcomes[variant].treated.direction)
