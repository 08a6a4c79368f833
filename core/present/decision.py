"""The decision and its reason, what it is worth, and how the guardrails stand."""

from collections.abc import Iterator

from ..formats import listed, number, percent
from ..inference.effect import Effect
from ..report.decision import Action, harm, ranking
from ..report.model import Report
from ..report.results import MetricResult
from ..report.worth import yearly_gain
from . import running, wording
from .answer import Answer, Tone, answer
from .units import Units

ACTIONS: dict[Action, tuple[str, Tone]] = {
    "ship": ("Ship", "good"),
    "do_not_ship": ("Do not ship", "bad"),
    "keep_running": ("Keep running", "neutral"),
    "undecided": ("Undecided", "neutral"),
    "fix_the_test": ("Fix the test", "caution"),
}


def lead_variant(report: Report) -> int:
    """The variant that the report's first lines are about."""
    return ranking(report.primary, report.decisions)[0] if report.decisions else 0


def rulings(report: Report) -> list[Answer]:
    """What the report opens with. A version 1 link has no decision, so it opens with its verdicts."""
    if not report.decisions:
        return [answer(report.primary, variant) for variant in report.primary.variants]
    return [ruling(report, lead_variant(report))]


def ruling(report: Report, variant: int) -> Answer:
    decision, said = report.decisions[variant], answer(report.primary, variant)
    headline, details, shade = said.headline, said.details, ACTIONS[decision.action][1]
    if reason := _reason_beyond_the_verdict(report, variant):
        headline, details = reason, (said.headline, *details)
    if decision.reason == "direction_unknown":
        details = (
            f"Whether that is good depends on which way is better for {report.primary.name}.",
            *details,
        )
    if shade == "neutral" and decision.reason != "no_clear_difference":
        shade = "info" if decision.reason == "direction_unknown" else "caution"
    return Answer(shade, headline, (*details, *_circumstances(report, variant)), _action(report, variant))


def _action(report: Report, variant: int) -> str:
    action, labels = report.decisions[variant].action, report.primary.labels
    words = ACTIONS[action][0]
    if action not in ("ship", "do_not_ship"):
        return f"{words}."
    if not labels[2:]:
        words = "Ship it." if action == "ship" else f"{words}."
    elif all(each.action == "do_not_ship" for each in report.decisions):
        words = "Do not ship any variant."
    else:
        words = f"{words} {labels[variant + 1]}."
    if report.standing and report.standing.running:
        return f"Stop: it {'wins' if action == 'ship' else 'harms'}. {words}"
    return words


def _reason_beyond_the_verdict(report: Report, variant: int) -> str | None:
    decision, test = report.decisions[variant], report.primary.labels[variant + 1]
    named = [_guardrail_change(report.metrics[place], variant) for place in decision.guardrails]
    which = "a guardrail" if len(named) == 1 else f"{len(named)} guardrails"
    match decision.reason:
        case "guardrail_harmed":
            return f"{test} harms {which}: {listed(named)}."
        case "guardrail_in_doubt":
            return (
                f"{test} wins on {wording.full_name(report.primary)}, but may harm {which}: {listed(named)}."
            )
        case "buyers_only":
            return "The data holds only buyers, so it cannot tell which group earns more from its visitors."
    return None


def telling_effect(metric: MetricResult, variant: int) -> Effect:
    """The treated effect; but for a guardrail, the one with all values where that shows more harm."""
    outcome = metric.outcomes[variant]
    if metric.role != "guardrail":
        return outcome.treated

    def gravity(effect: Effect) -> tuple[bool, bool]:
        is_worse = effect.excludes_zero and (not metric.better or effect.ci_low * metric.good_sign < 0)
        return is_worse and effect.significant, is_worse

    return max(outcome.treated, outcome.raw, key=gravity)


def _guardrail_change(metric: MetricResult, variant: int) -> str:
    if metric.problem:
        return f"{metric.name} could not be measured"
    effect = telling_effect(metric, variant)
    change = f"{wording.measure(metric)} is {wording.moved(metric, effect)}"
    if metric.is_treated(variant):
        is_raw = effect is metric.outcomes[variant].raw
        change += f" with {wording.ALL_VALUES if is_raw else wording.values_used(metric, variant)}"
    return change if metric.better else f"{change}, and its better direction is not set"


