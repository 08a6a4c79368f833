"""The scorecard: a row for each metric, with its interval drawn around a shared zero."""

from dataclasses import dataclass
from html import escape
from math import isnan

from ..inference.effect import Effect
from ..report.decision import harm
from ..report.model import Report
from ..report.results import MetricResult
from . import blocks, decision, recipes, tables, wording
from .answer import Tone, answer, tone
from .charts.forest import Ends, shared_range
from .notices import sentences

ROLES = ("primary", "guardrail", "secondary")
COLUMNS = ("Metric", "Control", "Test", "Lift", "Interval", "Verdict", "Outliers")


@dataclass(frozen=True)
class Line:
    """One metric for one variant."""

    metric: MetricResult
    variant: int

    @property
    def effect(self) -> Effect:
        return decision.telling_effect(self.metric, self.variant)

    @property
    def name(self) -> str:
        is_quantile = self.metric.kind == "quantile"
        return wording.measure(self.metric) if is_quantile else wording.full_name(self.metric)

    @property
    def role(self) -> str:
        about = [self.metric.role.capitalize()]
        if self.metric.better == "lower":
            about.append("lower is better")
        if self.metric.covariate:
            about.append("adjusted")
        return ", ".join(about)

    @property
    def levels(self) -> tuple[str, str]:
        if isnan(self.effect.control_mean):
            return "", ""
        return wording.units(self.metric).levels(self.effect.control_mean, self.effect.test_mean)

    @property
    def full_levels(self) -> tuple[str, str]:
        """With all values, so that a capped average is never quoted as the real one."""
        raw = self.metric.outcomes[self.variant].raw
        if self.effect is raw or not self.metric.is_treated(self.variant) or isnan(raw.control_mean):
            return "", ""
        control, test = wording.units(self.metric).levels(raw.control_mean, raw.test_mean)
        return f"all: {control}", f"all: {test}"

    @property
    def verdict(self) -> tuple[Tone, str, str]:
        """Its tone, a word, and a remark."""
        metric, outcome = self.metric, self.metric.outcomes[self.variant]
        shade = tone(metric, self.variant)
        if metric.role == "guardrail" and metric.better and outcome.verdict != "unreliable":
            state = harm(metric, self.variant)
            if state == "harmed":
                return "bad", "Harmed", ""
            if state == "in_doubt":
                return "caution", "May be harmed", "Could be chance"
            if worst := decision.plausible_harm(metric, self.variant):
                return "neutral", "No clear harm", f"Up to {worst} is plausible"
        return shade, {"good": "Better", "bad": "Worse"}.get(shade) or wording.verdict(outcome), ""

    @property
    def outliers(self) -> tuple[str, str]:
        """Whether they mattered, and the figure that the row does not show."""
        metric, outcome = self.metric, self.metric.outcomes[self.variant]
        if not metric.is_treated(self.variant):
            return "None flagged", ""
        shows_raw = self.effect is outcome.raw
        other, label = outcome.raw, wording.ALL_VALUES
        if shows_raw:
            other, label = outcome.treated, recipes.outliers_done(metric.recipe)
        mattered = outcome.verdict == "depends_on_outliers" or (
            not isnan(outcome.raw.ci_low) and outcome.raw.direction != outcome.treated.direction
        )
        done = recipes.outliers_done(metric.recipe).split()[1].capitalize()
        lead = "Kept" if shows_raw else done
        return (
            f"{lead}; {'they matter' if mattered else 'same answer'}",
            f"{label.capitalize()}: {wording.size(metric, other)}",
        )

    @property
    def lifts(self) -> Ends | None:
        effect = self.effect
        if effect.lift is None:
            return None
        if wording.lift_interval(effect) and effect.lift_low is not None and effect.lift_high is not None:
            return effect.lift_low, effect.lift, effect.lift_high
        base = effect.difference / effect.lift if effect.lift else abs(effect.control_mean)
        return (effect.ci_low / base, effect.lift, effect.ci_high / base) if base > 0 else None


def lines(report: Report, variant: int) -> list[Line]:
    ordered = sorted(report.metrics, key=lambda metric: ROLES.index(metric.role))
    return [Line(metric, variant) for metric in ordered]


