"""A version 1 link as today's report, with its figures and verdicts as they were sent, and no decision."""

from dataclasses import replace

from ..inference.effect import Outcome
from ..inference.settings import Settings
from ..metrics import Metric
from ..notices import Gravity, Notice
from ..report.model import Report
from ..report.results import MetricResult
from ..report.summary import GroupFigures
from ..spec import Spec
from ..studies.segments import Segment, Segments
from . import parts
from . import schema_1 as wire

# Version 1 gave notices no gravity. These phrases mark the ones that change no decision.
DETAILS = (
    "is small for data this skewed",
    "Missing values were left out",
    "The lift in percent",
    "The nearest-neighbour rule cannot be refitted",
    "The ESD test was rerun",
    "Blanks were counted as zero",
)


def read(sent: wire.Report) -> Report:
    groups = tuple(
        GroupFigures(
            each.name, each.before.size, each.before.mean, each.missing, each.flagged, each.lower, each.upper
        )
        for each in sent.groups
    )
    primary = MetricResult(
        name=sent.metric,
        group_names=tuple(group.name for group in groups),
        settings=Settings(**sent.settings.fields()),
        better="lower" if sent.lower_is_better else "higher",
        is_rate=bool(sent.is_rate),
        each="user" if sent.per_user else None,
        per_user=bool(sent.per_user),
        unit=sent.unit,
        covariate=sent.covariate,
        recipe=parts.recipe(sent.recipe),
        suggested_for=parts.notice(Gravity.DETAIL, sent.reason) if sent.reason else None,
        groups=groups,
        outcomes=tuple(
            Outcome(each.verdict, parts.effect(each.raw), parts.effect(each.treated), each.variance_saved)
            for each in sent.outcomes
        ),
        cut_shares=(None,) * len(sent.outcomes),
        notices=tuple(map(_notice, sent.notices)),
        pictures=parts.pictures(sent.bins, groups, [(each.before, each.after) for each in sent.groups]),
        methods=tuple(map(parts.method, sent.methods)),
    )
    reusable = Metric(
        sent.metric,
        better=primary.better,
        quantile=sent.settings.quantile,
        recipe=primary.recipe,
        covariate=sent.covariate,
        per="unit" if sent.per_user else None,
    )
    return Report(
        metrics=(primary, *(_score(each, primary) for each in sent.scores)),
        reusable=Spec(unit=sent.unit, metrics=[reusable], settings=replace(primary.settings, quantile=None)),
        segments=_segments(sent.segments) if sent.segments else None,
        title=sent.title,
        note=sent.note,
    )


def _notice(text: str) -> Notice:
    return parts.notice(Gravity.DETAIL if any(each in text for each in DETAILS) else Gravity.CAUTION, text)


def _score(sent: wire.Score, primary: MetricResult) -> MetricResult:
    return MetricResult(
        name=sent.metric,
        group_names=primary.group_names,
        settings=replace(primary.settings, quantile=None),
        role="secondary",
        is_rate=bool(sent.is_rate),
        recipe=parts.recipe(sent.recipe),
        outcomes=tuple(map(parts.finding, sent.findings)),
        cut_shares=(None,) * len(sent.findings),
    )


def _segments(sent: wire.Segments) -> Segments:
    each = [
        Segment(part.label, part.size, tuple(map(parts.finding, part.findings))) for part in sent.segments
    ]
    return Segments(sent.column, bool(sent.overall_fences), tuple(each), tuple(sent.p_differs))
