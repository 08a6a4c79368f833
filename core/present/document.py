"""What a report shows, and in which order: HTML pieces, and rows of charts that stand side by side."""

from collections.abc import Iterator

from ..formats import counted
from ..report.model import Report
from ..report.results import MetricResult
from ..studies.segments import FENCES, Segments
from . import blocks, decision, health, method, recipes, robustness, scorecard, tables, wording
from .charts import effects, values
from .charts.running import lift_over_time
from .charts.style import Chart

Part = str | list[Chart]


def whole(report: Report) -> Iterator[Part]:
    yield blocks.heading(wording.title(report), 1)
    yield opening(report)
    yield readout(report)
    yield from over_time(report)
    yield from outliers(report.primary)
    if report.segments:
        yield blocks.heading(f"By {report.segments.column}")
        yield from segments(report.primary, report.segments)
    for study, found in report.studies:
        for title, each in robustness.sections(report.primary, study, found):
            yield blocks.heading(title)
            yield from section(each)
    yield closing(report)


def opening(report: Report) -> str:
    """The decision and its reason."""
    made_up = blocks.paragraph(health.MADE_UP, "banner") if report.is_example else ""
    return made_up + "".join(map(blocks.answer, decision.rulings(report)))


def readout(report: Report) -> str:
    """What the decision rests on, and what it is worth."""
    parts = [
        scorecard.as_html(report),
        blocks.strip(health.strip(report)),
        blocks.notices(health.warnings(report)),
    ]
    if stakes := " ".join(filter(None, [decision.worth(report), decision.chance(report)])):
        parts.append(blocks.paragraph(stakes, "worth"))
    if report.note:
        parts.append(blocks.paragraph("The analyst's note", "label") + blocks.paragraph(report.note, "note"))
    return "".join(parts)


def over_time(report: Report) -> Iterator[Part]:
    if course := report.course:
        primary = report.primary
        yield [
            lift_over_time(course, variant, primary.labels[variant + 1], primary.is_rate)
            for variant in primary.variants
        ]


def outliers(metric: MetricResult) -> Iterator[Part]:
    pictures, flagged = metric.pictures, sum(group.flagged for group in metric.groups)
    if not (pictures and flagged):
        kept = wording.flagged_sentence(metric.groups, metric.recipe)
        yield blocks.paragraph(f"No outliers were flagged in {metric.name}. {kept}")
        return
    yield blocks.heading(f"The {counted(flagged, 'outlier')} in {metric.name}") + blocks.paragraph(
        f"{wording.flagged_sentence(metric.groups, metric.recipe)} Method: {recipes.name(metric.recipe)}."
    )
    yield [effects.intervals(metric), effects.mean_shift(metric)]
    judged = wording.judged(metric.name, metric.denominator)
    yield [values.histogram(pictures, index, judged) for index in range(len(pictures.groups))]
    yield [values.boxes(pictures, judged)]


def segments(metric: MetricResult, split: Segments) -> Iterator[Part]:
    text = wording.segments_sentence(metric, split)
    if metric.recipe.rule.fitted and any(group.flagged for group in metric.groups):
        text += f" {FENCES['overall' if split.overall_fences else 'segment']}."
    yield blocks.paragraph(text)
    table = blocks.table(tables.segments(metric, split), "The effect in each segment")
    if any(segment.findings for segment in split.segments):
        yield [effects.segments(metric, split)]
        table = blocks.fold("The segments as a table", table)
    yield table


def section(study: robustness.Section) -> Iterator[Part]:
    yield blocks.answer(study.answer)
    if study.charts:
        yield list(study.charts)
    if study.rows:
        table = blocks.table(study.rows, study.answer.headline)
        yield blocks.fold("As a table", table) if study.charts else table


def closing(report: Report) -> str:
    """The other methods and the fine print, folded away."""
    primary, folds = report.primary, []
    if any(each.touched for each in primary.methods):
        agreement = " ".join(wording.agreement_sentence(primary, variant) for variant in primary.variants)
        rows = tables.methods(primary, primary.methods, primary.variants)
        folds.append(blocks.fold(agreement, blocks.table(rows, "The effect under each method")))
    fine_print = [
        method.recipe_sentence(primary),
        method.statistics_sentence(report),
        *health.remarks(report),
    ]
    body = "".join(map(blocks.paragraph, fine_print))
    if primary.pictures:
        body += blocks.table(tables.groups(primary.pictures.groups, primary.is_rate), "Each group's values")
    return "".join([*folds, blocks.fold("How this was measured", body)])
