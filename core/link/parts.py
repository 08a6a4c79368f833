"""The parts that both versions of the link write alike, as today's values."""

from collections.abc import Sequence
from math import nan

from ..inference.effect import Effect, Outcome
from ..notices import Gravity, Notice
from ..outliers.recipe import Recipe
from ..outliers.rules import RULES
from ..report.summary import Bins, Box, GroupFigures, GroupSummary, Pictures, Summary
from ..studies.methods import Method
from . import schema_1 as wire
from . import schema_2


def recipe(sent: wire.Recipe) -> Recipe:
    name, *settings = sent.rule
    return Recipe(**sent.fields(rule=RULES[str(name)](*settings)))


def effect(sent: wire.Effect) -> Effect:
    return Effect(**sent.fields(significant=bool(sent.significant)))


def method(sent: wire.Method) -> Method:
    return Method(recipe(sent.recipe), sent.touched, tuple(map(_span, sent.effects)))


def finding(sent: wire.Finding | schema_2.Finding) -> Outcome:
    raw = Effect(difference=sent.raw_difference, ci_low=nan, ci_high=nan, significant=False)
    return Outcome(sent.verdict, raw, _span(sent.treated, sent.lift))


def notice(gravity: int, text: str) -> Notice:
    return Notice.of("as_sent", Gravity(gravity), text=text)


def pictures(
    bins: wire.Bins, groups: Sequence[GroupFigures], summaries: Sequence[tuple[wire.Summary, wire.Summary]]
) -> Pictures:
    return Pictures(
        Bins(bins.start, bins.width, bins.count, bool(bins.without_zeros)),
        tuple(
            GroupSummary(**vars(group), before=_summary(before), after=_summary(after))
            for group, (before, after) in zip(groups, summaries, strict=True)
        ),
    )


def _summary(sent: wire.Summary) -> Summary:
    return Summary(**sent.fields(box=sent.box and Box(*sent.box), heights=tuple(sent.heights)))


def _span(sent: wire.Span, lift: float | None = None) -> Effect:
    return Effect(
        difference=sent.difference,
        ci_low=sent.ci_low,
        ci_high=sent.ci_high,
        lift=lift,
        significant=bool(sent.direction),
    )
