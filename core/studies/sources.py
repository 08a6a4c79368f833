"""Where a raw difference in means comes from: the bulk of the values, or a few extreme ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..analysis import Analysis
from ..arrays import Flags, Floats
from ..experiment import Group
from ..formats import number
from ..inference.welch import welch_p_value
from ..outliers.suggest import protective_cap
from ..outliers.treatment import Fit, fit_groups
from ..sample import Sample

MOST_REMOVED = 200  # from a group; and no more than a twentieth of it, or they are not "a few"


@dataclass(frozen=True)
class Parts:
    """`bulk` and `extremes` add up to `raw`."""

    raw: float
    bulk: float  # the difference between the groups' unflagged values
    extremes: float  # how much further the flagged values pull the test's mean than the control's
    flagged: int
    raw_lift: float | None

    @property
    def is_mostly_extremes(self) -> bool:
        return self.extremes * self.raw > self.bulk * self.raw


def split_difference(analysis: Analysis, variant: int) -> Parts:
    experiment = analysis.experiment
    fits = (
        fit_groups(experiment, protective_cap(experiment))
        if analysis.recipe.keeps_all
        else analysis.treated.fits
    )
    control, test = fits[0], fits[variant]
    bulk, extremes = np.subtract(_bulk_and_pull(test), _bulk_and_pull(control))
    base = control.group.sample.mean()
    raw = test.group.sample.mean() - base
    return Parts(
        raw, float(bulk), float(extremes), control.flagged + test.flagged, raw / abs(base) if base else None
    )


def _bulk_and_pull(fit: Fit) -> tuple[float, float]:
    bulk, outliers = fit.kept().mean(), fit.outliers()
    return bulk, outliers.total(outliers.values - bulk) / fit.group.size


@dataclass(frozen=True)
class Removal:
    """The fewest extreme values that change something, as (group, "largest" or "smallest", how many)."""

    taken: tuple[tuple[str, str, int], ...]
    difference: float  # without them

    @property
    def count(self) -> int:
        return sum(count for _, _, count in self.taken)

    def describe(self) -> str:
        return " and ".join(
            f"the {end} value in {name}" if count == 1 else f"the {number(count)} {end} values in {name}"
            for name, end, count in self.taken
        )


@dataclass(frozen=True)
class Fragility:
    flips_sign: Removal | None
    changes_significance: Removal | None
    was_significant: bool
    tried: int  # at most this many from one end of each group


def fragility(analysis: Analysis, variant: int) -> Fragility:
    """Tries every number of values from either end of each group. Significance is Welch's, for speed."""
    groups = analysis.experiment.groups[0], analysis.experiment.groups[variant]
    # A user's rows count for less than independent ones; take that factor from the bootstrap.
    plain = sum(group.sample.std() ** 2 / group.size for group in groups)
    by_user = analysis.experiment.unit is not None and analysis.settings.quantile is None and plain > 0
    factor = (
        max(1.0, analysis.comparisons[variant - 1].raw_draws.difference.var() / plain) if by_user else 1.0
    )

    grids = []
    for (control_end, control), (test_end, test) in product(
        *(list(_trimmed(group.sample)) for group in groups)
    ):
        (mean, variance, size), across = control[:, :, None], test[:, None, :]
        p = welch_p_value((mean, variance * factor, size), (across[0], across[1] * factor, across[2]))
        grids.append(((control_end, test_end), across[0] - mean, p <= analysis.settings.alpha))
    raw, significant = grids[0][1][0, 0], bool(grids[0][2][0, 0])

    def fewest(changed: Callable[[Floats, Flags], Flags]) -> Removal | None:
        found = [
            _cheapest(groups, ends, differences, changed(differences, clear))
            for ends, differences, clear in grids
        ]
        return min((removal for removal in found if removal), key=lambda removal: removal.count, default=None)

    return Fragility(
        fewest(lambda differences, _: differences * np.sign(raw) < 0),
        fewest(lambda _, clear: clear != significant),
        significant,
        min(grids[0][1].shape) - 1,
    )


def _trimmed(sample: Sample) -> Iterator[tuple[str, Floats]]:
    """For each end: rows of the mean, the variance and the size without 0, 1, 2... of its values."""
    depth = min(MOST_REMOVED, max(sample.size // 20, 3), (sample.size - 2) // 2)
    centre, variance = sample.moments(trim=depth)
    low, high = (
        sample.value_at(ranks) - centre for ranks in (np.arange(depth), sample.size - 1 - np.arange(depth))
    )
    size = sample.size - np.arange(depth + 1.0)
    for end, tail, other in (("largest", high, low), ("smallest", low, high)):
        # Summed from the inside out, so that a huge value leaves no rounding error behind.
        first, second = (
            np.append(np.cumsum(tail[::-1] ** power)[::-1], 0) + (other**power).sum() for power in (1, 2)
        )
        squares = second + variance * (sample.size - 2 * depth)
        yield (
            end,
            np.array([centre + first / size, np.maximum(squares / size - (first / size) ** 2, 0), size]),
        )


def _cheapest(
    groups: tuple[Group, Group], ends: tuple[str, str], differences: Floats, changed: Flags
) -> Removal | None:
    places = np.argwhere(changed)
    if not len(places):
        return None
    counts = places[places.sum(axis=1).argmin()]
    taken = tuple(
        (group.label, end, int(count))
        for group, end, count in zip(groups, ends, counts, strict=True)
        if count
    )
    return Removal(taken[::-1], float(differences[tuple(counts)]))
