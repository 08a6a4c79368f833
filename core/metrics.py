"""A metric: what is measured, what it is for, and how its values are treated."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

from .filters import Filter
from .outliers.recipe import Recipe

Kind = Literal["mean", "rate", "quantile", "ratio"]
Role = Literal["primary", "guardrail", "secondary"]
Better = Literal["higher", "lower"]
Per = Literal["row", "unit"]
Total = Literal["sum", "count", "any"]


@dataclass(frozen=True)
class Metric:
    """None leaves a choice to be guessed, or to its default."""

    column: str | None = None
    _: KW_ONLY
    name: str | None = None  # in reports; unique within an analysis
    role: Role | None = None  # the first metric is the primary one, and the others secondary
    better: Better | None = None
    denominator: str | None = None  # makes the metric a ratio of two columns' sums
    out_of: str | None = None  # the column counts successes out of this many trials
    quantile: float | None = None  # compare this quantile, not the mean
    recipe: Recipe | None = None  # the suggested one unless given
    covariate: str | None = None
    blanks_as_zero: bool | None = None
    per: Per | None = None  # a value for each row, or for each user
    total: Total = "sum"  # how a user's rows become one value
    where: tuple[Filter, ...] = ()  # the rows that count towards this metric alone