def plausible_harm(metric: MetricResult, variant: int) -> str | None:
    """The worst end of a guardrail's intervals, such as "4.2% worse"; None when neither reaches harm."""
    outcome, lower_is_better = metric.outcomes[variant], metric.better == "lower"

    def worst(effect: Effect) -> float:
        return effect.ci_high if lower_is_better else -effect.ci_low

    effect = max(outcome.treated, outcome.raw, key=worst)
    if not metric.better or worst(effect) <= 0:
        return None
    share = effect.lift_high if lower_is_better else effect.lift_low
    amount = wording.units(metric).change(worst(effect)) if share is None else wording.lift(share)
    is_unshown = effect is outcome.raw and metric.is_treated(variant)
    return f"{amount.lstrip('+−')} worse{f' with {wording.ALL_VALUES}' if is_unshown else ''}"


def guardrail_sentence(metric: MetricResult, variant: int) -> str:
    state = harm(metric, variant)
    if state != "not_harmed":
        return f"{'Harmed' if state == 'harmed' else 'In doubt'}: {_guardrail_change(metric, variant)}."
    name = wording.full_name(metric)
    if worst := plausible_harm(metric, variant):
        return f"No clear harm to {name}, though up to {worst} is still plausible."
    return f"No harm to {name}." if metric.better else f"No clear change in {name}."


def _circumstances(report: Report, variant: int) -> Iterator[str]:
    if report.best_is_clear is not None and variant == lead_variant(report):
        yield _lead_sentence(report)
    if report.standing and not report.assignment.is_broken:
        yield " ".join(
            [running.progress(report.standing), *running.caveats(report.standing, variant, report.course)]
        )


def _lead_sentence(report: Report) -> str:
    primary = report.primary
    best, following, *_ = ranking(primary, report.decisions)
    name, other = primary.labels[best + 1], primary.labels[following + 1]
    gap = primary.outcomes[best].treated.difference - primary.outcomes[following].treated.difference
    if gap * primary.good_sign < 0:
        return f"{other} moves {primary.name} further, but is not one to ship."
    clarity = "and is clearly" if report.best_is_clear else "but is not clearly"
    return f"{name} is the best variant, {clarity} ahead of the next, {other}."


def worth(report: Report) -> str | None:
    primary, traffic, variant = report.primary, report.traffic, lead_variant(report)
    if traffic is None:
        return None
    gain, units = yearly_gain(primary, report.assignment, traffic, variant), Units(currency=primary.currency)
    yearly, low, high = (float(f"{amount:.2g}") for amount in (gain.yearly, gain.low, gain.high))
    what = f"users with {primary.name}" if primary.is_rate else f"in {primary.name.partition(' per ')[0]}"
    pace = (
        f"{traffic.daily_users:,.0f} users a day"
        if traffic.daily_users >= 10
        else f"{number(traffic.daily_users, 2)} users a day"
    )
    basis = f"That counts all values, at {pace if traffic.is_typed else f'the test’s pace of {pace}'}."
    if report.assignment.users is None:
        basis += " It takes each row for one user."
    test = primary.labels[variant + 1]
    estimate, span = units.inside(yearly, low, high, 2), units.between(low, high, 2)
    if primary.outcomes[variant].raw.significant:
        return f"Shipping {test} is worth about {estimate} {what} a year ({span}). {basis}"
    return f"Shipping {test} could bring anything from {span} {what} a year, around {estimate}. {basis}"


def chance(report: Report) -> str | None:
    """Left out wherever it could be read against the verdict."""
    primary, variant = report.primary, lead_variant(report)
    outcome, alpha = primary.outcomes[variant], primary.settings.alpha
    share = outcome.treated.share_higher if primary.good_sign > 0 else 1 - outcome.treated.share_higher
    fits = {
        "inconclusive": alpha < share < 1 - alpha and outcome.treated.ci_low < 0 < outcome.treated.ci_high,
        primary.better: share >= 1 - alpha,
    }
    if primary.settings.is_watched or not primary.better or not fits.get(outcome.verdict):
        return None
    if report.decisions[variant].reason not in ("better", "no_clear_difference"):
        return None
    figure = "over 99%" if share > 0.99 else percent(round(share, 2))
    return (
        f"The chance that {primary.labels[variant + 1]} is better is {figure}, "
        f"with {wording.values_used(primary, variant)}."
    )
