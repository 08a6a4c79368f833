"""The rules that place the fences.

A rule is written once, against `Distribution`, and so serves the observed sample and every resample.
Defining a subclass of `Rule` adds it to the app, the command and the link.
"""

import math
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar

import numpy as np

from ..arrays import Flags, Numbers
from ..checks import check_number
from ..errors import InputError
from ..notices import Gravity, Notice
from ..sample import Distribution, Sample
from .esd import esd_fences
from .neighbors import isolated

Fences = tuple[Numbers, Numbers]
NO_FENCES: Fences = (-math.inf, math.inf)
TAILS = (0.1, 0.25, 0.5, 1, 2, 3, 5, 7.5, 10, 15)  # percent at an end, from loose to strict
RULES: dict[str, type[Rule]] = {}


@dataclass(frozen=True)
class Parameter:
    """How a rule's setting is checked and offered."""

    label: str
    help: str
    low: float
    high: float
    step: float
    whole: bool = False
    optional: bool = False
    option: str | None = None  # on the command line, where the setting's own name is taken
    sweep: tuple[float, ...] = ()  # from loose to strict, on the setting that governs strictness


def setting(
    default: float | None, label: str, help: str, low: float, high: float, step: float, **more: Any
) -> Any:
    about = Parameter(label, help, low, high, step, optional=default is None, **more)
    return field(default=default, metadata={"about": about})


@dataclass(frozen=True)
class Rule:
    name: ClassVar[str]
    title: ClassVar[str]
    explanation: ClassVar[str]
    fitted: ClassVar[bool] = True  # whether the fences depend on the data
    refittable: ClassVar[bool] = True  # in resamples; if not, it defines `pick` in place of `fences`

    def __init_subclass__(cls, offered: bool = True) -> None:
        if offered:
            RULES[cls.name] = cls

    def __post_init__(self) -> None:
        for name, about in self.parameters().items():
            value = getattr(self, name)
            if value is not None or not about.optional:
                check_number(f"{self.title}: {name}", value, about.low, about.high, whole=about.whole)
                object.__setattr__(self, name, int(value) if about.whole else float(value))

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        return {each.name: each.metadata["about"] for each in fields(cls)}

    def fences(self, values: Distribution) -> Fences:
        raise NotImplementedError

    def pick(self, sample: Sample, side: str) -> Flags | None:
        """Which entries of `sample.values` are outliers; None when they lack the spread to tell."""
        raise NotImplementedError

    def for_share(self, share: float) -> Rule:
        """The rule that is as strict on a random share of the values."""
        return self

    def label(self) -> str:
        """The rule with its settings, in a few words."""
        return " ".join([self.title, *(f"{getattr(self, name):g}" for name in self.parameters())])

    def loose_to_strict(self, values: Distribution) -> list[Rule]:
        """The same rule over the useful range of its threshold."""
        changes: list[dict[str, Any]] = [
            {name: value} for name, about in self.parameters().items() for value in about.sweep
        ]
        return [replace(self, **change) for change in changes]

    def caution(self, size: int, flagged: int) -> Notice | None:
        """Why the rule did not do what was asked, if it did not, having flagged so many of `size` values."""
        return None


@dataclass(frozen=True)
class KeepAll(Rule):
    name = "none"
    title = "Keep everything"
    explanation = "No value is treated as an outlier."
    fitted = False

    def fences(self, values: Distribution) -> Fences:
        return NO_FENCES


@dataclass(frozen=True)
class Percentile(Rule):
    name = "percentile"
    title = "Percentile"
    explanation = "Flags a fixed share at each end, whether or not those values are unusual."

    lower: float = setting(5, "Lower percentile", "Values below this percentile are flagged.", 0, 100, 0.5)
    upper: float = setting(95, "Upper percentile", "Values above this percentile are flagged.", 0, 100, 0.5)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lower >= self.upper:
            raise InputError("The lower percentile must be below the upper one.")

    def fences(self, values: Distribution) -> Fences:
        return values.quantile(self.lower / 100), values.quantile(self.upper / 100)

    def caution(self, size: int, flagged: int) -> Notice | None:
        return None if flagged else Notice.of("nothing_beyond_fences", Gravity.DETAIL)

    def label(self) -> str:
        return f"Percentile {self.lower:g}/{self.upper:g}"

    def loose_to_strict(self, values: Distribution) -> list[Rule]:
        return [
            Percentile(tail if self.lower else 0, 100 - tail if self.upper < 100 else 100) for tail in TAILS
        ]


def multiplier(default: float, unit: str, sweep: tuple[float, ...]) -> Any:
    help = f"How many {unit} out the fences stand. Larger flags fewer values."
    return setting(default, "Distance (k)", help, 0, 1000, 0.1, sweep=sweep)


@dataclass(frozen=True)
class IQR(Rule):
    """Tukey's fences (Exploratory Data Analysis, 1977)."""

    name = "iqr"
    title = "IQR"
    explanation = (
        "Flags values far outside the middle half of the data, measured in widths of that half "
        "(the interquartile range). Extreme values cannot drag these fences."
    )

    k: float = multiplier(1.5, "interquartile ranges", (5, 4, 3, 2.5, 2, 1.5, 1.25, 1, 0.75, 0.5))

    def fences(self, values: Distribution) -> Fences:
        first, third = values.quantile(0.25), values.quantile(0.75)
        return first - self.k * (third - first), third + self.k * (third - first)


