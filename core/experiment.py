"""An experiment: one metric, measured in a control group and its variants."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import Flags, Floats, Ints
from .errors import InputError
from .formats import group_label
from .sample import Sample
from .threads import WORTH_A_THREAD, in_parallel

# Squares of larger values, summed over billions of rows and cubed for skewness, would overflow.
LARGEST_VALUE = 1e80

RowKind = Literal["users", "orders", "days"]


@dataclass(frozen=True, eq=False)
class Group:
    """One group's usable values in input order. The optional arrays line up with `values`."""

    name: str
    values: Floats
    counts: Ints | None = None  # how many times each value occurs (at least once), in a frequency table
    units: Ints | None = None  # a code from 0 up for each value's user, when users have several rows
    covariate: Floats | None = None  # a pre-experiment measure; NaN where unknown
    rows: Ints | None = None  # each value's position in the table that it came from
    missing: int = 0
    unreadable: int = 0
    denominators: Floats | None = None  # for a ratio, whose numerators are the values
    scale: float | None = None  # numerator units for one of the denominator; the experiment sets it
    users: int | None = None  # their true number, when `units` are buckets of several users

    @classmethod
    def of(cls, name: str, values: ArrayLike) -> Group:
        """Check anything array-like. Missing values leave and are counted."""
        numbers = as_numbers(values, name)
        absent = np.isnan(numbers)
        if not absent.any():
            return cls(name, numbers)
        return cls(name, numbers[~absent], rows=np.flatnonzero(~absent), missing=int(absent.sum()))

    @property
    def label(self) -> str:
        return group_label(self.name)

    @cached_property
    def judged(self) -> Floats:
        """What the rules look at: the values, or for a ratio each one's weight.

        A weight is the larger of the numerator and the denominator, both in the numerator's units, since
        either can sway the ratio.
        """
        if self.denominators is None:
            return self.values
        return np.maximum(np.abs(self.values), (self.scale or 1) * self.denominators)

    @property
    def level(self) -> float:
        """The mean, or the ratio of sums; NaN where the denominators are all zero."""
        if self.denominators is None:
            return self.sample.mean()
        return self.ratio(self.values, self.denominators)

    def total(self, terms: Floats | Flags) -> float:
        """The sum of a term for each entry, as often as the entry occurs. NaN stands for a removed one."""
        weighted = terms if self.counts is None else terms * self.counts
        total = float(weighted.sum())
        return float(np.nansum(weighted)) if math.isnan(total) else total

    def average(self, terms: Floats | Flags) -> float:
        return self.total(terms) / self.size

    def ratio(self, numerators: Floats, denominators: Floats) -> float:
        below = self.total(denominators)
        return self.total(numerators) / below if below else math.nan

    @cached_property
    def sample(self) -> Sample:
        if not len(self.values):
            raise InputError(f"{self.name} has no values: it is empty, or every entry is missing.")
        sample = Sample.of(self.judged, self.counts)
        largest = max(-sample.minimum, sample.maximum)
        if np.isinf(largest):
            raise InputError(f"{self.name} holds an infinite value. Remove it or leave it blank.")
        if largest > LARGEST_VALUE:
            raise InputError(f"{self.name} holds {largest:.3g}; values beyond {LARGEST_VALUE:g} are refused.")
        return sample

    @cached_property
    def size(self) -> int:
        return len(self.values) if self.counts is None else int(self.counts.sum())

    @cached_property
    def unit_count(self) -> int:
        """How many independent users stand behind the values."""
        return self.users or self.cluster_count

    @cached_property
    def cluster_count(self) -> int:
        """How many users, or buckets of users, can be told apart."""
        return self.size if self.units is None else int(np.count_nonzero(np.bincount(self.units)))

    def subset(self, chosen: Flags | Ints | slice, name: str | None = None) -> Group:
        """The group made of the chosen values alone."""
        arrays = {
            field: array[chosen]
            for field in ("values", "counts", "units", "covariate", "rows", "denominators")
            if (array := getattr(self, field)) is not None
        }
        part = replace(self, name=name or self.name, missing=0, unreadable=0, users=None, **arrays)
        if self.users is None:
            return part
        return replace(part, users=max(round(self.users * part.size / self.size), part.cluster_count))