def as_rows(report: Report) -> tables.Rows:
    """The same for a terminal."""
    rows = []
    for variant in report.primary.variants:
        for line in lines(report, variant):
            metric, cells = line.metric, ["", "", "", "", "Not measured", ""]
            if not metric.problem:
                figures = wording.size(metric, line.effect), wording.span(metric, line.effect)
                cells = [*line.levels, *figures, line.verdict[1], line.outliers[0]]
            row = dict(zip(COLUMNS, [f"{line.name} ({line.role.lower()})", *cells], strict=True))
            rows.append(({"Variant": metric.labels[variant + 1]} if metric.labels[2:] else {}) | row)
    return rows


def as_html(report: Report) -> str:
    primary = report.primary
    every = [line for variant in primary.variants for line in lines(report, variant)]
    scale = shared_range([ends for line in every if not line.metric.problem and (ends := line.lifts)])
    parts = []
    for variant in primary.variants:
        test = primary.labels[variant + 1]
        first = "Metric"
        if len(primary.variants) > 1 and report.decisions:
            first = f"{test}: {decision.ACTIONS[report.decisions[variant].action][0].lower()}"
        heads = first, primary.labels[0], test, f"Lift, with its {wording.confidence(primary)} interval"
        cells = "".join(f"<span>{escape(head)}</span>" for head in (*heads, *COLUMNS[-2:]))
        parts.append(f'<div class="tt-line tt-heads">{cells}</div>')
        parts += [_row(line, scale) for line in lines(report, variant)]
    return f'<section class="tt-scorecard" aria-label="Scorecard">{"".join(parts)}</section>'


def _cell(text: str, remark: str = "", kind: str = "", label: str = "") -> str:
    small = f"<small>{escape(remark)}</small>" if remark else ""
    return f'<span class="tt-{kind}" data-label="{escape(label)}">{escape(text)}{small}</span>'


def _row(line: Line, scale: tuple[float, float]) -> str:
    metric, name = line.metric, _cell(line.name, line.role, "name")
    if metric.problem:
        cells = f"{name}{_cell('Could not be measured', kind='unmeasured')}"
        return (
            f'<details><summary class="tt-line">{cells}</summary>{blocks.paragraph(metric.problem)}</details>'
        )
    shade, word, remark = line.verdict
    labels = metric.labels[0], metric.labels[line.variant + 1]
    mark = {"Higher": "↑", "Lower": "↓"}.get(word) or blocks.MARKS[shade]
    cells = "".join(
        [
            name,
            *(
                _cell(level, full, "level", label)
                for level, full, label in zip(line.levels, line.full_levels, labels, strict=True)
            ),
            '<span class="tt-lift">',
            _cell(wording.size(metric, line.effect), wording.span(metric, line.effect), "size"),
            _bar(line.lifts, scale),
            f'</span><span class="tt-verdict">{blocks.mark(mark)}{_cell(word, remark, "word")}</span>',
            _cell(*line.outliers, "outliers", "Outliers"),
        ]
    )
    return f'<details class="tt-{shade}"><summary class="tt-line">{cells}</summary>{_detail(line)}</details>'


def _bar(ends: Ends | None, scale: tuple[float, float]) -> str:
    """An interval that passes the scale runs to its edge, and fades there."""

    def at(value: float) -> float:
        return round(100 * min(max((value - scale[0]) / (scale[1] - scale[0]), 0), 1), 1)

    drawn = f'<i class="tt-zero" style="left:{at(0)}%"></i>'
    if ends:
        low, middle, high = map(at, ends)
        cut = " tt-cut" if ends[0] < scale[0] or ends[2] > scale[1] else ""
        drawn += f'<i class="tt-range{cut}" style="left:{low}%;width:{high - low:.1f}%"></i>'
        drawn += f'<i class="tt-point" style="left:{middle}%"></i>'
    return f'<span class="tt-bar" aria-hidden="true">{drawn}</span>'


def _detail(line: Line) -> str:
    metric, variant = line.metric, line.variant
    said = [str(answer(metric, variant))]
    if metric.role == "guardrail" and metric.outcomes[variant].verdict != "unreliable":
        said.insert(0, decision.guardrail_sentence(metric, variant))
    small = [f"Method: {recipes.name(metric.recipe)}."]
    if metric.role != "primary":
        small += sentences(metric.notices)
    return "".join(
        [
            '<div class="tt-detail">',
            *map(blocks.paragraph, said),
            blocks.table(tables.effects(metric, [variant]), f"{line.name} in {metric.labels[variant + 1]}"),
            blocks.paragraph(" ".join(small), "small"),
            "</div>",
        ]
    )
