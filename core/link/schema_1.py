"""Link version 1. Frozen: links of this shape have been sent, and must open for ever."""

from typing import Literal

from .bounds import Count, Flag, Number, Packed, Several, Text

Verdict = Literal["higher", "lower", "inconclusive", "depends_on_outliers"]


class Recipe(Packed):
    rule: Several[Text | Number | None]  # its name, then its settings
    treatment: Text
    scope: Text
    side: Text
    ignore_zeros: Flag
    log: Flag


class Settings(Packed):
    confidence: Number
    resamples: Count
    seed: Count
    interval: Text
    quantile: Number | None
    split: Several[Number] | None


class Bins(Packed):
    start: Number
    width: Number
    count: Count
    without_zeros: Flag
    log: Literal[0]


class Summary(Packed):
    size: Count
    mean: Number
    median: Number
    std: Number
    box: tuple[Number, Number, Number, Number, Number, Number, Number] | None  # from minimum to maximum
    undrawn: Count
    beyond: Count
    heights: Several[Count]


class Group(Packed):
    name: Text
    missing: Count
    flagged: Count
    lower: Number | None
    upper: Number | None
    before: Summary
    after: Summary


class Effect(Packed):
    control_mean: Number
    test_mean: Number
    difference: Number
    ci_low: Number
    ci_high: Number
    lift: Number | None
    lift_low: Number | None
    lift_high: Number | None
    p_value: Number
    p_adjusted: Number
    significant: Flag


class Outcome(Packed):
    verdict: Verdict
    raw: Effect
    treated: Effect
    variance_saved: Number | None


class Span(Packed):
    difference: Number
    ci_low: Number
    ci_high: Number
    direction: Literal[-1, 0, 1]


class Method(Packed):
    recipe: Recipe
    touched: Number
    effects: Several[Span]


class Finding(Packed):
    treated: Span
    lift: Number | None
    raw_difference: Number
    verdict: Verdict


class Segment(Packed):
    label: Text
    size: Count
    findings: Several[Finding]


class Segments(Packed):
    column: Text
    overall_fences: Flag
    segments: Several[Segment]
    p_differs: Several[Number | None]


class Score(Packed):
    metric: Text
    is_rate: Flag
    recipe: Recipe
    findings: Several[Finding]


class Report(Packed):
    metric: Text
    is_rate: Flag
    unit: Text | None
    per_user: Flag
    covariate: Text | None
    recipe: Recipe
    reason: Text | None
    settings: Settings
    bins: Bins
    groups: Several[Group]
    outcomes: Several[Outcome]
    notices: Several[Text]
    methods: Several[Method]
    title: Text
    note: Text
    lower_is_better: Flag
    segments: Segments | None
    scores: Several[Score]
