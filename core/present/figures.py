"""A report's figures for programs: JSON, and rows for a data frame."""

import json
from dataclasses import asdict
from typing import Any

import msgspec

from ..inference.effect import Effect, Outcome
from ..outliers.recipe import Recipe
from ..report.decision import harm
from ..report.model import Report
from ..report.results import MetricResult
from ..report.worth import yearly_gain
from ..studies.methods import Method
from ..studies.segments import Segments
from . import decision, wording
from .answer import answer
from .notices import sentence, sentences

Fields = dict[str, Any]


def to_json(report: Report, **more: Any) -> str:
    primary, assignment = report.primary, report.assignment
    metrics = [_metric(report, metric) for metric in report.metrics]
    document = {
        "title": wording.title(report),
        "note": report.note,
        "example": report.is_example,
        "metric": primary.name,
        "unit": primary.unit,
        "per_user": primary.per_user,
        "lower_is_better": primary.better == "lower",
        "settings": {key: value for key, value in asdict(report.settings).items() if key != "users_so_far"},
        **{key: metrics[0][key] for key in ("covariate", "recipe", "groups", "comparisons")},
        "bins": primary.pictures and primary.pictures.bins,
        "methods": [_method(method) for method in primary.methods],
        "metrics": metrics,
        "checks": assignment.checks,
        "users": assignment.users,
        "first_day": assignment.first_day,
        "last_day": assignment.last_day,
        "filtered": assignment.filtered,
        "running": report.standing,
        "over_time": report.course,
        "segments": report.segments and _segments(report.segments),
        "scorecard": [_score(metric) for metric in report.metrics[1:]],
        "studies": dict(report.studies),
        "notices": sentences([*assignment.notices, *primary.notices]),
    }
    # msgspec writes dataclasses and dates, and a figure that is not known as null.
    encoded = msgspec.json.encode(document | more, enc_hook=lambda number: number.item())
    return json.dumps(json.loads(encoded), indent=2)


def to_rows(report: Report) -> list[Fields]:
    """One for each metric and variant."""
    rows = []
    for metric in report.metrics:
        for variant in metric.variants:
            row: Fields = {
                "metric": metric.name,
                "role": metric.role,
                "variant": metric.group_names[variant + 1],
            }
            if not metric.problem:
                outcome = metric.outcomes[variant]
                row |= {"verdict": outcome.verdict, "method": metric.recipe.label()} | asdict(outcome.treated)
                row |= {f"raw_{name}": value for name, value in asdict(outcome.raw).items()}
            rows.append(row | {"decision": report.decisions[variant].action if report.decisions else None})
    return rows


def _recipe(recipe: Recipe) -> Fields:
    return asdict(recipe) | {
        "rule": {"name": recipe.rule.name} | asdict(recipe.rule),
        "label": recipe.label(),
    }


def _metric(report: Report, metric: MetricResult) -> Fields:
    groups = metric.pictures.groups if metric.pictures else metric.groups
    return {
        "name": metric.name,
        "kind": metric.kind,
        "role": metric.role,
        "better": metric.better,
        "quantile": metric.settings.quantile,
        "denominator": metric.denominator,
        "covariate": metric.covariate,
        "recipe": _recipe(metric.recipe)
        | {"reason": metric.suggested_for and sentence(metric.suggested_for)},
        "groups": [
            {"n": group.size} | {key: value for key, value in asdict(group).items() if key != "size"}
            for group in groups
        ],
        "comparisons": [_comparison(report, metric, variant) for variant in range(len(metric.outcomes))],
        "notices": sentences(metric.notices),
        "problem": metric.problem,
    }


def _comparison(report: Report, metric: MetricResult, variant: int) -> Fields:
    fields = {
        "control": metric.group_names[0],
        "test": metric.group_names[variant + 1],
        "answer": str(answer(metric, variant)),
        "cut_share": metric.cut_shares[variant],
    } | asdict(metric.outcomes[variant])
    if metric.role == "guardrail":
        fields["guardrail"] = harm(metric, variant)
    if metric is report.primary:
        agreement = wording.agreement_sentence(metric, variant)
        fields["agreement"] = asdict(metric.agreement(variant)) | {"sentence": agreement}
        fields["decision"] = report.decisions[variant].action if report.decisions else None
        fields["reason"] = decision.ruling(report, variant).headline if report.decisions else None
        fields["worth"] = report.traffic and yearly_gain(metric, report.assignment, report.traffic, variant)
    return fields


def _interval(effect: Effect) -> Fields:
    return {name: getattr(effect, name) for name in ("difference", "ci_low", "ci_high", "direction")}


def _method(method: Method) -> Fields:
    effects = [_interval(effect) for effect in method.effects]
    return {"recipe": _recipe(method.recipe), "touched": method.touched, "effects": effects}


def _finding(outcome: Outcome) -> Fields:
    return {
        "treated": _interval(outcome.treated),
        "lift": outcome.treated.lift,
        "raw_difference": outcome.raw.difference,
        "verdict": outcome.verdict,
    }


def _segments(split: Segments) -> Fields:
    parts = [asdict(part) | {"findings": list(map(_finding, part.findings))} for part in split.segments]
    return asdict(split) | {"segments": parts}


def _score(metric: MetricResult) -> Fields:
    findings = list(map(_finding, metric.outcomes))
    return {
        "metric": metric.name,
        "is_rate": metric.is_rate,
        "recipe": _recipe(metric.recipe),
        "findings": findings,
    }
