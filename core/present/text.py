"""A report as text, for a terminal or a chat."""

import textwrap
from collections.abc import Iterator

from ..report.model import Report
from . import decision, health, method, robustness, scorecard, tables, wording


def to_text(report: Report) -> str:
    primary = report.primary
    parts = [
        *map(wrapped, _opening(report)),
        aligned(scorecard.as_rows(report)),
        *map(wrapped, _grounds(report)),
        aligned(tables.effects(primary, primary.variants)),
    ]
    if primary.pictures and any(group.flagged for group in primary.groups):
        parts.append(aligned(tables.groups(primary.pictures.groups, primary.is_rate)))
    if any(each.touched for each in primary.methods):
        parts.append("\n".join(wording.agreement_sentence(primary, variant) for variant in primary.variants))
    if report.segments:
        parts.append(wording.segments_sentence(primary, report.segments))
        parts.append(aligned(tables.segments(primary, report.segments)))
    for study, found in report.studies:
        for title, section in robustness.sections(primary, study, found):
            parts += [wrapped(f"{title}. {section.answer}"), aligned(section.rows) if section.rows else ""]
    problems = [f"{metric.name}: {metric.problem}" for metric in report.metrics if metric.problem]
    parts.append("\n".join(wrapped(f"Note: {remark}") for remark in (*problems, *health.remarks(report))))
    parts.append(wrapped(f"{method.recipe_sentence(primary)} {method.statistics_sentence(report)}"))
    return "\n\n".join(filter(None, parts))


def chat_summary(report: Report) -> str:
    return "\n".join([*_opening(report), *_grounds(report)])


def _opening(report: Report) -> Iterator[str]:
    yield wording.title(report)
    if report.is_example:
        yield health.MADE_UP
    yield from map(str, decision.rulings(report))
    for variant in range(len(report.decisions)):
        if variant != decision.lead_variant(report):
            action = decision.ACTIONS[report.decisions[variant].action][0].lower()
            reason = decision.ruling(report, variant).headline
            yield f"{report.primary.labels[variant + 1]}: {action}. {reason}"


def _grounds(report: Report) -> Iterator[str]:
    if not report.assignment.is_broken:
        for metric in report.metrics:
            if metric.role == "guardrail":
                yield f"Guardrail. {decision.guardrail_sentence(metric, decision.lead_variant(report))}"
    yield " · ".join(text for _, text in health.strip(report))
    yield from (f"Before you decide: {warning}" for warning in health.warnings(report))
    yield from filter(None, [decision.worth(report), decision.chance(report), report.note])


def wrapped(text: str) -> str:
    return "\n".join(textwrap.fill(line, 100, break_on_hyphens=False) for line in text.splitlines())


def aligned(rows: tables.Rows) -> str:
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip()
        for line in lines
    )
