"""One metric's part of a report."""

from dataclasses import dataclass, replace

from ..analysis import Analysis
from ..formats import group_label
from ..inference.effect import Outcome
from ..inference.settings import Settings
from ..metrics import Better, Kind, Role
from ..notices import Gravity, Notice
from ..outliers.recipe import RAW, Recipe
from ..studies.methods import Agreement, Method
from .summary import GroupFigures, Pictures

ABOUT_WHAT_WAS_TREATED = ("outlier_rates", "large_share")


@dataclass(frozen=True, kw_only=True)
class MetricResult:
    name: str
    group_names: tuple[str, ...]  # control first
    settings: Settings
    role: Role = "primary"
    better: Better | None = None
    is_rate: bool = False
    denominator: str | None = None
    each: str | None = None  # what one value stands for, where that is known
    per_user: bool = False  # each value is the sum of one user's rows
    unit: str | None = None
    currency: str | None = None
    covariate: str | None = None
    recipe: Recipe = RAW
    suggested_for: Notice | None = None  # why the recipe was suggested; None when the analyst chose another
    groups: tuple[GroupFigures, ...] = ()
    outcomes: tuple[Outcome, ...] = ()  # one for each variant
    cut_shares: tuple[float | None, ...] = ()  # for each variant: how much of the total the recipe cut off
    notices: tuple[Notice, ...] = ()
    problem: str | None = None  # why there are no outcomes; it may quote a cell, so no link holds it
    # These two are for the metric in focus only.
    pictures: Pictures | None = None
    methods: tuple[Method, ...] = ()

    @classmethod
    def of(cls, analysis: Analysis) -> MetricResult:
        experiment = analysis.experiment
        return cls(
            name=experiment.metric,
            group_names=tuple(group.name for group in experiment.groups),
            settings=analysis.settings,
            is_rate=experiment.is_rate,
            denominator=experiment.denominator,
            each=experiment.each,
            per_user=experiment.is_per_user,
            unit=experiment.unit,
            currency=experiment.currency,
            covariate=experiment.covariate if analysis.treated.cuped else None,
            recipe=analysis.recipe,
            groups=tuple(map(GroupFigures.of, analysis.treated.fits)),
            outcomes=tuple(comparison.outcome for comparison in analysis.comparisons),
            cut_shares=tuple(map(analysis.cut_share, range(1, len(experiment.groups)))),
            notices=tuple(_weighed(notice, analysis) for notice in analysis.notices),
        )

    @property
    def kind(self) -> Kind:
        if self.denominator:
            return "ratio"
        return "quantile" if self.settings.quantile is not None else "rate" if self.is_rate else "mean"

    @property
    def good_sign(self) -> int:
        return -1 if self.better == "lower" else 1

    @property
    def labels(self) -> list[str]:
        """The groups, as sentences and charts name them."""
        return [group_label(name) for name in self.group_names]

    @property
    def variants(self) -> range:
        """Places in `outcomes`; variant i is group i + 1."""
        return range(len(self.group_names) - 1)

    def is_treated(self, variant: int) -> bool:
        """Whether the recipe changed a value of the control or of this variant."""
        if not self.groups:
            return self.outcomes[variant].raw.difference != self.outcomes[variant].treated.difference
        return bool(self.groups[0].flagged or self.groups[variant + 1].flagged)

    def agreement(self, variant: int) -> Agreement:
        return Agreement.of(self.methods, variant, self.outcomes[variant].treated.direction)


def _weighed(notice: Notice, analysis: Analysis) -> Notice:
    """What the recipe did cannot change a decision that all values support just as clearly."""
    is_settled = all(each.raw.direction == each.treated.direction != 0 for each in analysis.comparisons)
    return (
        replace(notice, gravity=Gravity.DETAIL)
        if is_settled and notice.code in ABOUT_WHAT_WAS_TREATED
        else notice
    )
