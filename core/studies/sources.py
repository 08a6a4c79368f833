"""Where the raw difference comes from: the bulk of the values, or a few extreme ones."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..analysis import Analysis
from ..arrays import Flags, Floats
from ..experiment import Group
from ..formats import number
from ..inference.cuped import Adjustment, prepare_covariates
from ..inference.welch import welch_p_value
from ..outliers.recipe import Recipe
from ..outliers.suggest import protective_cap
from ..outliers.treatment import Fit, fit_groups
from .trimming import trimmed


@dataclass(frozen=True)
class Parts:
    """`bulk` and `extremes` add up to `raw`, the analysis's own difference with all values."""

    raw: float
    bulk: float  # the same difference between the groups' unflagged values
    extremes: float  # how much further the flagged values pull the test than the control
    flagged: int
    raw_lift: float | None
    recipe: Recipe  # that flagged them: the analysis's own, or a suitable cap where that keeps everything

    @property
    def is_mostly_extremes(self) -> bool:
        return self.extremes * self.raw > self.bulk * self.raw


def split_difference(analysis: Analysis, arm: int) -> Parts:
    experiment, quantile = analysis.experiment, analysis.settings.quantile
    recipe, fits = analysis.recipe, analysis.treated.fits
    if recipe.keeps_all:
        recipe = protective_cap(experiment)
        fits = fit_groups(experiment, recipe)
    removal = replace(recipe, treatment="remove")
    unflagged = [Fit(fit.group, replace(fit.boundary, recipe=removal)) for fit in fits]
    control, test = (
        fit.level if quantile is None else fit.treated().statistic(quantile)
        for fit in (unflagged[0], unflagged[arm])
    )
    bulk = test - control
    if analysis.raw.cuped and (covariates := prepare_covariates(experiment)):
        taken_off = Adjustment.fit(unflagged, covariates).observed
        bulk -= taken_off[arm] - taken_off[0]
    raw, flagged = analysis.comparisons[arm - 1].raw, fits[0].flagged + fits[arm].flagged
    bulk = bulk if flagged else raw.difference
    return Parts(raw.difference, bulk, raw.difference - bulk, flagged, raw.lift, recipe)


@dataclass(frozen=True)
class Trim:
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
    flips_sign: Trim | None
    changes_significance: Trim | None
    was_significant: bool
    tried: int  # at most this many from one end of each group


def fragility(analysis: Analysis, arm: int) -> Fragility:
    """Tries every number of values from either end of each group. Significance is Welch's, for speed."""
    groups = analysis.experiment.groups[0], analysis.experiment.groups[arm]
    controls, tests = trimmed(analysis, arm)
    # A user's rows count for less than independent ones; take that factor from the bootstrap.
    plain = sum(ends["largest"][1, 0] / ends["largest"][2, 0] for ends in (controls, tests))
    by_user = groups[0].units is not None and plain > 0
    factor = max(1.0, analysis.comparisons[arm - 1].raw.error ** 2 / plain) if by_user else 1.0

    grids = []
    for (control_end, control), (test_end, test) in product(controls.items(), tests.items()):
        (mean, variance, size), across = control[:, :, None], test[:, None, :]
        p = welch_p_value((mean, variance * factor, size), (across[0], across[1] * factor, across[2]))
        grids.append(((control_end, test_end), across[0] - mean, p <= analysis.settings.alpha))
    raw, significant = grids[0][1][0, 0], bool(grids[0][2][0, 0])

    def fewest(changed: Callable[[Floats, Flags], Flags]) -> Trim | None:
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


def _cheapest(
    groups: tuple[Group, Group], ends: tuple[str, str], differences: Floats, changed: Flags
) -> Trim | None:
    places = np.argwhere(changed & ~np.isnan(differences))
    if not len(places):
        return None
    counts = places[places.sum(axis=1).argmin()]
    taken = tuple(
        (group.label, end, int(count))
        for group, end, count in zip(groups, ends, counts, strict=True)
        if count
    )
    return Trim(taken[::-1], float(differences[tuple(counts)]))
