"""Small random tables and choices: a remote table agrees with its upload, or both are refused."""

import numpy as np
import pyarrow as pa
import pytest

from core import InputError, Metric, Spec
from core.data import from_frame, load
from tests.summarising.pairs import DAY, START, assert_same_groups, blanked, in_duckdb

FILTERS = [
    "device = a",
    "device != ",
    "x > 0",
    "x != 0",
    "flag = true",
    "joined >= 2026-03-03",
    "user_id != 3",
]


def tables(random):
    def pick(*options):
        return options[random.integers(len(options))]

    def column(cells):
        return blanked(random, cells, pick(0, 0, 0.15))

    size, count = pick(12, 40, 90), pick(10, 60)
    ids = pick(np.arange(size), random.integers(0, size // 2, size))
    users = {
        "user_id": column(pick(ids, ids.astype(str), ids.astype(float))),
        "variant": column(np.array(["control", "test", "other"])[ids % pick(2, 2, 3)]),
        "joined": pa.array(START + (ids % 4) * DAY + pick(0, 1) * ids * np.timedelta64(1, "m")),
        "device": pa.array(np.array(["a", "b", None])[ids // 3 % 3], pa.string()),
        "flag": ids // 2 % 2 > 0,
        "x": column(np.round(random.normal(1, 2, size), pick(0, 2, 9))),
        "y": column(random.integers(0, 9, size)),
    }
    events = {
        "user_id": column(random.integers(0, size, count)),
        "at": column(START + random.integers(0, 8 * 24, count) * np.timedelta64(1, "h")),
        "amount": column(np.round(random.lognormal(0, 1, count), 2) * (random.random(count) < 0.8)),
    }
    is_joined = pick(True, False)
    columns = ["x", "y", "flag", *["amount"] * (3 * is_joined)]
    total = pick("sum", "sum", "count", "any")
    metric = Metric(
        pick(*columns),
        name="metric",
        total=total,
        per=pick(None, "unit", "row") if total == "sum" else None,
        blanks_as_zero=pick(None, True, False),
        denominator=pick(None, None, None, "y"),
        covariate=pick(None, None, None, *columns[::3]),
        where=pick((), (), "device = a", "flag = false", *["amount > 1"] * is_joined),
    )
    spec = Spec(
        group="variant",
        unit=pick("user_id", "user_id", "user_id" if is_joined else "none"),
        date=pick("joined", "none"),
        where=[pick(*FILTERS, *["amount < 3"] * is_joined) for _ in range(pick(0, 0, 1, 2))],
        drop_repeated_rows=pick(True, False),
        total_row=False,
        metrics=[metric],
    )
    return spec, [pa.table(users), *[pa.table(events)] * is_joined]


def loaded(spec, first, events=None):
    try:
        return load(first, spec, events=events)
    except InputError:
        return None


@pytest.mark.parametrize("seed", range(25))
def test_any_table(seed):
    spec, found = tables(np.random.default_rng(seed))
    upload, remote = loaded(spec, *map(from_frame, found)), loaded(spec, *in_duckdb(*found))
    assert (upload is None) == (remote is None)
    if upload is None:
        return
    assert (remote.spec, remote.assignment) == (upload.spec, upload.assignment)
    assert (remote.cohort.removals, remote.notices_of()) == (upload.cohort.removals, upload.notices_of())
    assert_same_groups(upload.experiment, remote.experiment)
    for own, other in zip(upload.experiment.groups, remote.experiment.groups, strict=True):
        if own.covariate is not None:
            assert other.total(other.covariate) == pytest.approx(own.total(own.covariate), abs=1e-9)
    told = {day: [group.size for group in own.groups] for day, own in remote.as_of()}
    assert told in ({}, {day: [group.size for group in own.groups] for day, own in upload.as_of()})
    flags = [(np.ones(len(group.values), bool), group.values) for group in remote.experiment.groups]
    assert len(remote.export(None, flags, limit=3)) <= 3
