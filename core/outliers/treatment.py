"""A recipe applied to the observed values. Flags and treated values are always exact."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Flags, Floats
from ..errors import InputError
from ..experiment import Experiment, Group
from ..sample import Distribution, Sample
from .recipe import Recipe
from .rules import NO_FENCES, Fences, Parameter, Rule


@dataclass(frozen=True, eq=False)
class Boundary:
    """Which values a recipe flags, once fitted. A side without a fence has an infinite one."""

    recipe: Recipe
    lower: float
    upper: float
    has_spread: bool = True
    # A rule that picks single values may flag some between the fences. Each has its nearest kept value.
    singles: Floats | None = None
    nearest_kept: Floats | None = None

    @classmethod
    def fit(cls, sample: Sample, recipe: Recipe) -> Boundary:
        if isinstance(recipe.rule, Held):
            return replace(recipe.rule.boundary, recipe=recipe)
        if not recipe.rule.refittable:
            return cls._around_picked(sample, recipe)
        lower, upper, has_spread = recipe.fit_fences(sample)
        if recipe.log and recipe.rule.fitted:
            lower, upper = _tidied(lower, sample.count_below), _tidied(upper, sample.count_above)
        return cls(recipe, float(lower), float(upper), bool(has_spread))

    @classmethod
    def _around_picked(cls, sample: Sample, recipe: Recipe) -> Boundary:
        seen = sample.seen_as(ignore_zeros=recipe.ignore_zeros, log=recipe.log)
        flags = recipe.rule.pick(seen, recipe.side) if seen.size >= 2 else None
        if flags is None:
            return cls(recipe, *NO_FENCES, has_spread=False)
        values = sample.values[-len(flags) :] if recipe.log else seen.values
        singles, kept = values[flags], values[~flags]
        if not len(singles):
            return cls(recipe, *NO_FENCES)
        after = kept.searchsorted(singles)
        left, right = kept[np.maximum(after - 1, 0)], kept[np.minimum(after, len(kept) - 1)]
        return cls(
            recipe,
            float(kept[0]) if singles[0] < kept[0] else -np.inf,
            float(kept[-1]) if singles[-1] > kept[-1] else np.inf,
            singles=singles,
            nearest_kept=np.where(singles - left <= right - singles, left, right),
        )

    def flags(self, values: Floats) -> Flags:
        flags = (values < self.lower) | (values > self.upper)
        if self.singles is not None:
            flags |= self.singles.take(self.singles.searchsorted(values), mode="clip") == values
        return flags & (values != 0) if self.recipe.ignore_zeros else flags

    def capped(self, outliers: Floats) -> Floats:
        if self.singles is None or self.nearest_kept is None:
            return np.clip(outliers, self.lower, self.upper)
        return self.nearest_kept.take(self.singles.searchsorted(outliers), mode="clip")


@dataclass(frozen=True)
class Held(Rule, offered=False):
    """A boundary fitted to all the data, as a rule for parts of it."""

    name = "held"
    title = "Fences from all the data"
    fitted = False

    boundary: Boundary

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        return {}

    def fences(self, values: Distribution) -> Fences:
        return self.boundary.lower, self.boundary.upper


def _tidied(fence: float, count_beyond: Callable[[float], int]) -> float:
    """A fence back from the log scale without its rounding error: a cap of 486, not 486.00000000005."""
    rounded = float(f"{fence:.12g}")
    return rounded if count_beyond(rounded) == count_beyond(fence) else fence


@dataclass(frozen=True, eq=False)
class Fit:
    """One group under a boundary. It keeps no array of its own, so that results stay small."""

    group: Group
    boundary: Boundary

    def apply(self, values: Floats) -> tuple[Flags, Floats]:
        """Flag and treat any of the group's judged values; a removed one becomes NaN."""
        flags = self.boundary.flags(values)
        treated = values.copy()
        treated[flags] = self._stand_ins(values[flags])
        return flags, treated

    def rows(self) -> tuple[Flags, Floats, Floats | None]:
        """Each row's flag, treated value and treated denominator; NaN where it is removed.

        A ratio's two parts change by one factor, which changes a user's weight and keeps their own ratio.
        """
        group = self.group
        flags, treated = self.apply(group.judged)
        if group.denominators is None:
            return flags, treated, None
        factors = np.where(np.isnan(treated), np.nan, 1.0)
        np.divide(treated, group.judged, out=factors, where=flags & (group.judged > 0))
        return flags, group.values * factors, group.denominators * factors

    @property
    def level(self) -> float:
        """The treated mean, or ratio of sums."""
        if self.group.denominators is None:
            return self.treated().mean()
        _, numerators, denominators = self.rows()
        assert denominators is not None
        return self.group.ratio(numerators, denominators)

    @property
    def totals(self) -> tuple[float, float]:
        """The sum of the values, or of a ratio's numerators, before and after treatment."""
        if self.group.denominators is not None:
            return self.group.total(self.group.values), self.group.total(self.rows()[1])
        before, after = self.group.sample, self.treated()
        return before.mean() * before.size, after.mean() * after.size

    def _stand_ins(self, outliers: Floats) -> Floats:
        caps = self.boundary.capped(outliers)
        stand_ins = self.boundary.recipe.stand_ins(
            (caps, caps), self.group.sample.median, lambda: self.kept().mean()
        )
        return np.broadcast_to(np.nan if stand_ins is None else stand_ins[0], outliers.shape)

    def _sorted_flags(self) -> Flags:
        return self.boundary.flags(self.group.sample.values)

    def kept(self) -> Sample:
        flags = self._sorted_flags()
        if flags.all():
            raise InputError(f"This recipe flags every value in {self.group.label}. Widen the fences.")
        return self.group.sample.select(~flags)

    def outliers(self) -> Sample:
        return self.group.sample.select(self._sorted_flags())

    @cached_property
    def flagged(self) -> int:
        return 0 if self.boundary.recipe.keeps_all else self.outliers().size

    def treated(self) -> Sample:
        sample = self.group.sample
        if not self.flagged:
            return sample
        if self.boundary.recipe.treatment == "remove":
            return self.kept()
        values = self.apply(sample.values)[1]
        if sample.counts is not None:
            return Sample.of(values, sample.counts, nearly_sorted=True)
        values.sort(kind="stable")  # nearly sorted already, which the stable sort exploits
        return Sample(values)


def fit_groups(experiment: Experiment, recipe: Recipe) -> tuple[Fit, ...]:
    shared = Boundary.fit(experiment.pooled, recipe) if recipe.is_pooled else None
    return tuple(Fit(group, shared or Boundary.fit(group.sample, recipe)) for group in experiment.groups)
