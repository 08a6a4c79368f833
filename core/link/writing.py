"""A report in the shape of the newest link."""

from dataclasses import astuple
from datetime import date
from math import isfinite
from typing import Any

from ..formats import kept
from ..inference.effect import Effect, Outcome
from ..metrics import Metric
from ..notices import Notice
from ..outliers.recipe import Recipe
from ..present.notices import sentence
from ..report.model import Report
from ..report.results import MetricResult
from ..studies.running import Course
from ..studies.segments import Segments
from . import schema_1, schema_2
from .bounds import Packed

CHART_DIGITS = 3


def packed(report: Report) -> list[Any]:
    primary, pictures = report.primary, report.primary.pictures
    assert pictures is not None
    return _fields(
        schema_2.Report,
        report,
        revision=schema_2.REVISION,
        settings=_fields(schema_2.Settings, report.settings, exact=True),
        group_names=primary.group_names,
        metrics=list(map(_metric, report.metrics, report.reusable.metrics, strict=True)),
        bins=_fields(schema_1.Bins, pictures.bins, exact=True),
        summaries=[
            [_plain(astuple(each)) for each in (group.before, group.after)] for group in pictures.groups
        ],
        methods=[
            [_recipe(method.recipe), kept(method.touched), list(map(_span, method.effects))]
            for method in primary.methods
        ],
        assignment=_fields(
            schema_2.Assignment,
            report.assignment,
            checks=[[check.name, check.status] for check in report.assignment.checks],
        ),
        design=_fields(schema_2.Design, report.reusable),
        decisions=[_fields(schema_2.Decision, each) for each in report.decisions],
        traffic=report.traffic and _plain(astuple(report.traffic)),
        standing=report.standing and _fields(schema_2.Standing, report.standing),
        course=report.course and _course(report.course),
        segments=report.segments and _segments(report.segments),
    )


def _fields(schema: type[Packed], value: object, *, exact: bool = False, **given: Any) -> list[Any]:
    """The schema's fields in order: those given as they are, and the others from the value's attributes."""
    return [
        given[name] if name in given else _plain(getattr(value, name), exact)
        for name in schema.__struct_fields__
    ]


def _plain(value: Any, exact: bool = False) -> Any:
    """Figures are rounded as every screen rounds them. Settings and the axis stay exact."""
    match value:
        case bool():
            return int(value)
        case float() if not isfinite(value):
            return None
        case float():
            rounded = float(value) if exact else kept(value)
            return int(rounded) if rounded.is_integer() and abs(rounded) < 1e9 else rounded
        case tuple() | list():
            return [_plain(item, exact) for item in value]
        case date():
            return value.isoformat()
        case Notice():
            return [int(value.gravity), sentence(value)]
    return value


def _recipe(recipe: Recipe) -> list[Any]:
    return _fields(
        schema_1.Recipe, recipe, rule=[recipe.rule.name, *_plain(astuple(recipe.rule), exact=True)]
    )


def _metric(metric: MetricResult, source: Metric) -> list[Any]:
    return _fields(
        schema_2.Metric,
        metric,
        quantile=metric.settings.quantile,
        source=_fields(schema_2.Source, source),
        recipe=_recipe(metric.recipe),
        suggested_for=metric.suggested_for and sentence(metric.suggested_for),
        groups=[_fields(schema_2.Group, group) for group in metric.groups],
        outcomes=list(map(_outcome, metric.outcomes, metric.cut_shares, strict=True)),
    )


def _outcome(outcome: Outcome, cut_share: float | None) -> list[Any]:
    treated, raw, plain_treated, plain_raw = (
        effect and _fields(schema_1.Effect, effect)
        for effect in (outcome.treated, outcome.raw, outcome.plain_treated, outcome.plain_raw)
    )
    return _fields(
        schema_2.Outcome,
        outcome,
        treated=treated,
        raw=None if raw == treated else raw,
        share_higher=_plain(outcome.treated.share_higher),
        cut_share=_plain(cut_share),
        plain_treated=plain_treated,
        plain_raw=None if plain_raw == plain_treated else plain_raw,
    )


def _span(effect: Effect) -> list[Any]:
    return _fields(schema_1.Span, effect)


def _course(course: Course) -> list[Any]:
    def curve(points: tuple[float | None, ...]) -> list[float | None]:
        return [None if point is None else float(f"{point:.{CHART_DIGITS}g}") for point in points]

    tracks = [[curve(track.values), curve(track.lows), curve(track.highs)] for track in course.tracks]
    return _fields(schema_2.Course, course, tracks=tracks)


def _segments(split: Segments) -> list[Any]:
    def finding(outcome: Outcome) -> list[Any]:
        return [
            _span(outcome.treated),
            *_plain([outcome.treated.lift, outcome.raw.difference, outcome.verdict]),
        ]

    parts = [[part.label, part.size, list(map(finding, part.findings))] for part in split.segments]
    return _fields(schema_2.Segments, split, segments=parts)
