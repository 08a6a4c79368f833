"""A fixed test keeps its ordinary effects. A watched one gets those that hold at every look."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..experiment import Experiment, Group
from .boundary import Look
from .effect import Effect
from .estimate import Estimate
from .noise import Noise
from .settings import Settings

Ends = tuple[float, float]


def users_in(groups: Iterable[Group]) -> int:
    """Those without a value included."""
    return sum(
        group.unit_count + (group.missing + group.unreadable if group.units is None else 0)
        for group in groups
    )


def as_of_now(settings: Settings, whole: Experiment, assigned: Sequence[int] | None = None) -> Settings:
    """Settings that place any segment or metric at the whole test's share of the plan."""
    if not settings.is_watched or settings.users_so_far is not None:
        return settings
    return replace(settings, users_so_far=sum(assigned) if assigned else users_in(whole.groups))


def fixed(settings: Settings) -> Settings:
    """The same settings for a test that is looked at once."""
    return replace(settings, running=False, planned_users=None, users_so_far=None)


def valid(effect: Effect, estimate: Estimate, arm: int, settings: Settings) -> Effect:
    """An effect as `measure` gave it, made fit for the way that the test is stopped."""
    if not settings.is_watched:
        return effect
    users = settings.users_so_far or users_in(fit.group for fit in estimate.fits)
    noise = replace(Noise.of(estimate, arm, settings.quantile), error=effect.error)
    return at_look(effect, noise, Look(users, settings.planned_users), settings.alpha)


def at_look(effect: Effect, noise: Noise, look: Look, alpha: float) -> Effect:
    """Never surer than the fixed test, whose permutations are exact where the data is too thin for a z."""
    p_value = max(look.p_value(noise.score(effect.difference)), effect.p_value)
    low, high = difference_ends(effect.difference, noise, look.threshold(alpha), is_clear=p_value <= alpha)
    low, high = min(low, effect.ci_low), max(high, effect.ci_high)
    lift_low = lift_high = None
    ends = lift_ends(effect.control_mean, effect.difference, (low, high), noise.control_share)
    if ends and effect.lift_low is not None and effect.lift_high is not None:
        lift_low, lift_high = min(ends[0], effect.lift_low), max(ends[1], effect.lift_high)
    return replace(
        effect,
        ci_low=low,
        ci_high=high,
        lift_low=lift_low,
        lift_high=lift_high,
        p_value=p_value,
        p_adjusted=p_value,
    )


def difference_ends(difference: float, noise: Noise, z: float, *, is_clear: bool) -> Ends:
    """The interval reaches zero unless the test has ruled zero out."""
    low, high = difference - noise.reach(z, 1), difference + noise.reach(z, -1)
    return (low, high) if is_clear else (min(low, 0.0), max(high, 0.0))


def lift_ends(control: float, difference: float, ends: Ends, control_share: float) -> Ends | None:
    """Fieller's interval for the lift, which passes zero just when the difference's does.

    `control_share` is the control's part of the variance. None when the control's figure could be zero.
    """
    if not control:
        return None
    lift, sign, lifts = difference / abs(control), math.copysign(1, control), []
    for end, side in zip(ends, (-1, 1), strict=True):
        # Solves (lift - x)² = width² * (1 - share + share * (1 + sign * x)²) for x.
        width = (end - difference) / abs(control)
        square, middle = 1 - control_share * width * width, lift + sign * control_share * width * width
        if square <= 0:
            return None
        root = math.sqrt(max(middle * middle - square * (lift * lift - width * width), 0))
        lifts.append((middle + side * root) / square if end else 0.0)
    return lifts[0], lifts[1]
