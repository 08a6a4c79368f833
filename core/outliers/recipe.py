"""A recipe: a rule, the values that it is fitted to, and what happens to those it flags."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np

from ..arrays import Numbers
from ..checks import check_choice
from ..errors import InputError
from ..sample import Distribution
from .rules import NO_FENCES, Fences, KeepAll, Rule


@dataclass(frozen=True)
class Treatment:
    title: str
    done: str  # "12 values were ..."
    explanation: str


TREATMENTS = {
    "remove": Treatment("Remove", "removed", "Flagged values leave the data. Suits errors and bots."),
    "cap": Treatment("Cap", "capped", "Flagged values count as the fence. Suits real but huge orders."),
    "median": Treatment(
        "Replace by the median",
        "replaced by the median",
        "Flagged values count as their group's middle value.",
    ),
    "mean": Treatment(
        "Replace by the mean",
        "replaced by the mean",
        "Flagged values count as the mean of their group's other values.",
    ),
}
SCOPES = {"group": "Each group its own", "pooled": "The same for all groups"}
SIDES = {"both": "Both sides", "upper": "High values only", "lower": "Low values only"}

# exp(log(x)) may miss x by a few last digits, which would flag a value that equals its fence.
LOG_ROUNDING = 1e-13


@dataclass(frozen=True)
class Recipe:
    rule: Rule
    treatment: str = "remove"
    _: KW_ONLY
    scope: str = "group"
    side: str = "both"
    ignore_zeros: bool = False
    log: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.rule, Rule):
            raise InputError(f"A recipe needs a rule such as IQR(k=1.5), not {self.rule!r}.")
        check_choice("treatment", self.treatment, TREATMENTS)
        check_choice("scope", self.scope, SCOPES)
        check_choice("side", self.side, SIDES)
        for switch in ("ignore_zeros", "log"):
            object.__setattr__(self, switch, bool(getattr(self, switch)))

    @property
    def keeps_all(self) -> bool:
        return isinstance(self.rule, KeepAll)

    @property
    def is_pooled(self) -> bool:
        return self.scope == "pooled" and self.rule.fitted

    def fit_fences(self, values: Distribution) -> tuple[Numbers, Numbers, Numbers]:
        """The lower and upper fence, and whether the values had the spread to place any.

        Fences that meet would flag every value but one, so without spread nothing is flagged.
        """
        if not self.rule.fitted:
            return *self._on_side(self.rule.fences(values)), True
        seen = values.seen_as(ignore_zeros=self.ignore_zeros, log=self.log)
        if np.all(seen.size < 2):
            return *NO_FENCES, False
        lower, upper = self.rule.fences(seen)
        has_spread = (lower < upper) & (seen.size >= 2)
        if self.log:
            with np.errstate(over="ignore"):
                lower = np.where(lower > -np.inf, np.exp(lower - LOG_ROUNDING), lower)
                upper = np.exp(upper + LOG_ROUNDING)
        return *self._on_side(
            (np.where(has_spread, lower, -np.inf), np.where(has_spread, upper, np.inf))
        ), has_spread

    def _on_side(self, fences: Fences) -> Fences:
        return -np.inf if self.side == "upper" else fences[0], np.inf if self.side == "lower" else fences[1]

    def stand_ins(
        self, fences: Fences, median: Callable[[], Numbers], kept_mean: Callable[[], Numbers]
    ) -> Fences | None:
        """What replaces the low and the high outliers; None when they are removed."""
        if self.treatment == "remove":
            return None
        if self.treatment == "cap":
            return fences
        value = median() if self.treatment == "median" else kept_mean()
        return value, value

    def label(self) -> str:
        """The whole recipe in a line, such as "Cap: IQR 1, high side, log scale, pooled"."""
        if self.keeps_all:
            return self.rule.title
        details = {
            "high side": self.side == "upper",
            "low side": self.side == "lower",
            "log scale": self.log and self.rule.fitted,
            "zeros ignored": self.ignore_zeros
            and not (self.log and self.side == "upper" and self.rule.fitted),
            "pooled": self.is_pooled,
            "per group": self.rule.fitted and not self.is_pooled,
        }
        parts = [self.rule.label(), *(detail for detail, applies in details.items() if applies)]
        return f"{TREATMENTS[self.treatment].title}: {', '.join(parts)}"


RAW = Recipe(KeepAll())
