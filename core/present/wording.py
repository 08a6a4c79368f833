"""A report in plain sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..formats import KEPT_DIGITS, counted, listed, number, ordinal, p_value, percent
from ..inference.effect import Effect
from ..inference.settings import INTERVALS
from ..outliers.recipe import TREATMENTS, Recipe
from ..outliers.rules import KNN
from ..report.model import Report
from ..report.summary import GroupSummary
from ..studies.segments import Segments

DIRECTIONS = {1: "higher", -1: "lower", 0: "no clear difference"}
VERDICTS = {
    "higher": "Higher",
    "lower": "Lower",
    "inconclusive": "No clear difference",
    "depends_on_outliers": "Depends on outliers",
}


@dataclass(frozen=True)
class Units:
    """How one metric's figures are written: rates as percentages, and their differences in points."""

    is_rate: bool

    def level(self, value: float, digits: int = 4) -> str:
        return percent(value, digits) if self.is_rate else number(value, digits)

    def levels(self, first: float, second: float) -> tuple[str, str]:
        """With enough digits to tell the two apart."""
        pairs = [
            (self.level(first, digits), self.level(second, digits)) for digits in range(4, KEPT_DIGITS + 1)
        ]
        return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])

    def _signed(self, value: float) -> str:
        return (
            percent(value, signed=True).removesuffix("%") if self.is_rate else number(value, 3, signed=True)
        )

    def change(self, value: float) -> str:
        return self._signed(value) + " points" * self.is_rate

    def interval(self, effect: Effect) -> str:
        return f"{self._signed(effect.ci_low)} to {self.change(effect.ci_high)}"


def lift(value: float | None) -> str:
    if value is None:
        return "undefined"
    return percent(value, signed=True) if abs(value) < 100 else f"{number(value, 3, signed=True)} times"


def lift_interval(effect: Effect) -> str | None:
    return (
        None
        if effect.lift_low is None or effect.lift_high is None
        else f"{lift(effect.lift_low)} to {lift(effect.lift_high)}"
    )


def confidence(report: Report) -> str:
    return f"{report.settings.confidence * 100:.4g}%"


def statistic(report: Report) -> str:
    quantile = report.settings.quantile
    if quantile is None:
        return "rate" if report.is_rate else "average"
    return "median" if quantile == 0.5 else f"{ordinal(round(quantile * 100, 6))} percentile"


def measure(report: Report) -> str:
    """Such as "average revenue"."""
    return (
        f"the {report.metric} rate"
        if statistic(report) == "rate"
        else f"{statistic(report)} {report.metric}{' per user' * report.per_user}"
    )


def title(report: Report) -> str:
    return report.title or f"{listed(report.names[1:])} against {report.names[0]}: {report.metric}"


def flagged_sentence(groups: Sequence[GroupSummary], recipe: Recipe) -> str:
    flagged, size = sum(group.flagged for group in groups), sum(group.before.size for group in groups)
    if not flagged:
        return (
            f"All {size:,} values are kept as they are." if size > 1 else "The only value is kept as it is."
        )
    verb = "was" if flagged == 1 else "were"
    return (
        f"{flagged:,} of {counted(size, 'value')} ({percent(flagged / size)}) {verb} "
        f"{TREATMENTS[recipe.treatment].done}."
    )


def finding(name: str, direction: int) -> str:
    return f"that {name} is {DIRECTIONS[direction]}" if direction else f"no clear difference for {name}"


def agreement_sentence(report: Report, variant: int) -> str:
    agreement = report.agreement(variant)
    verb = "agree" if agreement.direction else "find"
    return (
        f"{agreement.agreeing} of {agreement.total} methods {verb} "
        f"{finding(report.names[variant + 1], agreement.direction)}."
    )


def segments_sentence(report: Report, segments: Segments) -> str:
    tested = [
        (name, p) for name, p in zip(report.names[1:], segments.p_differs, strict=True) if p is not None
    ]
    if not tested:
        return f"Too few segments of {segments.column} have enough data to tell whether the effect differs."
    if differing := [f"{name} (p {_equals(p)})" for name, p in tested if p <= report.settings.alpha]:
        return f"The effect differs by {segments.column} for {listed(differing)}."
    return (
        f"No clear sign that the effect differs by {segments.column} (p "
        f"{_equals(min(p for _, p in tested))})."
    )


def _equals(p: float) -> str:
    return text if (text := p_value(p)).startswith("<") else f"= {text}"


def methods_sentence(report: Report) -> str:
    settings, recipe = report.settings, report.recipe
    origin = "suggested from the shape of the data" if report.reason else "chosen by the analyst"
    refits = recipe.rule.fitted and not isinstance(recipe.rule, KNN)
    parts = [
        f"The method is “{recipe.label()}”, {origin}.",
        (
            f"{confidence(report)} bootstrap intervals ({INTERVALS[settings.interval]}) from "
            f"{settings.resamples:,} resamples"
        )
        + (f" of whole users by {report.unit}" if report.unit else "")
        + ", with the fences refitted in each" * refits
        + f", seed {settings.seed}; a difference is clear only when a permutation test agrees.",
    ]
    if report.covariate:
        parts.append(f"Raw and treated means are adjusted for {report.covariate} (CUPED).")
    if len(report.outcomes) > 1:
        parts.append(
            f"Verdicts and p-values allow for {len(report.outcomes)} comparisons (Holm); "
            "each interval holds for its own comparison alone."
        )
    return " ".join(parts)