@dataclass(frozen=True)
class QuartileSD(Rule):
    name = "quartile-sd"
    title = "Quartile ± SD"
    explanation = "Flags values more than k standard deviations outside the middle half of the data."

    k: float = multiplier(1.5, "standard deviations", (5, 4, 3, 2.5, 2, 1.5, 1.25, 1, 0.75, 0.5))

    def fences(self, values: Distribution) -> Fences:
        reach = self.k * values.std()
        return values.quantile(0.25) - reach, values.quantile(0.75) + reach


@dataclass(frozen=True)
class ZScore(Rule):
    name = "zscore"
    title = "Z-score"
    explanation = (
        "Flags values more than k standard deviations from the mean. One huge value can hide the others."
    )

    k: float = multiplier(3, "standard deviations", (6, 5, 4.5, 4, 3.5, 3, 2.5, 2, 1.5))

    def fences(self, values: Distribution) -> Fences:
        mean, variance = values.moments()
        return mean - self.k * np.sqrt(variance), mean + self.k * np.sqrt(variance)

    def caution(self, size: int, flagged: int) -> Notice | None:
        # Samuelson's inequality: no value lies more than sqrt(n - 1) standard deviations from the mean.
        if math.sqrt(size - 1) > self.k:
            return None
        return Notice.of("z_score_out_of_reach", Gravity.CAUTION, size=size, k=self.k)


@dataclass(frozen=True)
class MAD(Rule):
    """The modified z-score (Iglewicz and Hoaglin, 1993)."""

    name = "mad"
    title = "MAD"
    explanation = (
        "Flags values far from the median, measured in typical distances from it (the median absolute "
        "deviation). Like a z-score that extreme values cannot drag."
    )

    k: float = multiplier(3.5, "scaled median absolute deviations", (10, 8, 6, 5, 4, 3.5, 3, 2.5, 2))

    def fences(self, values: Distribution) -> Fences:
        median, reach = values.median(), self.k * values.mad()
        return median - reach, median + reach


@dataclass(frozen=True)
class KNN(Rule):
    """Flags single values, not what lies beyond a fence. A resample's duplicates would hide them."""

    name = "knn"
    title = "Nearest neighbours"
    explanation = (
        "Flags values that stand apart from their nearest neighbours. Many equal values look typical."
    )
    refittable = False

    neighbors: int = setting(
        10, "Neighbours", "How many nearest values each is compared with.", 1, 100, 1, whole=True
    )
    count: int | None = setting(
        None,
        "How many to flag",
        "Flags this many of the most isolated values. Leave empty for an automatic cut.",
        1,
        10**9,
        1,
        whole=True,
        option="farthest",
        sweep=(1, 2, 3, 5, 10, 20, 50, 100),
    )

    def pick(self, sample: Sample, side: str) -> Flags | None:
        return isolated(sample, self.neighbors, self.count, side)

    def for_share(self, share: float) -> Rule:
        return self if self.count is None else replace(self, count=max(1, round(self.count * share)))

    def caution(self, size: int, flagged: int) -> Notice | None:
        if self.count is None or flagged >= self.count:
            return None
        return Notice.of("fewer_than_asked", Gravity.DETAIL, found=flagged, wanted=self.count)

    def label(self) -> str:
        return f"{self.neighbors} nearest neighbours" + (f", {self.count} farthest" if self.count else "")


@dataclass(frozen=True)
class ESD(Rule):
    name = "esd"
    title = "Generalized ESD"
    explanation = "Tests the most extreme values one by one against a bell curve. Unsuited to skewed data."

    alpha: float = setting(
        0.05, "Significance level", "The chance of flagging anything in clean data.", 1e-6, 0.5, 0.01
    )
    max_outliers: int = setting(
        10,
        "Most outliers",
        "No more than this many are flagged.",
        1,
        100,
        1,
        whole=True,
        sweep=(1, 2, 3, 5, 10, 20, 30),
    )

    def fences(self, values: Distribution) -> Fences:
        return esd_fences(values, self.alpha, self.max_outliers)

    def label(self) -> str:
        return f"ESD at {self.alpha:g}, up to {self.max_outliers}"


@dataclass(frozen=True)
class Bounds(Rule):
    name = "bounds"
    title = "Fixed bounds"
    explanation = (
        "Flags values outside limits that you set from what you know, such as the largest real order."
    )
    fitted = False

    lower: float | None = setting(None, "Lower bound", "Values below it are flagged.", -math.inf, math.inf, 1)
    upper: float | None = setting(None, "Upper bound", "Values above it are flagged.", -math.inf, math.inf, 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, unbounded in zip(("lower", "upper"), NO_FENCES, strict=True):
            if getattr(self, name) == unbounded:
                object.__setattr__(self, name, None)
        lower, upper = self._limits()
        if lower >= upper:
            raise InputError("The lower bound must be below the upper one.")

    def _limits(self) -> tuple[float, float]:
        return -math.inf if self.lower is None else self.lower, math.inf if self.upper is None else self.upper

    def fences(self, values: Distribution) -> Fences:
        return self._limits()

    def label(self) -> str:
        lower, upper = (
            "no limit" if bound is None else f"{bound:,.10g}" for bound in (self.lower, self.upper)
        )
        return f"Bounds {lower} to {upper}"

    def loose_to_strict(self, values: Distribution) -> list[Rule]:
        nonzero = values.seen_as(ignore_zeros=True, log=False)

        def at(percentile: float, is_used: bool) -> float | None:
            return float(f"{nonzero.quantile(percentile / 100):.3g}") if is_used else None

        has_lower, has_upper = self.lower is not None, self.upper is not None or self.lower is None
        pairs = [(at(tail, has_lower), at(100 - tail, has_upper)) for tail in TAILS if nonzero.size]
        return [
            Bounds(lower, upper) for lower, upper in pairs if lower is None or upper is None or lower < upper
        ]
