"""A version 2 link as today's report."""

from dataclasses import replace
from math import nan

from ..assignment import Assignment, Check
from ..inference.effect import Outcome
from ..inference.settings import Settings
from ..metrics import Metric
from ..notices import Gravity
from ..report.decision import Decision
from ..report.model import Report
from ..report.results import MetricResult
from ..report.summary import GroupFigures
from ..report.worth import Traffic
from ..spec import Spec
from ..studies.running import Course, Standing, Track
from ..studies.segments import Segment, Segments
from . import parts
from . import schema_2 as wire

UNMEASURED = "The sender's data gave no result for this metric."


def read(sent: wire.Report) -> Report:
    settings = Settings(**sent.settings.fields(running=bool(sent.settings.running)))
    primary, *others = (_metric(each, sent.group_names, settings) for each in sent.metrics)
    pictures = parts.pictures(sent.bins, primary.groups, sent.summaries)
    design = sent.design.fields(keep_shared_users=_maybe(sent.design.keep_shared_users))
    return Report(
        metrics=(
            replace(primary, pictures=pictures, methods=tuple(map(parts.method, sent.methods))),
            *others,
        ),
        assignment=_assignment(sent.assignment),
        reusable=Spec(**design, metrics=list(map(_reusable, sent.metrics)), settings=settings),
        decisions=tuple(
            Decision(each.action, each.reason, tuple(each.guardrails)) for each in sent.decisions
        ),
        best_is_clear=_maybe(sent.best_is_clear),
        traffic=Traffic(sent.traffic[0], bool(sent.traffic[1])) if sent.traffic else None,
        standing=_standing(sent.standing) if sent.standing else None,
        course=_course(sent.course) if sent.course else None,
        segments=_segments(sent.segments) if sent.segments else None,
        is_example=bool(sent.is_example),
        title=sent.title,
        note=sent.note,
    )


def _maybe(flag: int | None) -> bool | None:
    return None if flag is None else bool(flag)


def _metric(sent: wire.Metric, names: list[str], settings: Settings) -> MetricResult:
    return MetricResult(
        name=sent.name,
        group_names=tuple(names),
        settings=replace(settings, quantile=sent.quantile),
        role=sent.role,
        better=sent.better,
        is_rate=bool(sent.is_rate),
        denominator=sent.denominator,
        each=sent.each,
        per_user=bool(sent.per_user),
        unit=sent.unit,
        currency=sent.currency,
        covariate=sent.covariate,
        recipe=parts.recipe(sent.recipe),
        suggested_for=parts.notice(Gravity.DETAIL, sent.suggested_for) if sent.suggested_for else None,
        groups=tuple(
            GroupFigures(name, **group.fields()) for name, group in zip(names, sent.groups, strict=False)
        ),
        outcomes=tuple(map(_outcome, sent.outcomes)),
        cut_shares=tuple(each.cut_share for each in sent.outcomes),
        notices=tuple(parts.notice(*each) for each in sent.notices),
        problem=None if sent.outcomes else UNMEASURED,
    )


def _reusable(sent: wire.Metric) -> Metric:
    return Metric(
        **sent.source.fields(blanks_as_zero=_maybe(sent.source.blanks_as_zero)),
        name=sent.name,
        role=sent.role,
        better=sent.better,
        denominator=None if sent.source.out_of else sent.denominator,
        quantile=sent.quantile,
        recipe=parts.recipe(sent.recipe) if sent.outcomes else None,
        covariate=sent.covariate,
    )


def _outcome(sent: wire.Outcome) -> Outcome:
    share, plain_raw = (
        nan if sent.share_higher is None else sent.share_higher,
        sent.plain_raw or sent.plain_treated,
    )
    return Outcome(
        sent.verdict,
        parts.effect(sent.raw or sent.treated),
        replace(parts.effect(sent.treated), share_higher=share),
        sent.variance_saved,
        opposed_by=sent.opposed_by,
        plain_raw=parts.effect(plain_raw) if plain_raw else None,
        plain_treated=parts.effect(sent.plain_treated) if sent.plain_treated else None,
    )


def _assignment(sent: wire.Assignment) -> Assignment:
    return Assignment(
        users=None if sent.users is None else tuple(sent.users),
        checks=tuple(Check(*each) for each in sent.checks),
        is_broken=bool(sent.is_broken),
        lacks_visitors=bool(sent.lacks_visitors),
        first_day=sent.first_day,
        last_day=sent.last_day,
        filtered=tuple(sent.filtered),
        notices=tuple(parts.notice(*each) for each in sent.notices),
    )


def _standing(sent: wire.Standing) -> Standing:
    hopeless, overstated = (tuple(map(bool, flags)) for flags in (sent.hopeless, sent.overstated))
    return Standing(**sent.fields(running=bool(sent.running), hopeless=hopeless, overstated=overstated))


def _course(sent: wire.Course) -> Course:
    tracks = tuple(Track(*map(tuple, curves)) for curves in sent.tracks)
    return Course(sent.first_day, tuple(sent.days), tracks, bool(sent.relative), bool(sent.watched))


def _segments(sent: wire.Segments) -> Segments:
    each = [Segment(label, size, tuple(map(parts.finding, found))) for label, size, found in sent.segments]
    return Segments(sent.column, bool(sent.overall_fences), tuple(each), tuple(sent.p_differs))
