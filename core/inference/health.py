"""Checks on the data and the result that a reader should know of before deciding."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..experiment import Experiment, Group
from ..formats import counted
from ..notices import Gravity, Notice
from ..outliers.rules import ESD
from .cuped import CAPPED
from .effect import Outcome
from .estimate import Estimate
from .settings import Settings

SPLIT_ALPHA = 0.001
IMBALANCE_Z = 2.576  # p < 0.01
VALUES_PER_SQUARED_SKEWNESS = 355  # Kohavi, Deng, Longbotham and Xu (2014), for a skewness beyond 1


def check_comparable(experiment: Experiment, settings: Settings) -> None:
    if len(experiment.groups) < 2:
        raise InputError("A comparison needs a control and a test group, and there is only one group.")
    for group in experiment.groups:
        if group.sample.size < 2:
            raise InputError(
                f"{group.label} has only one value. A comparison needs at least two in each group."
            )
        if group.cluster_count < 2:
            raise InputError(
                f"{group.label} has only one user. A comparison needs at least two in each group."
            )
        if group.denominators is not None and not group.denominators.any():
            raise InputError(f"The denominators of {group.label} are all zero, so it has no ratio.")
    if settings.quantile is not None and experiment.is_ratio:
        raise InputError("A ratio of two sums has no median or other quantile. Choose one or the other.")
    if settings.quantile is not None and experiment.is_rate:
        raise InputError(
            "Every value is 0 or 1, so a median or other quantile is itself 0 or 1 and hides the rate. "
            "Compare the mean, which is the rate."
        )
    if settings.split is not None and len(settings.split) != len(experiment.groups):
        raise InputError(
            f"The planned split has {counted(len(settings.split), 'share')} for "
            f"{len(experiment.groups)} groups."
        )


def missing_notices(groups: tuple[Group, ...]) -> Iterator[Notice]:
    if counts := tuple((group.label, group.missing) for group in groups if group.missing):
        yield Notice.of("missing_values", Gravity.DETAIL, counts=counts)


def no_variation(experiment: Experiment) -> Iterator[Notice]:
    constant = [group for group in experiment.groups if _is_constant(group)]
    if len(constant) == len(experiment.groups) and len({group.level for group in constant}) == 1:
        yield Notice.of("no_variation", Gravity.CAUTION, value=constant[0].level)
    elif constant:
        yield Notice.of("constant_groups", Gravity.CAUTION, groups=tuple(group.label for group in constant))


def _is_constant(group: Group) -> bool:
    if group.denominators is None:
        return group.sample.minimum == group.sample.maximum
    return np.allclose(group.values, group.level * group.denominators, rtol=1e-13, atol=0)


def data_notices(experiment: Experiment, settings: Settings) -> Iterator[Notice]:
    yield from missing_notices(experiment.groups)
    yield from no_variation(experiment)
    if experiment.covariate and settings.quantile is not None:
        yield Notice.of("covariate_unused", Gravity.DETAIL)


def split_notices(experiment: Experiment, settings: Settings) -> Iterator[Notice]:
    """For bare lists, which have no assignment to check: Pearson's chi-squared test on their lengths."""
    from scipy.special import chdtrc

    if experiment.rows_are != "users":
        return
    users = np.array(
        [g.unit_count + (g.missing + g.unreadable if g.units is None else 0) for g in experiment.groups]
    )
    planned = np.array(settings.split or [1.0] * len(users))
    expected = users.sum() * planned / planned.sum()
    if chdtrc(len(users) - 1, ((users - expected) ** 2 / expected).sum()) < SPLIT_ALPHA:
        found, wanted = (tuple((each / each.sum()).tolist()) for each in (users, planned))
        yield Notice.of("uneven_sizes", Gravity.CAUTION, found=found, planned=wanted)


def method_notices(raw: Estimate, treated: Estimate, settings: Settings) -> Iterator[Notice]:
    if settings.quantile is None:
        yield from _skew_notices(raw, treated)
    if not treated.recipe.rule.refittable:
        yield Notice.of("fences_held", Gravity.DETAIL, stretch=max(treated.stretches))
    if isinstance(treated.recipe.rule, ESD):
        yield Notice.of("esd_rerun", Gravity.DETAIL)


def _skew_notices(raw: Estimate, treated: Estimate) -> Iterator[Notice]:
    for estimate, all_values in ((treated, False), (raw, True)):
        for fit, shape in zip(estimate.fits, estimate.shapes, strict=True):
            needed = VALUES_PER_SQUARED_SKEWNESS * shape.skewness**2
            if abs(shape.skewness) > 1 and shape.size < needed:
                yield Notice.of(
                    "small_for_skew",
                    Gravity.DETAIL,
                    group=fit.group.label,
                    size=shape.size,
                    needed=needed,
                    all_values=all_values,
                )
                return


def effect_notices(group: str, outcome: Outcome, settings: Settings) -> Iterator[Notice]:
    raw, treated = outcome.raw, outcome.treated
    for effect, all_values in ((treated, False), (raw, True)) if raw != treated else ((raw, False),):
        passes = effect.p_adjusted <= settings.alpha
        if effect.excludes_zero and not passes:
            yield Notice.of(
                "lost_to_correction", Gravity.DETAIL, group=group, all_values=all_values, p=effect.p_adjusted
            )
        elif passes and not effect.excludes_zero:
            yield Notice.of("shuffling_alone", Gravity.DETAIL, group=group, all_values=all_values)
    if treated.lift is None or raw.lift is None:
        yield Notice.of("lift_undefined", Gravity.DETAIL)
    elif treated.lift_low is None or raw.lift_low is None:
        yield Notice.of("lift_unbounded", Gravity.DETAIL)
    if settings.quantile is not None and treated.error == 0:
        yield Notice.of("quantile_on_tie", Gravity.CAUTION)


def covariate_notices(
    experiment: Experiment, covariates: Sequence[Floats] | None, draws: Floats
) -> Iterator[Notice]:
    if covariates is None:
        return
    for arm, group in enumerate(experiment.groups[1:], 1):
        observed = group.average(covariates[arm][CAPPED]) - experiment.groups[0].average(
            covariates[0][CAPPED]
        )
        if abs(observed) > IMBALANCE_Z * (draws[arm, CAPPED] - draws[0, CAPPED]).std() > 0:
            yield Notice.of("covariate_differs", Gravity.CAUTION, group=group.label)
