"""A metric: what is measured, what it is for, and how its values are treated."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal, get_args

from .checks import check_choice, check_number
from .errors import InputError
from .filters import Filter, as_filters
from .outliers.recipe import Recipe

Kind = Literal["mean", "rate", "quantile", "ratio"]
Role = Literal["primary", "guardrail", "secondary"]
Better = Literal["higher", "lower"]
Per = Literal["row", "unit"]
Total = Literal["sum", "count", "any"]  # of the values; of the filled cells; whether any value is not zero

NO_COLUMN = "none"  # in place of a column's name: do not guess one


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

    def __post_init__(self) -> None:
        for field, allowed in (("role", Role), ("better", Better), ("per", Per), ("total", Total)):
            if getattr(self, field) is not None or field == "total":
                check_choice(field, getattr(self, field), get_args(allowed))
        for field in ("column", "denominator", "out_of", "covariate"):
            check_column(field, getattr(self, field))
        if self.name is not None and not (isinstance(self.name, str) and self.name.strip()):
            raise InputError(f"A metric's name must be text, not {self.name!r}.")
        if self.recipe is not None and not isinstance(self.recipe, Recipe):
            raise InputError(
                f"A metric's recipe must be a Recipe, such as Recipe(IQR()), not {self.recipe!r}."
            )
        if self.quantile is not None:
            check_number("quantile", self.quantile, 0.001, 0.999)
        check_switch("blanks_as_zero", self.blanks_as_zero)
        object.__setattr__(self, "where", as_filters(self.where))
        kinds = [own for own in ("denominator", "out_of", "quantile") if is_given(getattr(self, own))]
        if len(kinds) > 1:
            raise InputError(f"A metric cannot have both {kinds[0]} and {kinds[1]}.")
        if self.total != "sum" and (self.per == "row" or is_given(self.out_of)):
            raise InputError(f'total="{self.total}" gives a value for each user, so it needs per="unit".')

    @property
    def is_settled(self) -> bool:
        """Whether guessing has nothing left to fill in."""
        return None not in (self.name, self.role, self.per, self.blanks_as_zero)


def is_given(choice: object) -> bool:
    return choice not in (None, NO_COLUMN)


def check_column(field: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, str | int | None):
        raise InputError(f"{field} must be a column's name or its position from 1, not {value!r}.")


def check_switch(field: str, value: object) -> None:
    if value not in (None, True, False):
        raise InputError(f"{field} must be true or false, not {value!r}.")
