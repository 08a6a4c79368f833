"""A second look at a treated winner: did the values that the recipe set aside move the other way?

A cap or a removal gains power by ignoring the tail. With more small buyers and fewer big ones, the treated
effect is real and the total still falls. So it is set against the effect under a far wider cap.
"""

import numpy as np

from ..arrays import Floats
from ..experiment import Experiment
from ..outliers.recipe import Recipe
from ..outliers.rules import Bounds
from ..outliers.treatment import Fit
from ..sample import Sample
from .effect import End
from .estimate import Estimate

TYPOS = 5  # this many values at each end have no say
LEVEL = 0.15  # one-sided; lenient, since a wrong winner costs more than a doubt
WATCHED_LEVEL = 0.3  # each look at a running test is another try at passing
MOST_LEFT = 0.75  # of the treated effect; a tail that leaves more of it does not undo it
MOST_GROWTH = 3  # a tail that outweighs the rest by more, as bots can, is not expected to keep pace

ENDS: tuple[End, ...] = ("largest", "smallest")


def wide_cap(experiment: Experiment) -> Recipe | None:
    """All values, but for a few possible typos at each end."""
    pooled = experiment.pooled
    lower, upper = (float(pooled.value_at(rank)) for rank in (TYPOS, pooled.size - 1 - TYPOS))
    if experiment.is_ratio:
        return Recipe(Bounds(upper=upper), "cap")  # a light user sways nothing
    return Recipe(Bounds(lower, upper), "cap") if lower < upper else None


def opposing_end(
    experiment: Experiment, estimate: Estimate, arm: int, treated: Floats, wide: Floats, is_watched: bool
) -> End | None:
    """The end whose values moved against the treated effect, if any did by more than chance explains.

    `treated` and `wide` hold each group's statistic (row) in the same resamples.
    """
    pair = estimate.fits[0], estimate.fits[arm]
    ends = [end for end in ENDS if sum(_beyond(fit, end).size for fit in pair) > TYPOS]
    treated, wide = treated[: arm + 1 : arm], wide[: arm + 1 : arm]  # views, as there may be a million draws
    if not (is_defined := ~(np.isnan(treated) | np.isnan(wide)).any(axis=0)).all():
        treated, wide = treated[:, is_defined], wide[:, is_defined]
    effect = estimate.difference(arm)
    if not (ends and effect and treated.size):
        return None

    # A lift that reaches the tail too grows with the level, once the tail is let in.
    growth, level = 1.0, treated.mean()
    if level > 0 and experiment.pooled.quantile(0.1) >= 0:
        growth = float(np.clip(wide.mean() / level, 1, MOST_GROWTH))
    sign = np.sign(effect)
    bulk, whole = sign * (treated[1] - treated[0]), sign * (wide[1] - wide[0])
    from_tail = (whole - bulk).mean()
    is_undone = from_tail < 0 and abs(effect) + from_tail < MOST_LEFT * growth * abs(effect)
    if not is_undone or np.mean(whole >= growth * bulk) > (WATCHED_LEVEL if is_watched else LEVEL):
        return None
    return min(
        ends, key=lambda end: sign * (_pull(pair[1], end, experiment) - _pull(pair[0], end, experiment))
    )


def _beyond(fit: Fit, end: End) -> Sample:
    """The flagged values past one fence."""
    sample, boundary = fit.group.sample, fit.boundary
    if end == "largest":
        past = sample.select(slice(int(sample.values.searchsorted(boundary.upper, side="right")), None))
    else:
        past = sample.select(slice(int(sample.values.searchsorted(boundary.lower))))
    return past.select(boundary.flags(past.values))


def _pull(fit: Fit, end: End, experiment: Experiment) -> float:
    """How far one end's flagged values move the group's mean when they are let in, typos aside."""
    pooled, outliers = experiment.pooled, _beyond(fit, end)
    let_in = np.clip(outliers.values, pooled.value_at(TYPOS), pooled.value_at(pooled.size - 1 - TYPOS))
    stand_ins = np.nan_to_num(fit.apply(outliers.values)[1], nan=float(fit.group.sample.median()))
    return outliers.total(let_in - stand_ins) / fit.group.size
