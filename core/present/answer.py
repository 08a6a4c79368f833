"""One metric's verdict, as a product manager reads it."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isnan
from typing import Literal

from ..formats import percent
from ..report.results import MetricResult
from . import recipes, wording
from .units import lift
from .wording import DIRECTIONS

Tone = Literal["good", "bad", "neutral", "caution", "info"]


@dataclass(frozen=True)
class Answer:
    tone: Tone
    headline: str
    details: tuple[str, ...]
    action: str = ""  # what to do about it

    def __str__(self) -> str:
        return " ".join([self.action, self.headline, *self.details]).strip()


def answer(metric: MetricResult, variant: int) -> Answer:
    word = {"inconclusive": _inconclusive, "depends_on_outliers": _depends, "unreliable": _unreliable}.get(
        metric.outcomes[variant].verdict, _clear
    )
    lead = word(metric, variant)
    return Answer(lead.tone, lead.headline, (*lead.details, *_context(metric, variant)))


def tone(metric: MetricResult, variant: int) -> Tone:
    """Green and red only where the better direction is known."""
    verdict = metric.outcomes[variant].verdict
    if verdict not in ("higher", "lower"):
        return "neutral" if verdict == "inconclusive" else "caution"
    return "info" if not metric.better else "good" if verdict == metric.better else "bad"


def _estimand(metric: MetricResult, variant: int) -> str:
    """What the interval is about: a capped average is not revenue."""
    name = f"adjusted {wording.statistic(metric)}" if metric.covariate else wording.statistic(metric)
    if not metric.is_treated(variant):
        return f"the {name}"
    return f"the capped {name}" if metric.recipe.treatment == "cap" else f"the {name} of typical values"


def _clear(metric: MetricResult, variant: int) -> Answer:
    effect, control, test = metric.outcomes[variant].treated, metric.labels[0], metric.labels[variant + 1]
    shade = tone(metric, variant)
    verb = {"good": "beats", "bad": "does worse than", "info": "differs from"}[shade]
    headline = f"{test} {verb} {control}: {wording.measure(metric)} is {wording.moved(metric, effect)}"
    if metric.is_treated(variant):
        headline += f" with {recipes.outliers_done(metric.recipe)}"
    if metric.covariate:
        headline += f", adjusted for {metric.covariate}"
    if metric.better == "lower":
        headline += ", and lower is better"
    detail = (
        f"The true change in {_estimand(metric, variant)} is likely between "
        f"{wording.span(metric, effect).replace(' to ', ' and ')} ({wording.confidence(metric)} confidence)."
    )
    return Answer(shade, f"{headline}.", (detail,))


def _depends(metric: MetricResult, variant: int) -> Answer:
    outcome, control, test = metric.outcomes[variant], metric.labels[0], metric.labels[variant + 1]
    done, measure = recipes.outliers_done(metric.recipe), wording.measure(metric)
    span = wording.span(metric, outcome.treated)
    headline = f"Whether {test} differs from {control} depends on the outliers"
    if outcome.doubt in ("largest", "smallest"):
        typical, extreme = ("more", "less") if outcome.treated.direction > 0 else ("less", "more")
        headline += f": it gets {typical} from typical users, {extreme} from the {outcome.doubt}"
        detail = (
            f"With {done}, {measure} is {wording.moved(metric, outcome.treated)} ({span}), "
            f"but the {outcome.doubt} values moved the other way, and may undo that."
        )
    else:
        then = "the difference is not clear"
        if outcome.treated.direction:
            then = f"it is clearly {DIRECTIONS[outcome.treated.direction]}"
        detail = (
            f"With all values, {measure} is clearly {DIRECTIONS[outcome.raw.direction]} in {test}; "
            f"with {done}, {then} ({span})."
        )
    return Answer("caution", f"{headline}.", (f"{detail} Look at the extreme values before deciding.",))


def _inconclusive(metric: MetricResult, variant: int) -> Answer:
    effect, control, test = metric.outcomes[variant].treated, metric.labels[0], metric.labels[variant + 1]
    measure, span = wording.measure(metric), wording.span(metric, effect)
    if effect.excludes_zero:
        cause = (
            "among this many comparisons" if effect.p_adjusted > effect.p_value else "with this little data"
        )
        headline = f"In {test}, {measure} looks {wording.moved(metric, effect)}, but that could be chance."
        detail = f"Its own range is {span}, yet {cause} such a gap turns up by chance too often."
    elif effect.ci_low == effect.ci_high:
        headline = f"{test} and {control} are the same in {measure}."
        detail = "This figure is the same in both groups and in every resample, so it cannot show a change."
    else:
        headline = f"No clear difference between {test} and {control} in {measure}."
        detail = (
            f"A true change in {_estimand(metric, variant)} anywhere from {span} is still plausible "
            f"({wording.confidence(metric)} confidence)."
        )
    return Answer("neutral", headline, (detail,))


def _unreliable(metric: MetricResult, variant: int) -> Answer:
    effect, control, test = metric.outcomes[variant].treated, metric.labels[0], metric.labels[variant + 1]
    detail = (
        f"As measured, the change in {wording.measure(metric)} is {wording.size(metric, effect)} "
        f"({wording.span(metric, effect)}), but the groups may differ for other reasons."
    )
    return Answer(
        "caution", f"{test} cannot be compared with {control}: the assignment looks broken.", (detail,)
    )


def _context(metric: MetricResult, variant: int) -> Iterator[str]:
    """What was cut off, the result with all values and unadjusted, and what most methods find instead."""
    outcome = metric.outcomes[variant]
    if metric.is_treated(variant):
        if metric.groups:
            yield _cut_sentence(metric, variant)
        yield _all_values_sentence(metric, variant)
    if metric.covariate:
        saved = percent(round(outcome.variance_saved or 0, 2))
        sentence = f"Adjusting for {metric.covariate} took out {saved} of the noise (variance)."
        if plain := outcome.plain_treated:
            sentence += f" Unadjusted: {wording.size(metric, plain)} ({wording.span(metric, plain)})."
        yield sentence
    if metric.methods and (agreement := metric.agreement(variant)).chosen_in_minority:
        yield (
            f"This method is in the minority: only {agreement.with_chosen} of {agreement.total} find this, "
            f"while {agreement.agreeing} find "
            f"{wording.finding(metric.labels[variant + 1], agreement.direction)}."
        )


def _cut_sentence(metric: MetricResult, variant: int) -> str:
    sentence = wording.flagged_sentence([metric.groups[0], metric.groups[variant + 1]], metric.recipe)
    if share := metric.cut_shares[variant]:
        sentence = f"{sentence.removesuffix('.')}, which cut off {percent(share, 2)} of the total."
    return sentence


def _all_values_sentence(metric: MetricResult, variant: int) -> str:
    outcome = metric.outcomes[variant]
    raw, figures = outcome.raw, wording.units(metric).change(outcome.raw.difference)
    if raw.lift is not None:
        figures += f" or {lift(raw.lift)}"
    opening = "With all values, adjusted" if metric.covariate else "With all values"
    if isnan(raw.ci_low):  # a version 1 link kept only this much of its other metrics
        return f"{opening}: {figures}."
    clarity = "a clear difference" if raw.significant else "which could be chance"
    ending = "." if outcome.verdict == "unreliable" else f", {clarity}."
    return f"{opening}: {figures} ({wording.span(metric, raw)}){ending}"
