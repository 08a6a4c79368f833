"""A version 1 link as today's report, with its figures and verdicts as they were sent."""

import math
from dataclasses import replace

from ..inference.effect import Effect, Outcome
from ..inference.settings import Settings
from ..outliers.recipe import Recipe
from ..outliers.rules import RULES
from ..report.model import Report
from ..report.summary import Bins, Box, GroupSummary, Summary
from ..studies.methods import Method
from ..studies.scorecard import Score
from ..studies.segments import Segment, Segments
from . import schema_1 as wire


def upgrade(sent: wire.Report) -> Report:
    return Report(
        sent.metric,
        bool(sent.is_rate),
        sent.unit,
        bool(sent.per_user),
        sent.covariate,
        recipe(sent.recipe),
        sent.reason,
        Settings(**sent.settings.fields()),
        Bins(sent.bins.start, sent.bins.width, sent.bins.count, bool(sent.bins.without_zeros)),
        tuple(map(_group, sent.groups)),
        tuple(
            Outcome(each.verdict, _effect(each.raw), _effect(each.treated), each.variance_saved)
            for each in sent.outcomes
        ),
        tuple(sent.notices),
        tuple(
            Method(recipe(each.recipe), each.touched, tuple(map(_span, each.effects)))
            for each in sent.methods
        ),
        sent.title,
        sent.note,
        bool(sent.lower_is_better),
        _segments(sent.segments) if sent.segments else None,
        tuple(
            Score(each.metric, bool(each.is_rate), recipe(each.recipe), tuple(map(_finding, each.findings)))
            for each in sent.scores
        ),
    )


def recipe(sent: wire.Recipe) -> Recipe:
    name, *settings = sent.rule
    return Recipe(**sent.fields(rule=RULES[str(name)](*settings)))


def _group(sent: wire.Group) -> GroupSummary:
    return GroupSummary(**sent.fields(before=_summary(sent.before), after=_summary(sent.after)))


def _summary(sent: wire.Summary) -> Summary:
    return Summary(**sent.fields(box=sent.box and Box(*sent.box), heights=tuple(sent.heights)))


def _effect(sent: wire.Effect) -> Effect:
    return Effect(**sent.fields(significant=bool(sent.significant)))


def _span(sent: wire.Span) -> Effect:
    return Effect(
        difference=sent.difference, ci_low=sent.ci_low, ci_high=sent.ci_high, significant=bool(sent.direction)
    )


def _finding(sent: wire.Finding) -> Outcome:
    raw = Effect(difference=sent.raw_difference, ci_low=math.nan, ci_high=math.nan, significant=False)
    return Outcome(sent.verdict, raw, replace(_span(sent.treated), lift=sent.lift))


def _segments(sent: wire.Segments) -> Segments:
    parts = [Segment(each.label, each.size, tuple(map(_finding, each.findings))) for each in sent.segments]
    return Segments(sent.column, bool(sent.overall_fences), tuple(parts), tuple(sent.p_differs))
