"""Groups before and after treatment, summarised so that a chart's size does not depend on n."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..experiment import Experiment
from ..formats import group_label
from ..outliers.rules import IQR
from ..outliers.treatment import Fit
from ..sample import Sample

VIEWS = {"bulk": "Most values", "full": "Full range", "log": "Log scale"}
SHARE_UNITS = 10_000  # histogram heights are whole hundredths of a percent
MOST_BINS = 36


@dataclass(frozen=True)
class Bins:
    """One axis for all groups, before and after. On a log axis, `start` and `width` are powers of ten."""

    start: float
    width: float
    count: int
    without_zeros: bool  # zeros would dwarf the rest, or have no logarithm
    log: bool = False

    @classmethod
    def of(cls, experiment: Experiment, fits: Sequence[Fit], view: str = "bulk") -> Bins:
        pooled = experiment.pooled
        if view == "log" and pooled.maximum > 0:
            low, high = (
                math.log10(pooled.value_at(pooled.size - pooled.count_above(0))),
                math.log10(pooled.maximum),
            )
            return cls(
                low - 1e-9, (high - low + 2e-9) / MOST_BINS if high > low else 0.1, MOST_BINS, True, True
            )
        nonzero = pooled.seen_as(ignore_zeros=True, log=False)
        without_zeros = nonzero.size < pooled.size / 2 and len(nonzero.distinct(limit=1)) > 1
        drawn = nonzero if without_zeros else pooled
        low, high = _bulk(drawn, fits) if view == "bulk" else (drawn.minimum, drawn.maximum)

        rough = (
            max((high - low) / (min(MOST_BINS, max(10, drawn.size // 3)) - 1), abs(high) * 1e-12, 1e-200)
            if high > low
            else max(1, abs(high) / 10)
        )
        width = next(
            step
            for each in (1, 2, 2.5, 5, 10)
            if (step := each * 10.0 ** math.floor(math.log10(rough))) >= rough
        )
        probes = drawn.value_at(np.linspace(0, drawn.size - 1, 50))
        is_whole = bool(np.all(probes == np.round(probes)))
        width = math.ceil(width) if is_whole else width
        start = math.floor(low / width) * width - (0.5 if is_whole and width < 10 else 0)
        start -= width * (start > low)
        return cls(start, width, int((high - start) // width) + 1, without_zeros)

    @property
    def edges(self) -> Floats:
        return self._values_at(np.arange(self.count + 1.0))

    def past_ends(self, share: float) -> Floats:
        """The two values that lie this share of the axis beyond its ends."""
        return self._values_at(self.count * np.array([-share, 1 + share]))

    def _values_at(self, positions: Floats) -> Floats:
        values = self.start + self.width * positions
        return 10**values if self.log else values

    def drawn(self, sample: Sample) -> Sample:
        if self.log:
            return sample.positive()
        return sample.seen_as(ignore_zeros=self.without_zeros, log=False)


def _bulk(sample: Sample, fits: Sequence[Fit]) -> tuple[float, float]:
    """The range that holds all but the far values, widened to show fences that stand near it."""
    low, high = IQR(5).fences(sample)
    if low == high:
        low, high = sample.quantile(0.001), sample.quantile(0.999)
    if low == high or len(sample.distinct(limit=2)) <= 2:
        return sample.minimum, sample.maximum
    reach = high - low
    fences = [fence for fit in fits for fence in (fit.boundary.lower, fit.boundary.upper)]
    near = [
        fence
        for fence in fences
        if max(low - reach, sample.minimum) <= fence <= min(high + reach, sample.maximum)
    ]
    inside = (
        sample.value_at(sample.count_below(low)),
        sample.value_at(sample.size - 1 - sample.count_above(high)),
    )
    return float(min(*inside, *near)), float(max(*inside, *near))


@dataclass(frozen=True)
class Box:
    """Tukey's box plot, on the same quartiles as the rules."""

    minimum: float
    low_whisker: float
    q1: float
    median: float
    q3: float
    high_whisker: float
    maximum: float

    @classmethod
    def of(cls, sample: Sample) -> Box:
        lower, upper = IQR(1.5).fences(sample)
        q1, median, q3 = (float(sample.quantile(share)) for share in (0.25, 0.5, 0.75))
        low, high = (
            sample.value_at(sample.count_below(lower)),
            sample.value_at(sample.size - 1 - sample.count_above(upper)),
        )
        return cls(sample.minimum, min(float(low), q1), q1, median, q3, max(float(high), q3), sample.maximum)


@dataclass(frozen=True)
class Summary:
    size: int
    mean: float
    median: float
    std: float
    # The rest describes the values that are drawn.
    box: Box | None
    undrawn: int
    beyond: int  # outside the bins
    heights: tuple[int, ...]  # in SHARE_UNITS of the values drawn before treatment; 0 only for an empty bin

    @classmethod
    def of(cls, sample: Sample, bins: Bins, whole: int) -> Summary:
        drawn = bins.drawn(sample)
        counts = np.diff(drawn.count_below(bins.edges))
        heights = np.maximum(np.rint(counts / max(whole, 1) * SHARE_UNITS), counts > 0).astype(int)
        return cls(
            sample.size,
            sample.mean(),
            float(sample.median()),
            float(sample.std()),
            Box.of(drawn) if drawn.size else None,
            sample.size - drawn.size,
            drawn.size - int(counts.sum()),
            tuple(heights.tolist()),
        )


@dataclass(frozen=True)
class GroupFigures:
    name: str
    size: int
    mean: float  # of all values; for a ratio, the ratio
    missing: int
    flagged: int
    lower: float | None  # the fences
    upper: float | None

    @property
    def label(self) -> str:
        return group_label(self.name)

    @staticmethod
    def of(fit: Fit) -> GroupFigures:
        group = fit.group
        lower, upper = (
            fence if math.isfinite(fence) else None for fence in (fit.boundary.lower, fit.boundary.upper)
        )
        return GroupFigures(group.name, group.size, group.level, group.missing, fit.flagged, lower, upper)


@dataclass(frozen=True)
class GroupSummary(GroupFigures):
    before: Summary
    after: Summary


@dataclass(frozen=True)
class Pictures:
    """What the histograms and box plots draw."""

    bins: Bins
    groups: tuple[GroupSummary, ...]

    @classmethod
    def of(cls, experiment: Experiment, fits: Sequence[Fit], view: str = "bulk") -> Pictures:
        bins, groups = Bins.of(experiment, fits, view), []
        for fit in fits:
            whole = bins.drawn(fit.group.sample).size
            before = Summary.of(fit.group.sample, bins, whole)
            after = Summary.of(fit.treated(), bins, whole) if fit.flagged else before
            groups.append(GroupSummary(**vars(GroupFigures.of(fit)), before=before, after=after))
        return cls(bins, tuple(groups))
