"""What a report shows, and in which order: HTML pieces, and rows of charts that stand side by side."""

from collections.abc import Iterator

from ..report.model import Report
from ..studies.segments import FENCES, Segments
from . import blocks, tables, wording
from .answer import answer
from .charts import effects, values
from .charts.style import Chart

Part = str | list[Chart]


def decision(report: Report) -> Iterator[Part]:
    yield "".join(blocks.answer(answer(report, variant)) for variant in report.variants)
    if report.note:
        yield blocks.paragraph("The analyst's note", "label") + blocks.paragraph(report.note, "note")
    if report.notices:
        yield blocks.notices(report.notices)


def figures(report: Report) -> Iterator[Part]:
    yield [effects.intervals(report), effects.mean_shift(report)]
    yield blocks.table(tables.effects(report), "Treated and raw effects")


def before_and_after(report: Report) -> Iterator[Part]:
    yield blocks.paragraph(f"{wording.flagged_sentence(report.groups, report.recipe)} {report.reason or ''}")
    yield [
        values.histogram(report.groups, index, report.bins, report.metric)
        for index in range(len(report.groups))
    ]
    yield [values.boxes(report.groups, report.bins, report.metric)]
    yield blocks.table(tables.groups(report.groups, report.is_rate), "Each group before and after treatment")


def segments(report: Report, split: Segments) -> Iterator[Part]:
    fences = FENCES["overall" if split.overall_fences else "segment"]
    yield blocks.paragraph(
        wording.segments_sentence(report, split) + f" {fences}." * report.recipe.rule.fitted
    )
    if any(segment.findings for segment in split.segments):
        yield [effects.segments(report, split)]
    yield blocks.table(tables.segments(report, split), "The effect in each segment")


def scorecard(report: Report) -> Iterator[Part]:
    yield blocks.table(tables.scores(report), "The effect on each metric") + blocks.paragraph(
        "Each metric's mean has its own suggested method and is judged alone, so among many, "
        "one may differ by chance.",
        "small",
    )


def whole(report: Report) -> Iterator[Part]:
    yield blocks.heading(wording.title(report), 1)
    yield from decision(report)
    yield from figures(report)
    yield blocks.heading("Would another method say otherwise?") + "".join(
        blocks.paragraph(wording.agreement_sentence(report, variant)) for variant in report.variants
    )
    for variant in report.variants:
        yield [effects.methods(report, report.methods, variant)]
    yield blocks.heading("The values, before and after")
    yield from before_and_after(report)
    if report.segments:
        yield blocks.heading("Segments")
        yield from segments(report, report.segments)
    if report.scores:
        yield blocks.heading("Other metrics")
        yield from scorecard(report)
    yield blocks.paragraph(wording.methods_sentence(report), "small")
