"""The verdict, as a product manager reads it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ..formats import percent
from ..inference.effect import Effect
from ..outliers.recipe import TREATMENTS
from ..report.model import Report
from . import wording
from .wording import DIRECTIONS, Units


@dataclass(frozen=True)
class Answer:
    tone: Literal["good", "bad", "neutral", "caution", "info"]
    headline: str
    details: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join([self.headline, *self.details])


def answer(report: Report, variant: int) -> Answer:
    word = {"inconclusive": _inconclusive, "depends_on_outliers": _depends}.get(
        report.outcomes[variant].verdict, _clear
    )
    lead = word(report, variant)
    return Answer(lead.tone, lead.headline, (*lead.details, *_context(report, variant)))


def _range(report: Report, effect: Effect) -> str:
    return wording.lift_interval(effect) or Units(report.is_rate).interval(effect)


def _is_treated(report: Report, variant: int) -> bool:
    return bool(report.groups[0].flagged or report.groups[variant + 1].flagged)


def _clear(report: Report, variant: int) -> Answer:
    outcome, (control, *tests) = report.outcomes[variant], report.names
    effect, wins = outcome.treated, (outcome.verdict == "lower") == report.lower_is_better
    change = (
        Units(report.is_rate).change(effect.difference) if effect.lift is None else wording.lift(effect.lift)
    )
    headline = f"{tests[variant]} {'beats' if wins else 'does worse than'} {control}: "
    headline += f"{wording.measure(report)} is {change.lstrip('+−')} {outcome.verdict}"
    if _is_treated(report, variant):
        headline += f" with outliers {TREATMENTS[report.recipe.treatment].done}"
    if report.lower_is_better:
        headline += ", and lower is better"
    between = _range(report, effect).replace(" to ", " and ")
    detail = f"The true change is likely between {between} ({wording.confidence(report)} confidence)."
    return Answer("good" if wins else "bad", f"{headline}.", (detail,))


def _depends(report: Report, variant: int) -> Answer:
    outcome, control, test = report.outcomes[variant], report.names[0], report.names[variant + 1]
    then = "the difference is not clear"
    if outcome.treated.direction:
        then = f"it is clearly {DIRECTIONS[outcome.treated.direction]}"
    detail = (
        f"With every value kept, {wording.measure(report)} is clearly {DIRECTIONS[outcome.raw.direction]} "
        f"in {test}; with outliers {TREATMENTS[report.recipe.treatment].done}, {then} "
        f"({_range(report, outcome.treated)}). Look at the extreme values before deciding."
    )
    return Answer("caution", f"Whether {test} differs from {control} depends on the outliers.", (detail,))


def _inconclusive(report: Report, variant: int) -> Answer:
    effect, control, test = report.outcomes[variant].treated, report.names[0], report.names[variant + 1]
    detail = (
        f"A true change anywhere from {_range(report, effect)} is still plausible "
        f"({wording.confidence(report)} confidence)."
    )
    if effect.ci_low == effect.ci_high == 0:
        detail = "There is no variation in this figure: it is the same in both groups and in every resample."
    headline = f"No clear difference between {test} and {control} in {wording.measure(report)}."
    return Answer("neutral", headline, (detail,))


def _context(report: Report, variant: int) -> Iterator[str]:
    """What was estimated, the raw result, and what the other methods find when most find otherwise."""
    outcome, statistic = report.outcomes[variant], wording.statistic(report)
    raw = Units(report.is_rate).change(outcome.raw.difference)
    if outcome.raw.lift is not None:
        raw += f" or {wording.lift(outcome.raw.lift)}"
    if _is_treated(report, variant):
        flagged = wording.flagged_sentence([report.groups[0], report.groups[variant + 1]], report.recipe)
        kind = (
            f"a capped {statistic}"
            if report.recipe.treatment == "cap"
            else f"the {statistic} of typical values"
        )
        yield f"{flagged.removesuffix('.')}, so this is {kind}" + (
            "." if report.settings.quantile else ", not the total."
        )
        clarity = "a clear difference" if outcome.raw.significant else "not a clear difference"
        yield f"Raw result, with every value kept: {raw} ({_range(report, outcome.raw)}), {clarity}."
    else:
        yield f"No value was changed, so this is also the raw result: {raw}."
    if report.covariate:
        saved = percent(round(outcome.variance_saved or 0, 2))
        yield (
            f"These figures are adjusted for {report.covariate}, "
            f"which took out {saved} of the noise (variance)."
        )
    if (agreement := report.agreement(variant)).chosen_in_minority:
        yield (
            f"This method is in the minority: only {agreement.with_chosen} of {agreement.total} find this, "
            f"while {agreement.agreeing} find "
            f"{wording.finding(report.names[variant + 1], agreement.direction)}."
        )