@dataclass(frozen=True, eq=False)
class Experiment:
    """The groups, control first. Names go into links, so they hold no cell, id or file name."""

    metric: str
    groups: tuple[Group, ...]
    rows_are: RowKind = "users"  # only a row per user, buyer or not, can reveal a broken split
    unit: str | None = None  # the name of the user column, when whole users are resampled
    covariate: str | None = None  # the name of the pre-experiment column
    denominator: str | None = None  # the name of a ratio's second column
    each: str | None = None  # what one value stands for, where that is known: "user", "order", "day"
    currency: str | None = None  # the sign that the amounts were written with

    def __post_init__(self) -> None:
        if self.is_ratio and any(group.scale is None for group in self.groups):
            scale = _scale_of(self.groups)
            object.__setattr__(self, "groups", tuple(replace(group, scale=scale) for group in self.groups))

    @property
    def is_ratio(self) -> bool:
        return any(group.denominators is not None for group in self.groups)

    @classmethod
    def of(cls, control: ArrayLike, test: ArrayLike, metric: str = "value") -> Experiment:
        return cls(metric, (Group.of("Control", control), Group.of("Test", test)))

    @cached_property
    def pooled(self) -> Sample:
        is_large = sum(len(group.values) for group in self.groups) > WORTH_A_THREAD
        return Sample.merge([*(in_parallel if is_large else map)(attrgetter("sample"), self.groups)])

    @property
    def is_per_user(self) -> bool:
        """Whether each user's rows were summed to one value."""
        return self.unit is not None and self.groups[0].units is None

    def by_group(self, column: NDArray[Any]) -> list[NDArray[Any]]:
        """A column with an entry for each row of the table, lined up with each group's values."""
        if any(group.rows is None for group in self.groups):
            raise InputError("Segments and dates need an experiment that was read from a table.")
        return [column[group.rows] for group in self.groups]

    @cached_property
    def is_mostly_zero(self) -> bool:
        """Whether zeros reach a quartile, where they would set the fences."""
        return bool(self.pooled.count_equal(0) > 0.25 * self.pooled.size)

    @cached_property
    def is_rate(self) -> bool:
        """Whether the values are zeros and ones, so that means read best as percentages."""
        return not self.is_ratio and self.pooled.distinct(limit=2).tolist() == [0, 1]


def joined_counts(groups: tuple[Group, ...]) -> Ints | None:
    """The counts of all groups' entries, one group after another; None when each occurs once."""
    if all(group.counts is None for group in groups):
        return None
    return np.concatenate([np.ones(g.size, np.int64) if g.counts is None else g.counts for g in groups])


def _scale_of(groups: tuple[Group, ...]) -> float:
    denominators = []
    for group in groups:
        if group.denominators is None or not np.all(
            np.isfinite(group.denominators) & (group.denominators >= 0)
        ):
            raise InputError(
                f"A ratio's denominators must be numbers of 0 or more, and {group.label} has others."
            )
        denominators.append(group.denominators)

    counts = joined_counts(groups)
    columns = [group.values for group in groups], denominators
    return ratio_scale(*(Sample.of(np.abs(np.concatenate(own)), counts) for own in columns))


def ratio_scale(numerators: Sample, denominators: Sample) -> float:
    """A large numerator over a large denominator, so that both weigh alike. Both samples are of sizes."""

    def large(sizes: Sample) -> float:
        return float(sizes.value_at((sizes.size - 1) * 0.95)) if sizes.size else 1.0

    return large(numerators.positive()) / large(denominators.positive())


def as_numbers(values: ArrayLike, name: str) -> Floats:
    """Anything array-like as a flat array of floats, with NaN for missing values."""
    try:
        if hasattr(values, "to_numpy") and hasattr(values, "isna"):  # pandas has a missing value of its own
            values = values.to_numpy(
                dtype=object if values.isna().to_numpy().any() else None, na_value=np.nan
            )
        if np.ma.isMaskedArray(values):
            values = np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"they are of type {array.dtype}")
        numbers = array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} holds values that are not numbers: {error}.") from None
    if numbers.ndim == 0 or numbers.size not in (0, len(numbers)):
        raise InputError(f"{name} must be one list of numbers, not an array of shape {numbers.shape}.")
    return numbers.ravel()
