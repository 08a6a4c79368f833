"""Checks on the data and the result that a reader should know of before deciding."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..experiment import Experiment, Group
from ..formats import counted, listed, number, p_value, percent
from ..outliers.rules import ESD
from .cuped import CAPPED
from .effect import Effect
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
        if group.unit_count < 2:
            raise InputError(
                f"{group.label} has only one user. A comparison needs at least two in each group."
            )
    if settings.split is not None and len(settings.split) != len(experiment.groups):
        raise InputError(
            f"The planned split has {counted(len(settings.split), 'share')} for "
            f"{len(experiment.groups)} groups."
        )


def missing_notices(groups: tuple[Group, ...]) -> Iterator[str]:
    if gaps := [f"{group.missing:,} in {group.label}" for group in groups if group.missing]:
        yield f"Missing values were left out: {listed(gaps)}."


def no_variation(experiment: Experiment) -> Iterator[str]:
    if experiment.pooled.minimum == experiment.pooled.maximum:
        yield (
            f"No variation: every value is {number(experiment.pooled.minimum)}, "
            "so there is nothing to compare."
        )
    elif constant := [
        group.label for group in experiment.groups if group.sample.minimum == group.sample.maximum
    ]:
        yield (
            f"No variation in {listed(constant)}: every value is the same, so the interval may be too narrow."
        )


def data_notices(experiment: Experiment, settings: Settings) -> Iterator[str]:
    yield from _split_notices(experiment, settings)
    yield from experiment.notices
    yield from missing_notices(experiment.groups)
    yield from no_variation(experiment)
    if experiment.covariate and settings.quantile is not None:
        yield "The covariate was not used: it adjusts means, and a quantile is being compared."


def _split_notices(experiment: Experiment, settings: Settings) -> Iterator[str]:
    """Sample ratio mismatch, by Pearson's chi-squared test on users, those without a value included."""
    from scipy.special import chdtrc

    if experiment.rows_are != "users":
        return
    users = np.array(
        [g.unit_count + (g.missing + g.unreadable if g.units is None else 0) for g in experiment.groups]
    )
    planned = np.array(settings.split or [1.0] * len(users))
    expected = users.sum() * planned / planned.sum()
    if chdtrc(len(users) - 1, ((users - expected) ** 2 / expected).sum()) < SPLIT_ALPHA:
        found, wanted = (
            " / ".join(percent(share) for share in each / each.sum()) for each in (users, planned)
        )
        yield (
            f"Users are split {found}, too far from {wanted} for chance. Unless that split was planned, "
            "assignment or tracking may be broken, and the result with it."
        )


def method_notices(raw: Estimate, treated: Estimate, settings: Settings) -> Iterator[str]:
    if settings.quantile is None:
        yield from _skew_notices(raw, treated)
    if treated.is_held:
        yield (
            "The nearest-neighbour rule cannot be refitted in resamples, "
            "where duplicates hide outliers. Its fences "
            f"were held, and the interval and test widened {number(max(treated.stretches), 2)} times "
            "for the noise "
            "seen when refitting it on random subsamples."
        )
    if isinstance(treated.recipe.rule, ESD):
        yield "The ESD test was rerun inside every resample, so the interval and the p-value carry its noise."


def _skew_notices(raw: Estimate, treated: Estimate) -> Iterator[str]:
    for estimate, which in ((treated, "interval"), (raw, "raw interval")):
        for fit, shape in zip(estimate.fits, estimate.shapes, strict=True):
            needed = VALUES_PER_SQUARED_SKEWNESS * shape.skewness**2
            if abs(shape.skewness) > 1 and shape.size < needed:
                yield (
                    f"{fit.group.label} is small for data this skewed: "
                    f"it has {shape.size:,} values, and about "
                    f"{number(float(f'{needed:.2g}'))} would be safe. Read the {which} as approximate."
                )
                return


def effect_notices(name: str, raw: Effect, treated: Effect, settings: Settings) -> Iterator[str]:
    for effect, kind in ((treated, "treated "), (raw, "raw ")) if raw != treated else ((raw, ""),):
        passes = effect.p_adjusted <= settings.alpha
        if effect.excludes_zero and not passes:
            several = effect.p_value <= settings.alpha
            why = (
                "once the several comparisons are allowed for, chance" if several else "shuffling the groups"
            )
            yield (
                f"The {kind}interval for {name} excludes zero, but {why} gives such a gap too often "
                f"(p = {p_value(effect.p_adjusted)}), so it does not count as a clear difference."
            )
        elif passes and not effect.excludes_zero:
            yield (
                f"Shuffling the groups rarely gives a gap like the {kind}one for {name}, "
                "but its interval still "
                "includes zero, so it does not count as a clear difference."
            )
    if treated.lift is None or raw.lift is None:
        yield "The lift in percent is undefined, because the control's figure is zero."
    elif treated.lift_low is None or raw.lift_low is None:
        yield "The lift in percent has no interval, because the control's figure could be zero."
    if settings.quantile is not None and treated.ci_low == treated.ci_high:
        yield (
            "This quantile sits on a value that many rows share, so it cannot show a small change. "
            "The mean can."
        )


def covariate_notices(
    experiment: Experiment, covariates: Sequence[Floats] | None, draws: Floats, variant: int
) -> Iterator[str]:
    if covariates is None:
        return
    name, observed = (
        experiment.groups[variant].label,
        covariates[variant][CAPPED].mean() - covariates[0][CAPPED].mean(),
    )
    if abs(observed) > IMBALANCE_Z * (draws[variant, CAPPED] - draws[0, CAPPED]).std() > 0:
        yield (
            f"The covariate differs between {name} and the control by more than chance explains. "
            "If it was not "
            "measured before the test began, adjusting for it biases the result."
        )
