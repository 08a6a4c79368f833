"""Seeded tables, loaded both as an upload and in DuckDB, and what must then agree."""

from dataclasses import replace

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from core.data import from_frame, load
from core.inference.cuped import prepare_covariates
from core.inference.estimate import Estimate
from core.inference.noise import Noise
from core.outliers.suggest import suggest
from core.remote import from_native

START = np.datetime64("2026-03-02T00:00:00", "us")
DAY = np.timedelta64(86_400, "s")


def blanked(random, cells, share):
    return pa.array(cells, mask=random.random(len(cells)) < share)


def people(size=20_000, seed=0):
    random = np.random.default_rng(seed)
    habit, views = random.lognormal(3, 1, size), 1 + random.poisson(random.lognormal(2, 1, size))
    return pa.table(
        {
            "user_id": random.permutation(size) + 10**6,
            "variant": blanked(
                random, random.choice(["control", "test", "Test "], size, p=[0.5, 0.4, 0.1]), 0.01
            ),
            "joined": START + random.integers(0, 10 * 86_400, size) * np.timedelta64(1, "s"),
            "device": blanked(random, random.choice(["phone", "desktop", "tablet"], size), 0.05),
            "age": random.integers(18, 80, size),
            "pre_spend": blanked(random, habit, 0.1),
            "revenue": np.round(habit * random.lognormal(0, 0.7, size) * (random.random(size) < 0.4), 2),
            "profit": blanked(random, random.standard_t(3, size) * 10 + 1, 0.03),
            "views": views,
            "clicks": blanked(random, random.binomial(views, random.beta(2, 8, size)), 0.02),
            "converted": random.random(size) < 0.2,
        }
    )


def orders(users, size=30_000, seed=1):
    """Some come before their user joined, and some are of nobody in the test."""
    random = np.random.default_rng(seed)
    level = random.lognormal(3, 0.8, len(users))
    owners = random.choice(len(users), size, p=(own := random.pareto(3, len(users))) / own.sum())
    delay = random.integers(-2 * 86_400, 8 * 86_400, size) * np.timedelta64(1, "s")
    return pa.table(
        {
            "user_id": blanked(
                random,
                users["user_id"].to_numpy()[owners] * random.choice([1, -1], size, p=[0.98, 0.02]),
                0.01,
            ),
            "at": users["joined"].to_numpy()[owners] + delay,
            "status": random.choice(["paid", "refunded"], size, p=[0.9, 0.1]),
            "amount": blanked(random, np.round(level[owners] * random.lognormal(0, 0.6, size), 2), 0.02),
            "items": 1 + random.poisson(2, size),
        }
    )


def sessions(users, size=40_000, seed=2):
    """Several rows a user, a few of them in the other group, and some of guests or of nobody."""
    random = np.random.default_rng(seed)
    rows = users.select(["user_id", "variant", "device", "pre_spend"]).take(
        own := random.integers(0, len(users) // 2, size)
    )
    ids = np.where(random.random(size) < 0.02, "guest", rows["user_id"].to_numpy().astype(str))
    variant = np.where(random.random(size) < 0.005, "test", rows["variant"].to_numpy())
    return pa.table(
        {
            "user_id": blanked(random, ids, 0.02),
            "variant": pa.array(variant, pa.string()),
            "day": (START + random.integers(0, 10, size) * DAY).astype("datetime64[D]"),
            "device": rows["device"],
            "pre_spend": rows["pre_spend"],
            "seconds": blanked(
                random, random.lognormal(3, 1, len(users))[own] * random.lognormal(0, 0.5, size), 0.05
            ),
            "pages": 1 + random.poisson(3, size),
        }
    )


def in_duckdb(*tables):
    connection = duckdb.connect()
    for place, table in enumerate(tables):
        connection.from_arrow(table).create(f"table{place}")
    return [from_native(connection.table(f"table{place}")) for place in range(len(tables))]


def both(spec, table, events=None):
    first, *second = in_duckdb(table, *filter(None, [events]))
    return (
        load(from_frame(table), spec, events=events and from_frame(events)),
        load(first, spec, events=next(iter(second), None)),
    )


def assert_same_groups(rows, counted):
    assert replace(rows, groups=()).__dict__ == replace(counted, groups=()).__dict__
    for own, other in zip(rows.groups, counted.groups, strict=True):
        assert (own.name, own.size, own.missing) == (other.name, other.size, other.missing)
        assert own.unit_count == other.unit_count
        assert other.level == pytest.approx(own.level, rel=1e-9, nan_ok=True)
        assert other.values.max() == pytest.approx(own.values.max())
        assert rows.is_ratio or other.values.min() == pytest.approx(own.values.min())


def errors_apart(rows, counted, settings, recipe=None):
    """How many standard errors lie between the two effects, and the ratio of the two standard errors."""
    recipe = recipe or suggest(rows).recipe
    found = [
        Estimate.of(own, recipe, settings, None if settings.quantile else prepare_covariates(own))
        for own in (rows, counted)
    ]
    errors = [Noise.of(own, 1, settings.quantile).error for own in found]
    return abs(found[0].difference(1) - found[1].difference(1)) / errors[0], errors[1] / errors[0]


def assert_agree(upload, remote, within=0.02):
    assert remote.spec == upload.spec
    assert remote.assignment == upload.assignment
    assert remote.cohort.removals == upload.cohort.removals
    assert (remote.days, remote.offered_metrics) == (upload.days, upload.offered_metrics)
    assert (remote.shared_users, remote.repeated_rows) == (upload.shared_users, upload.repeated_rows)
    for metric in upload.spec.metrics:
        rows, counted = upload.experiment_of(metric), remote.experiment_of(metric)
        assert_same_groups(rows, counted)
        assert remote.notices_of(metric) == upload.notices_of(metric)
        for own, other in zip(upload.tallies_of(metric), remote.tallies_of(metric), strict=True):
            assert replace(own, missing_cells=(), mean=0) == replace(other, mean=0)
        settings = replace(upload.spec.settings, quantile=metric.quantile)
        apart, spread = errors_apart(rows, counted, settings, metric.recipe)
        assert apart < within, metric
        assert spread == pytest.approx(1, abs=0.05), metric
