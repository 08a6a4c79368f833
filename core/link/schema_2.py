"""Link version 2. Sent links must open for ever, so a field may only be added: last, and with a default.

Older readers pass over such a field. If that would mislead them, or a `Literal` gains a value, links that
use it state a higher `revision`, and older readers then ask for a newer Trimtab.
"""

from datetime import date
from typing import Annotated, Literal

from msgspec import Meta

from .bounds import Count, Flag, Number, Packed, Several, Text
from .schema_1 import Bins, Effect, Method, Recipe, Span, Summary

REVISION = 0

Verdict = Literal["higher", "lower", "inconclusive", "depends_on_outliers", "unreliable"]
Notice = tuple[Literal[0, 1, 2], Text]  # its gravity and its sentence


class Settings(Packed):
    confidence: Number
    resamples: Count
    seed: Count
    interval: Text
    split: Several[Number] | None
    running: Flag
    planned_users: Count | None


class Group(Packed):
    size: Count
    mean: Number
    missing: Count
    flagged: Count
    lower: Number | None
    upper: Number | None


class Outcome(Packed):
    verdict: Verdict
    treated: Effect
    raw: Effect | None  # None when it is the treated one
    share_higher: Number | None
    cut_share: Number | None
    opposed_by: Literal["largest", "smallest"] | None
    variance_saved: Number | None
    plain_treated: Effect | None
    plain_raw: Effect | None  # None when it is the treated one


class Source(Packed):
    """How a metric was taken from its table, so that a reader can do the same."""

    column: Text | None
    per: Literal["row", "unit"] | None
    total: Literal["sum", "count", "any"]
    blanks_as_zero: Flag | None
    out_of: Text | None


class Metric(Packed):
    name: Text
    role: Literal["primary", "guardrail", "secondary"]
    better: Literal["higher", "lower"] | None
    is_rate: Flag
    per_user: Flag
    quantile: Number | None
    denominator: Text | None
    each: Text | None
    unit: Text | None
    currency: Text | None
    covariate: Text | None
    source: Source
    recipe: Recipe
    suggested_for: Text | None
    groups: Several[Group]
    outcomes: Several[Outcome]  # none when it could not be measured
    notices: Several[Notice]


class Assignment(Packed):
    users: Several[Count] | None
    checks: Several[
        tuple[
            Literal["split", "steady_split", "shared_users", "repeated_rows"],
            Literal["passed", "failed", "not_checked"],
        ]
    ]
    is_broken: Flag
    lacks_visitors: Flag
    first_day: date | None
    last_day: date | None
    filtered: Several[Text]
    notices: Several[Notice]


class Design(Packed):
    group: Text | None
    unit: Text | None
    keep_shared_users: Flag | None
    window_days: Number | None


class Decision(Packed):
    action: Literal["ship", "do_not_ship", "keep_running", "undecided", "fix_the_test"]
    reason: Literal[
        "broken_assignment",
        "buyers_only",
        "guardrail_harmed",
        "worse",
        "direction_unknown",
        "depends_on_outliers",
        "no_clear_difference",
        "guardrail_in_doubt",
        "better",
    ]
    guardrails: Several[Count]


class Standing(Packed):
    users: Count
    planned_users: Count | None
    running: Flag
    end: date | None
    hopeless: Several[Flag]
    overstated: Several[Flag]


Curve = Several[Number | None]


class Course(Packed):
    first_day: date
    days: Several[Count]
    tracks: Several[tuple[Curve, Curve, Curve]]  # values, lows and highs
    relative: Flag
    watched: Flag


class Finding(Packed):
    treated: Span
    lift: Number | None
    raw_difference: Number
    verdict: Verdict


class Segments(Packed):
    column: Text
    overall_fences: Flag
    segments: Several[tuple[Text, Count, Several[Finding]]]  # label, size and findings
    p_differs: Several[Number | None]


class Head(Packed):
    revision: Count


class Report(Head):
    settings: Settings
    group_names: Several[Text]
    metrics: Several[Metric]
    # The primary metric's charts, with each group before and after, and its other methods.
    bins: Bins
    summaries: Several[tuple[Summary, Summary]]
    methods: Several[Method]
    assignment: Assignment
    design: Design
    decisions: Annotated[list[Decision], Meta(min_length=1, max_length=400)]
    best_is_clear: Flag | None
    traffic: tuple[Number, Flag] | None  # users a day, and whether they were typed
    standing: Standing | None
    course: Course | None
    segments: Segments | None
    is_example: Flag
    title: Text
    note: Text
