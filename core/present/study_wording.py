"""The Robustness page's answers in plain sentences."""

from collections.abc import Sequence

from ..formats import counted, percent
from ..inference.outlier_rate import RateComparison
from ..report.model import Report
from ..studies.methods import Method
from ..studies.self_check import FalseWinners
from ..studies.sources import Fragility, Parts
from ..studies.timeline import Timeline
from . import wording
from .answer import Answer
from .tables import Table
from .wording import Units


def agreement(report: Report, split: Parts, variant: int) -> Answer:
    votes, chosen = report.agreement(variant), report.outcomes[variant].treated.direction
    details = ["The conclusion does not depend on the method."]
    if votes.agreeing < votes.total:
        finds = f"it {wording.DIRECTIONS[chosen]}" if chosen else wording.DIRECTIONS[0]
        details = [
            (
                f"The chosen method finds {finds}, "
                f"{'which is the minority view' if votes.chosen_in_minority else 'as most do'}."
            )
        ]
    if split.is_mostly_extremes:
        details.append(parts(report, split))
    is_split = votes.chosen_in_minority or votes.agreeing < 0.75 * votes.total
    return Answer(
        "caution" if is_split else "info", wording.agreement_sentence(report, variant), tuple(details)
    )


def sweep(report: Report, steps: Sequence[Method], variant: int) -> str:
    units, spans = Units(report.is_rate), [step.effects[variant] for step in steps]
    same = sum(span.direction == report.outcomes[variant].treated.direction for span in spans)
    low, high = (units.change(pick(span.difference for span in spans)) for pick in (min, max))
    return (
        f"{same} of {len(spans)} thresholds reach the same conclusion, "
        f"with a difference from {low} to {high}."
    )


def parts(report: Report, split: Parts) -> str:
    units = Units(report.is_rate)
    raw = units.change(split.raw) + (
        f" ({wording.lift(split.raw_lift)})" if split.raw_lift is not None else ""
    )
    if not split.flagged:
        return f"No value is flagged, so all of the raw difference of {raw} comes from the bulk."
    extreme = counted(split.flagged, "flagged value")
    source = f"the {extreme}" if split.is_mostly_extremes else "the bulk of the values"
    return (
        f"The raw difference of {raw} comes mostly from {source}: {units.change(split.extremes)} from "
        f"the flagged values and {units.change(split.bulk)} from the bulk."
    )


def fragility(report: Report, found: Fragility, variant: int) -> list[str]:
    name, units = report.names[variant + 1], Units(report.is_rate)
    limit = f"Removing up to {counted(found.tried, 'extreme value')} from each group"
    sentences = [
        f"{limit} does not reverse the raw difference.",
        f"{limit} does not change whether it is significant.",
    ]
    if flip := found.flips_sign:
        place = "higher" if flip.difference > 0 else "lower"
        sentences[0] = (
            f"Without {flip.describe()}, {name} is {place} instead ({units.change(flip.difference)})."
        )
    if change := found.changes_significance:
        now = "is no longer" if found.was_significant else "becomes"
        sentences[1] = (
            f"Without {change.describe()}, "
            f"the raw difference ({units.change(change.difference)}) {now} significant by a t-test."
        )
    return sentences


def outlier_rates(report: Report, rates: RateComparison) -> Table:
    units = Units(True)
    return [
        {
            "Group": rate.name,
            "Values beyond the fence": f"{rate.flagged:,}",
            "Share": percent(rate.share),
            "Difference": units.change(rates.effect.difference) if rate is rates.test else "",
            f"{wording.confidence(report)} interval": units.interval(rates.effect)
            if rate is rates.test
            else "",
        }
        for rate in (rates.control, rates.test)
    ]


def fading(report: Report, line: Timeline, variant: int) -> Answer:
    undated = (f"{counted(line.undated, 'value')} without a date were left out.",) * bool(line.undated)
    if not line.fading:
        return Answer(
            "info",
            "There are too few values in each half of the test to tell whether the effect fades.",
            undated,
        )
    units, halves = Units(report.is_rate), line.fading[variant]
    detail = (
        f"The treated difference is {units.change(halves.early.difference)} "
        f"({units.interval(halves.early)}) in the earlier half "
        f"and {units.change(halves.late.difference)} ({units.interval(halves.late)}) in the later."
    )
    if halves.fades:
        return Answer(
            "caution",
            "The effect fades: it may be novelty.",
            (detail, "The later figure is the better guide.", *undated),
        )
    return Answer("info", "No clear sign that an early effect fades.", (detail, *undated))


def false_winners(check: FalseWinners) -> str:
    return (
        "Where there was no true difference, "
        f"Trimtab called a winner in {percent(check.trimtab, 2)} of the splits, and "
        f"removing by IQR and then running a t-test in {percent(check.usual_then_t_test, 2)}. "
        f"About {percent(check.expected, 2)} is right."
        + " Each split used a random part of the control, for speed."
        * check.was_thinned
    )
