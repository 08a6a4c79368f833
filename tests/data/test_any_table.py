"""Random tables and choices give a result or an InputError, and every answer settles its question."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from core.data import changed, load
from core.errors import InputError, Question
from core.present import accounting
from core.present.notices import sentences
from core.spec import Spec
from tests.data.building import source, values

CELLS = {
    "user_id": lambda r, n: r.integers(1, r.choice([3, n, 9 * n]) + 1, n),
    "variant": lambda r, n: r.choice(["A", "B", "NULL"], n, p=[0.47, 0.47, 0.06]),
    "order_id": lambda r, n: r.integers(5 * n, size=n) + 100,
    "revenue": lambda r, n: np.round(r.lognormal(3, 1, n), 2) * (r.random(n) < r.choice([0.5, 1])),
    "date": lambda r, n: np.datetime64("2025-03-01") + r.integers(6, size=n).astype("m8[D]"),
    "visitors": lambda r, n: r.integers(50, 99, n),
    "clicks": lambda r, n: r.integers(r.choice([2, 9]), size=n),
    "event": lambda r, n: r.choice(["view", "buy"], n),
    "metric": lambda r, n: r.choice(["speed", "sales"], n),
    "device": lambda r, n: r.choice(["pc", "phone"], n),
}
CHOICES = {
    "per": ["row", "unit"],
    "total": ["sum", "count", "any"],
    "blanks_as_zero": [True, False],
    "keep_shared_users": [True, False],
    "drop_repeated_rows": [True],
    "window_days": [2, None],
    "visitors": [(500, 500), None],
    "control": ["B", "file 2"],
    "groups": [("A", "B"), ("B",)],
    "layout": ["group-column", "file-per-group", "column-per-group", "one-group"],
    "joined": ["events", "visitors", "none"],
    "where": [("revenue > 9",), ("device = pc",), ("date < 2025-03-04",), ("user_id != 2",)],
    **{field: [*CELLS, "none"] for field in ("unit", "count", "date", "covariate", "denominator", "out_of")},
    "metric": [*CELLS, "conversion", "buy"],
}


def table(random, needed):
    size = int(random.choice([2, 9, 60]))
    names = [name for name in CELLS if random.random() < (0.9 if name in needed else 0.3)] or ["clicks"]
    frame = pd.DataFrame({name: CELLS[name](random, size) for name in names}).astype(str)
    return frame.mask(random.random(frame.shape) < random.choice([0, 0, 0.2]), "")


def settled(data, spec, random):
    asked = set()
    while True:
        try:
            return load(data, spec)
        except Question as question:
            assert str(question) not in asked, "the answer did not settle the question"
            asked.add(str(question))
            spec = changed(spec, **{question.field: question.options[random.integers(len(question.options))]})


def use(dataset):
    assert values(load(dataset.source, dataset.spec)) == values(dataset)
    assert all(sentences(dataset.assignment.notices)) and accounting.lines(dataset)
    for metric in (*dataset.spec.metrics, *dataset.offered_metrics):
        with suppress(InputError):
            groups = dataset.experiment_of(metric).groups
            assert all(len(group.values) and np.isfinite(group.values).all() for group in groups)
            assert all(sentences(dataset.notices_of(metric))) and accounting.tally_table(dataset, metric)
            assert all(own.groups[0].size <= groups[0].size for _, own in dataset.as_of(metric))
            treated = [(group.values > 20, group.values) for group in groups]
            assert (
                dataset.export(metric, treated, True, 3).num_rows
                <= 3
                < len(dataset.export_csv(metric, treated))
            )
            dataset.common_to_flagged(metric, treated), dataset.without_flagged_users(metric, treated)
            for column in dataset.segment_columns:
                labels, codes = dataset.segments(column, metric)
                assert codes[groups[0].rows].max() < len(labels)
            assert len(dataset.dates(None, metric)[groups[0].rows]) == len(groups[0].values)


def explore(seed):
    """How many datasets came of one random table and a few random changes."""
    random, found = np.random.default_rng(seed), 0
    tables = [table(random, ("variant", "user_id")), table(random, ("user_id", "revenue"))]
    with suppress(InputError):
        data, spec = source(*tables[: random.integers(1, 3)]), Spec()
        for _ in range(5):
            field = list(CHOICES)[random.integers(len(CHOICES))]
            change = {field: CHOICES[field][random.integers(len(CHOICES[field]))]} if found else {}
            with suppress(InputError):
                dataset = settled(data, changed(spec, **change), random)
                spec, found = dataset.spec, found + 1
                try:
                    use(dataset)
                except InputError as error:
                    pytest.fail(f"seed {seed}: what loaded once was then refused: {error}")
    return found


def test_random_tables_and_choices():
    assert sum(map(explore, range(20))) > 20
