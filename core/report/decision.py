"""From the metrics' verdicts to a decision. The Guide states the same rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..assignment import Assignment
from .results import MetricResult

Action = Literal["ship", "do_not_ship", "keep_running", "undecided", "fix_the_test"]
Reason = Literal[
    "broken_assignment",
    "buyers_only",
    "guardrail_harmed",
    "worse",
    "direction_unknown",
    "depends_on_outliers",
    "no_clear_difference",
    "guardrail_in_doubt",
    "better",
]
Harm = Literal["harmed", "in_doubt", "not_harmed"]


@dataclass(frozen=True)
class Decision:
    action: Action
    reason: Reason
    guardrails: tuple[int, ...] = ()  # those that the reason is about, as places among the metrics


def harm(guardrail: MetricResult, variant: int) -> Harm:
    """Harm counts with outliers kept or treated, since the outliers may be the harm.

    It is in doubt when it shows only before allowing for the number of guardrails, or cannot be judged.
    """
    if guardrail.problem:
        return "in_doubt"
    effects = guardrail.outcomes[variant].raw, guardrail.outcomes[variant].treated
    if not guardrail.better:
        return "in_doubt" if any(effect.excludes_zero for effect in effects) else "not_harmed"
    worse = [each for each in effects if each.excludes_zero and each.ci_low * guardrail.good_sign < 0]
    return "harmed" if any(each.significant for each in worse) else "in_doubt" if worse else "not_harmed"


def decide(metrics: Sequence[MetricResult], assignment: Assignment, variant: int, goes_on: bool) -> Decision:
    """`goes_on` says that the test is running and has not reached its planned size."""
    if assignment.is_broken:
        return Decision("fix_the_test", "broken_assignment")
    if assignment.lacks_visitors:
        return Decision("undecided", "buyers_only")

    def guardrails(wanted: Harm) -> tuple[int, ...]:
        return tuple(
            place
            for place, metric in enumerate(metrics)
            if metric.role == "guardrail" and harm(metric, variant) == wanted
        )

    if harmed := guardrails("harmed"):
        return Decision("do_not_ship", "guardrail_harmed", harmed)
    primary, outcome = metrics[0], metrics[0].outcomes[variant]
    wait: Action = "keep_running" if goes_on else "undecided"
    if outcome.verdict == "inconclusive":
        return Decision(wait, "no_clear_difference")
    if outcome.verdict == "depends_on_outliers":
        return Decision(wait, "depends_on_outliers")
    if not primary.better:
        return Decision("undecided", "direction_unknown")
    if outcome.verdict != primary.better:
        return Decision("do_not_ship", "worse")
    if doubtful := guardrails("in_doubt"):
        return Decision(wait, "guardrail_in_doubt", doubtful)
    return Decision("ship", "better")


def ranking(primary: MetricResult, decisions: Sequence[Decision]) -> list[int]:
    """The variants, best first: those to ship, then the open ones, each by its treated effect."""
    places = {"ship": 0, "do_not_ship": 2}
    return sorted(
        primary.variants,
        key=lambda variant: (
            places.get(decisions[variant].action, 1),
            -primary.good_sign * primary.outcomes[variant].treated.difference,
        ),
    )
