"""Two tables with every awkward trait, and the saved analyses that each engine must get right."""

import operator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache

import numpy as np
import pyarrow as pa
import pytest

from core import IQR, MAD, Bounds, Metric, Percentile, Recipe, Settings, Spec, build_report
from core.outliers.rules import ESD, KNN, QuartileSD, ZScore
from core.saved import from_toml, to_toml

USERS, ORDERS = 20_000, 15_000
SPEND = 'net.spend "€"; -- %s {0} `x`'
HOSTILE = "O'Hara\\'; DROP TABLE users; -- %s"
CAP = Recipe(Percentile(0, 99), "cap", scope="pooled")
RESAMPLES = 4000
# In standard errors: four deviations of the gap between two runs' ends, each off by 2.67 / sqrt(resamples).
MONTE_CARLO = 4 * 2.67 * (2 / RESAMPLES) ** 0.5


def _instants(seconds):
    return pa.array(np.datetime64("2024-10-28", "us") + seconds.astype("m8[s]"), pa.timestamp("us", "UTC"))


def _money(values, blank):
    cents = [None if none else Decimal(f"{own:.2f}") for own, none in zip(values, blank, strict=True)]
    return pa.array(cents, pa.decimal128(12, 2))


@cache
def tables():
    """The days span the end of summer time in America, and no engine's session is in UTC."""
    random = np.random.default_rng(17)

    def rarely(share, size=USERS):
        return random.random(size) < share

    arm, taste = random.integers(0, 2, USERS), random.lognormal(0, 0.8, USERS)
    joined, views = random.integers(0, 10 * 86_400, USERS), 1 + random.poisson(6 * taste)
    ids = 2**60 + random.permutation(USERS)
    users = {
        "user_id": ids,
        "variant": pa.array(np.array(["control", "test"])[arm], mask=rarely(0.002)),
        "joined": _instants(joined),
        "country": pa.array(random.choice(["DE", "US", HOSTILE], USERS), mask=rarely(0.02)),
        "plan": random.choice(["basic", "plus", "pro"], USERS),
        "revenue": _money(taste * random.lognormal(3 + 0.06 * arm, 1) * rarely(0.3), rarely(0.01)),
        SPEND: pa.array(10 * taste + 5 * random.standard_t(3, USERS) - 14 + 0.3 * arm, mask=rarely(0.01)),
        "before": pa.array(10 * taste + random.normal(0, 3, USERS), mask=rarely(0.05)),
        "converted": pa.array(rarely(0.1 + 0.01 * arm), mask=rarely(0.01)),
        "views": pa.array(views, pa.int32()),
        "clicks": pa.array(random.binomial(views, 0.2 + 0.01 * arm), pa.int16()),
    }
    buyers = random.choice(USERS, ORDERS, p=taste / taste.sum())
    refunded = np.where(rarely(0.03, ORDERS), -1, 1)
    orders = {
        "user_id": pa.array(np.where(rarely(0.01, ORDERS), 7, ids[buyers]), mask=rarely(0.005, ORDERS)),
        "ordered": _instants(joined[buyers] + random.integers(-86_400, 6 * 86_400, ORDERS)),
        "amount": _money(refunded * taste[buyers] * random.lognormal(3, 0.7, ORDERS), rarely(0.01, ORDERS)),
        "items": pa.array(1 + random.poisson(1, ORDERS), pa.int32()),
        "channel": random.choice(["app", "web"], ORDERS),
    }
    # A row for each visit. Some users are in both groups, and some rows are there twice.
    visitors = random.integers(0, USERS // 4, USERS)
    visits = {
        "user_id": [f"u-{own}" for own in visitors],
        "variant": np.array(["control", "test"])[arm[visitors] ^ rarely(0.002)],
        "seen": _instants(joined),
        "seconds": taste[visitors] * random.lognormal(3, 0.5, USERS),
        "device": np.array(["phone", "desk"])[visitors % 2],
    }
    found = {"users": pa.table(users), "orders": pa.table(orders), "visits": pa.table(visits)}
    found["repeated"] = pa.concat_tables([found["visits"], found["visits"][:2000]])
    return found


@dataclass(frozen=True)
class Case:
    metrics: list
    choices: dict = field(default_factory=dict)
    table: str = "users"
    events: str | None = None
    settings: dict = field(default_factory=dict)

    @property
    def saved(self):
        choices = {"group": "variant", "unit": "user_id", "date": "none"} | self.choices
        settings = Settings(resamples=RESAMPLES, **self.settings)
        return to_toml(Spec(metrics=self.metrics, settings=settings, **choices))

    def report(self, stored):
        """`stored` gives a table by its name."""
        events = self.events and stored(self.events)
        return build_report(stored(self.table), spec=from_toml(self.saved), events=events)


RULES = {
    "percentile": Recipe(Percentile(1, 99), "remove"),
    "iqr": Recipe(IQR(3), "cap", scope="pooled"),
    "quartile-sd": Recipe(QuartileSD(2), "remove", side="upper"),
    "z-score": Recipe(ZScore(3), "cap"),
    "mad": Recipe(MAD(), "remove", scope="pooled"),
    "esd": Recipe(ESD(), "remove"),
    "knn": Recipe(KNN(), "remove"),
    "bounds": Recipe(Bounds(-20, 50), "cap"),
}
PER_USER = {"per": "unit", "blanks_as_zero": True}
CASES = {
    "kinds": Case(
        [
            Metric("revenue", recipe=CAP),
            Metric("converted", role="guardrail", better="higher"),
            Metric("clicks", denominator="views", recipe=CAP, name="click rate"),
            Metric(SPEND, quantile=0.5, name="median"),
            Metric(
                "revenue",
                blanks_as_zero=True,
                name="logs",
                recipe=Recipe(IQR(), "cap", ignore_zeros=True, log=True),
            ),
        ]
    ),
    "successes": Case([Metric("clicks", out_of="views")]),
    "rules": Case([Metric(SPEND, name=name, recipe=recipe) for name, recipe in RULES.items()]),
    "covariate": Case([Metric(SPEND, covariate="before", recipe=CAP)]),
    "filters": Case(
        [Metric("revenue", recipe=CAP)],
        {
            "where": [
                f"country = {HOSTILE}",
                "plan != pro",
                f"{SPEND} > -15.5",
                "views <= 30",
                "joined < 2024-11-05",
            ]
        },
    ),
    "segments": Case([Metric("revenue", recipe=CAP)], {"segment": "country"}),
    "three groups": Case([Metric("views", recipe=CAP)], {"group": "plan", "control": "plus", "unit": "none"}),
    "broken split": Case([Metric("converted")], settings={"split": (0.6, 0.4)}),
    "running": Case(
        [Metric("revenue", recipe=CAP)],
        {"date": "joined"},
        settings={"running": True, "planned_users": 40_000},
    ),
    "events": Case(
        [
            Metric("amount", recipe=CAP, **PER_USER),
            Metric("amount", total="any", name="conversion", **PER_USER),
            Metric(
                "amount", total="count", name="in the app", where=["channel = app"], recipe=CAP, **PER_USER
            ),
            Metric("amount", per="row", name="order value", recipe=CAP),
            Metric("amount", denominator="items", name="price", recipe=CAP, **PER_USER),
        ],
        {"date": "joined", "event_date": "ordered", "window_days": 4},
        events="orders",
    ),
    "repeat users": Case(
        [Metric("seconds", per="row", recipe=CAP), Metric("seconds", per="unit", name="in all", recipe=CAP)],
        {"segment": "device"},
        "visits",
    ),
    "repeated rows": Case(
        [Metric("seconds", per="unit", recipe=CAP)], {"drop_repeated_rows": True}, "repeated"
    ),
}


@cache
def from_rows(name):
    return CASES[name].report(tables().get)


def assert_agree(found, expected):
    assert found.assignment == expected.assignment
    assert found.standing == expected.standing
    for metric, reference in zip(found.metrics, expected.metrics, strict=True):
        assert (metric.problem, reference.problem) == (None, None)
        described = operator.attrgetter("name", "kind", "group_names", "recipe", "covariate", "per_user")
        assert described(metric) == described(reference)
        for group, same in zip(metric.groups, reference.groups, strict=True):
            counts = operator.attrgetter("size", "missing")
            assert counts(group) == counts(same), metric.name
        is_exact = metric.kind != "quantile" and not metric.covariate
        _assert_outcomes(metric.outcomes, reference.outcomes, metric.name, is_exact)
    if expected.segments:
        for part, same in zip(found.segments.segments, expected.segments.segments, strict=True):
            assert (part.label, part.size) == (same.label, same.size)
            _assert_outcomes(part.findings, same.findings, part.label, is_exact=True)
    if expected.course:
        assert (found.course.first_day, found.course.days) == (
            expected.course.first_day,
            expected.course.days,
        )
        for track, same in zip(found.course.tracks, expected.course.tracks, strict=True):
            for value, other, low, high in zip(track.values, same.values, same.lows, same.highs, strict=True):
                assert value == pytest.approx(other, abs=0.02 * (high - low) if low and high else 0.01)


def _assert_outcomes(outcomes, references, name, is_exact):
    for outcome, reference in zip(outcomes, references, strict=True):
        if is_exact:
            means = operator.attrgetter("control_mean", "test_mean")
            assert means(outcome.raw) == pytest.approx(means(reference.raw), rel=1e-9), name
        for effect, same in ((outcome.raw, reference.raw), (outcome.treated, reference.treated)):
            assert effect.difference == pytest.approx(same.difference, abs=0.02 * same.error), name
            stretch = (same.ci_high - same.ci_low) / (2 * 1.96)
            ends = operator.attrgetter("ci_low", "ci_high")
            assert ends(effect) == pytest.approx(ends(same), abs=MONTE_CARLO * stretch), name
        assert (outcome.verdict == "unreliable") == (reference.verdict == "unreliable")
