"""The studies of a metric, each as a sentence, its charts and its table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..formats import counted, percent
from ..report.results import MetricResult
from ..report.studies import Origin, OutlierRates
from ..studies.methods import Method
from ..studies.self_check import FalseWinners
from ..studies.sources import Fragility, Parts
from ..studies.timeline import Timeline
from . import recipes, tables, wording
from .answer import Answer, Tone
from .charts import studies as charts
from .charts.style import Chart
from .notices import sentence
from .units import Units, lift


@dataclass(frozen=True)
class Section:
    answer: Answer
    charts: tuple[Chart, ...] = ()
    rows: tables.Rows | None = None  # for readers of text, who get no chart


def agreement(metric: MetricResult, variant: int) -> Answer:
    votes, chosen = metric.agreement(variant), metric.outcomes[variant].treated.direction
    details = ["The conclusion does not depend on the method."]
    if votes.agreeing < votes.total:
        finds = f"it {wording.DIRECTIONS[chosen]}" if chosen else wording.DIRECTIONS[0]
        view = "which is the minority view" if votes.chosen_in_minority else "as most do"
        details = [f"The chosen method finds {finds}, {view}."]
    if metric.outcomes[variant].verdict == "depends_on_outliers":
        details = ["The verdict still depends on the outliers: see where the difference comes from."]
    is_split = votes.chosen_in_minority or votes.agreeing < 0.75 * votes.total
    return Answer(
        "caution" if is_split else "info", wording.agreement_sentence(metric, variant), tuple(details)
    )


def _thresholds(metric: MetricResult, steps: Sequence[Method], variant: int) -> Section:
    units, effects = wording.units(metric), [step.effects[variant] for step in steps]
    same = sum(effect.direction == metric.outcomes[variant].treated.direction for effect in effects)
    differences = [effect.difference for effect in effects]
    headline = (
        f"{same} of {len(effects)} thresholds reach the same conclusion, "
        f"with a difference from {units.between(min(differences), max(differences))}."
    )
    chart = charts.sweep(metric, steps, variant)
    return Section(Answer("info", headline, ()), (chart,), tables.methods(metric, steps, [variant]))


def _sources(metric: MetricResult, origins: Sequence[Origin], variant: int) -> Section:
    origin, details = origins[variant], []
    if origin.parts.flagged and metric.recipe.keeps_all:
        details.append(
            "The chosen method keeps all values. Extreme here are those that "
            f"“{recipes.name(origin.parts.recipe)}” would flag."
        )
    details += _fragility(metric, origin.fragility, variant)
    shown = (charts.parts(metric, origin.parts, variant),) if origin.parts.flagged else ()
    return Section(Answer("info", _parts(metric, origin.parts), tuple(details)), shown)


def _parts(metric: MetricResult, split: Parts) -> str:
    units = wording.units(metric)
    whole = f"the {'adjusted ' if metric.covariate else ''}difference of {units.change(split.raw)}"
    if split.raw_lift is not None:
        whole += f" ({lift(split.raw_lift)})"
    if not split.flagged:
        return f"No value is extreme, so all of {whole} comes from ordinary values."
    source = f"the {counted(split.flagged, 'extreme value')}" if split.is_mostly_extremes else "the bulk"
    return (
        f"With all values, {whole} comes mostly from {source}: {units.change(split.extremes)} from "
        f"the extreme values and {units.change(split.bulk)} from the others."
    )


def _fragility(metric: MetricResult, found: Fragility, variant: int) -> Iterator[str]:
    name, units = metric.labels[variant + 1], wording.units(metric)
    limit = f"Removing up to {counted(found.tried, 'extreme value')} from each group"
    if flip := found.flips_sign:
        place = "higher" if flip.difference > 0 else "lower"
        yield f"Without {flip.describe()}, {name} is {place} instead ({units.change(flip.difference)})."
    else:
        yield f"{limit} does not reverse the difference."
    if change := found.changes_significance:
        now = "is no longer" if found.was_significant else "becomes"
        yield (
            f"Without {change.describe()}, "
            f"the difference ({units.change(change.difference)}) {now} significant by a t-test."
        )
    else:
        yield f"{limit} does not change whether it is significant."


def _outlier_rates(metric: MetricResult, found: OutlierRates, variant: int) -> Section:
    rates, units = found.rates[variant], Units(is_rate=True)
    rows = [
        {
            "Group": rate.name,
            "Values beyond the fence": f"{rate.flagged:,}",
            "Share": percent(rate.share),
            "Difference": units.change(rates.effect.difference) if rate is rates.test else "",
            f"{wording.confidence(metric)} interval": units.interval(rates.effect)
            if rate is rates.test
            else "",
        }
        for rate in (rates.control, rates.test)
    ]
    detail = (
        f"All groups are held to one fence, that of “{recipes.name(found.fence)}”. "
        "Fraud, a tracking bug or new big spenders would show here."
    )
    shade: Tone = "caution" if rates.effect.significant else "info"
    return Section(Answer(shade, sentence(rates.notice), (detail,)), rows=rows)


def _over_time(metric: MetricResult, line: Timeline, variant: int) -> Section:
    units = wording.units(metric)
    rows = [
        {
            line.period.capitalize(): period.start,
            "Difference": units.change(period.treated[variant].difference),
            f"{wording.confidence(metric)} interval": units.interval(period.treated[variant]),
            "With all values": units.change(period.raw[variant].difference),
        }
        for period in line.periods
        if period.treated
    ]
    return Section(_fading(metric, line, variant), charts.timeline(metric, line, variant), rows or None)


def _fading(metric: MetricResult, line: Timeline, variant: int) -> Answer:
    undated = [f"{counted(line.undated, 'value')} without a date were left out."] if line.undated else []
    if not line.fading:
        headline = "There are too few values in each half of the test to tell whether the effect fades."
        return Answer("info", headline, tuple(undated))
    units, halves = wording.units(metric), line.fading[variant]
    detail = (
        f"With {wording.values_used(metric, variant)}, the difference is "
        f"{units.change(halves.early.difference)} ({units.interval(halves.early)}) in the earlier half "
        f"and {units.change(halves.late.difference)} ({units.interval(halves.late)}) in the later."
    )
    if halves.fades:
        advice = "The later figure is the better guide."
        return Answer("caution", "The effect fades: it may be novelty.", (detail, advice, *undated))
    return Answer("info", "No clear sign that an early effect fades.", (detail, *undated))


def _self_check(metric: MetricResult, check: FalseWinners, variant: int) -> Section:
    headline = (
        f"Where there was no true difference, Trimtab called a winner in {percent(check.trimtab, 2)} of the "
        f"splits, and removing by IQR and then running a t-test in {percent(check.usual_then_t_test, 2)}."
    )
    details = [
        f"The control was split at random {check.splits} times. The halves never truly differ, "
        f"so every winner is false, and about {percent(check.expected, 2)} is right."
    ]
    if check.was_thinned:
        details.append("Each split used a random part of the control, for speed.")
    return Section(Answer("info", headline, tuple(details)), (charts.false_winners(check),))


# Each study's title, and what words its result for one variant.
SECTIONS: dict[str, tuple[str, Callable[[MetricResult, Any, int], Section]]] = {
    "thresholds": ("Thresholds", _thresholds),
    "sources": ("Source of the difference", _sources),
    "outlier-rates": ("Outliers as an effect", _outlier_rates),
    "over-time": ("Over time", _over_time),
    "self-check": ("Check on my data", _self_check),
}


def sections(metric: MetricResult, study: str, found: object) -> Iterator[tuple[str, Section]]:
    """A study for every variant, each under its title. The self-check is about the control alone."""
    title, word = SECTIONS[study]
    variants = metric.variants[:1] if study == "self-check" else metric.variants
    for variant in variants:
        yield (
            f"{title}: {metric.labels[variant + 1]}" if variants[1:] else title,
            word(metric, found, variant),
        )
