"""What shipping would bring in a year."""

from dataclasses import dataclass

from ..assignment import Assignment
from .results import MetricResult

DAYS_A_YEAR = 365


@dataclass(frozen=True)
class Traffic:
    daily_users: float
    is_typed: bool  # else it is the pace at which users joined the test


@dataclass(frozen=True)
class Gain:
    yearly: float
    low: float
    high: float


def adds_up(metric: MetricResult, assignment: Assignment) -> bool:
    """Whether the metric is an amount for each user, so that more users bring more of it."""
    is_amount = metric.is_rate or metric.currency is not None or metric.better == "higher"
    may_be_per_user = metric.each in ("user", None) and not assignment.lacks_visitors
    return is_amount and may_be_per_user and metric.kind in ("mean", "rate") and not assignment.is_broken


def traffic_of(assignment: Assignment, typed: float | None) -> Traffic | None:
    if typed is not None:
        return Traffic(typed, is_typed=True)
    if assignment.users and assignment.first_day and assignment.last_day:
        days = (assignment.last_day - assignment.first_day).days + 1
        return Traffic(sum(assignment.users) / days, is_typed=False) if days > 1 else None
    return None


def yearly_gain(metric: MetricResult, assignment: Assignment, traffic: Traffic, variant: int) -> Gain:
    """From the raw effect, since a capped average is not the total. Users without a value bring nothing."""
    assigned = sum(assignment.users or [group.size + group.missing for group in metric.groups])
    with_value = sum(group.size for group in metric.groups) / assigned
    users, raw = traffic.daily_users * DAYS_A_YEAR * min(with_value, 1), metric.outcomes[variant].raw
    return Gain(raw.difference * users, raw.ci_low * users, raw.ci_high * users)
