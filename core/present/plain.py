"""A report as JSON for programs, and as text for a terminal or a chat."""

import json
import math
import textwrap
from dataclasses import asdict, fields, is_dataclass
from typing import Any

from ..inference.effect import Effect, Outcome
from ..outliers.recipe import Recipe
from ..report.model import Report
from . import tables, wording
from .answer import answer


def _recipe(recipe: Recipe) -> dict[str, Any]:
    return asdict(recipe) | {
        "rule": {"name": recipe.rule.name} | asdict(recipe.rule),
        "label": recipe.label(),
    }


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(each) for each in value]
    if not is_dataclass(value):
        return None if isinstance(value, float) and math.isnan(value) else value
    plain = {each.name: _plain(getattr(value, each.name)) for each in fields(value)}
    if isinstance(value, Effect):
        plain["direction"] = value.direction
    if isinstance(value, Outcome):
        plain |= {"lift": value.treated.lift, "raw_difference": value.raw.difference}
    return plain


def to_json(report: Report, **more: Any) -> str:
    document = {
        "title": wording.title(report),
        "note": report.note,
        "metric": report.metric,
        "unit": report.unit,
        "per_user": report.per_user,
        "covariate": report.covariate,
        "lower_is_better": report.lower_is_better,
        "recipe": _recipe(report.recipe) | {"reason": report.reason},
        "settings": asdict(report.settings),
        "groups": [
            {"name": group.name, "n": group.before.size, "mean": group.before.mean} | asdict(group)
            for group in report.groups
        ],
        "bins": asdict(report.bins),
        "comparisons": [
            {
                "control": report.groups[0].name,
                "test": report.groups[variant + 1].name,
                "answer": str(answer(report, variant)),
            }
            | asdict(report.outcomes[variant])
            | {
                "agreement": asdict(report.agreement(variant))
                | {"sentence": wording.agreement_sentence(report, variant)}
            }
            for variant in report.variants
        ],
        "methods": [_plain(method) | {"recipe": _recipe(method.recipe)} for method in report.methods],
        "segments": report.segments and _plain(report.segments),
        "scorecard": [_plain(score) | {"recipe": _recipe(score.recipe)} for score in report.scores],
        "notices": report.notices,
    }
    return json.dumps(_plain(document | more), indent=2, allow_nan=False)


def to_text(report: Report) -> str:
    parts = [
        wording.title(report),
        *(wrapped(str(answer(report, variant))) for variant in report.variants),
    ]
    parts += [
        report.note,
        aligned(tables.effects(report)),
        aligned(tables.groups(report.groups, report.is_rate)),
    ]
    parts.append("\n".join(wording.agreement_sentence(report, variant) for variant in report.variants))
    if report.segments:
        parts += [
            wording.segments_sentence(report, report.segments),
            aligned(tables.segments(report, report.segments)),
        ]
    if report.scores:
        parts.append(aligned(tables.scores(report)))
    parts.append("\n".join(wrapped(f"Note: {notice}") for notice in report.notices))
    parts.append(wrapped(f"{wording.methods_sentence(report)} {report.reason or ''}"))
    return "\n\n".join(part for part in parts if part)


def wrapped(text: str) -> str:
    return textwrap.fill(text, 100, break_on_hyphens=False)


def aligned(rows: tables.Table) -> str:
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip()
        for line in lines
    )


def chat_summary(report: Report) -> str:
    lines = [
        wording.title(report),
        *(str(answer(report, variant)) for variant in report.variants),
        report.note,
    ]
    lines.append(" ".join(wording.agreement_sentence(report, variant) for variant in report.variants))
    lines += [f"Note: {notice}" for notice in report.notices]
    return "\n".join(line for line in [*lines, wording.methods_sentence(report)] if line)
