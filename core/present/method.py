"""How a report's figures were measured."""

from collections import Counter

from ..inference.settings import INTERVALS
from ..report.model import Report
from ..report.results import MetricResult
from . import recipes, running, wording
from .notices import sentence


def recipe_sentence(metric: MetricResult) -> str:
    origin = "suggested from the shape of the data" if metric.suggested_for else "chosen by the analyst"
    parts = [f"The method is “{recipes.name(metric.recipe)}”, {origin}.", recipes.details(metric.recipe)]
    if metric.suggested_for:
        parts.append(sentence(metric.suggested_for))
    return " ".join(filter(None, parts))


def statistics_sentence(report: Report) -> str:
    primary, settings = report.primary, report.settings
    text = (
        f"{wording.confidence(primary)} bootstrap intervals ({INTERVALS[settings.interval]}) from "
        f"{settings.resamples:,} resamples"
    )
    if primary.unit:
        text += f" of whole users by {primary.unit}"
    if primary.recipe.rule.fitted and primary.recipe.rule.refittable:
        text += ", with the outlier limits refitted in each"
    parts = [f"{text}, seed {settings.seed}; a difference is clear only when a permutation test agrees."]
    if report.standing:
        parts.append(running.method(report.standing))
    if primary.covariate:
        parts.append(f"Means are adjusted for {primary.covariate} (CUPED).")
    return " ".join([*parts, *_corrections(report)])


def _corrections(report: Report) -> list[str]:
    variants, roles = len(report.outcomes), Counter(metric.role for metric in report.metrics)
    families = [f"the {variants} variants"] if variants > 1 else []
    if report.decisions:
        names = {"guardrail": "guardrails", "secondary": "secondary metrics"}
        families += [f"the {count} {names[role]}" for role, count in roles.items() if count > 1]
    elif roles["secondary"]:
        return ["Each other metric was judged alone, so among many, one may differ by chance."]
    if not families:
        return []
    return [
        f"Verdicts and p-values allow for {' and for '.join(families)} by Holm's method; "
        "each interval holds for its own comparison alone."
    ]
