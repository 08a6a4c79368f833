"""Bins give back values that no analysis can tell from the real ones."""

import numpy as np
import pyarrow as pa
import pytest

from core import IQR, Metric, Percentile, Recipe, Settings, Spec
from core.data import load
from core.summarising.rounding import Rounded, deal
from tests.summarising.pairs import assert_same_groups, both, errors_apart, in_duckdb

SHAPES = {
    "skewed": lambda random, size: random.lognormal(3, 1.2, size),
    "cents": lambda random, size: np.round(random.lognormal(4, 0.6, size), 2),
    "mostly zero": lambda random, size: (
        np.round(random.lognormal(3, 1, size), 2) * (random.random(size) < 0.2)
    ),
    "both signs": lambda random, size: random.standard_t(3, size),
    "far from zero": lambda random, size: random.standard_t(4, size) - 1e7,
    "large and whole": lambda random, size: np.round(random.lognormal(9, 0.3, size)),
    "tiny": lambda random, size: random.lognormal(-40, 1, size),
}
SPEC = Spec(group="variant", unit="none", metrics=[Metric("x")])


def table(shape, size, seed=0):
    random = np.random.default_rng(seed)
    return pa.table({"variant": random.choice(["control", "test"], size), "x": SHAPES[shape](random, size)})


@pytest.mark.parametrize("shape", SHAPES)
def test_effects_stay_within_a_fiftieth_of_their_error(shape):
    rows, counted = (own.experiment for own in both(SPEC, table(shape, 300_000)))
    assert_same_groups(rows, counted)
    for recipe in (None, Recipe(Percentile(1, 99), "cap"), Recipe(IQR(), treatment="remove")):
        assert errors_apart(rows, counted, Settings(), recipe)[0] < 0.02
    assert errors_apart(rows, counted, Settings(quantile=0.9))[0] < 0.02


def test_the_extremes_are_exact():
    rows, counted = (own.experiment.groups[0].sample for own in both(SPEC, table("skewed", 100_000)))
    ranks = np.r_[:100, rows.size - 100 : rows.size]
    assert counted.value_at(ranks) == pytest.approx(rows.value_at(ranks), rel=1e-12)


def test_ten_times_the_rows_return_at_most_twice_as_many():
    returned = []
    for size in (100_000, 1_000_000):
        (remote,) = in_duckdb(table("skewed", size))
        load(remote, SPEC)
        returned.append(remote.traffic.rows)
    assert returned[1] < 2 * returned[0] < 60_000


def binned(values, keys):
    parts = [values[keys == key] for key in np.unique(keys)]
    return Rounded(*(np.array([how(own) for own in parts]) for how in (len, np.sum, np.min, np.max)))


@pytest.mark.parametrize("seed", range(6))
def test_each_bin_keeps_its_count_its_sum_and_its_ends(seed):
    values = np.round(np.random.default_rng(seed).normal(0, 30, 5000), seed)
    bins = binned(values, np.floor(values / 7))
    rebuilt = np.repeat(*bins.values())
    again = binned(rebuilt, np.floor(rebuilt / 7))
    for figure in ("counts", "sums", "lows", "highs"):
        assert getattr(again, figure) == pytest.approx(getattr(bins, figure), abs=1e-8)


def test_dealt_cells_keep_their_counts_and_vary_as_the_real_ones():
    random = np.random.default_rng(0)
    values, buckets = random.random(200_000), random.integers(0, 500, 200_000)
    cells = binned(values, buckets)
    origins, dealt, counts = deal(*np.unique(values, return_counts=True), cells, np.zeros(500), 16)
    assert np.array_equal(np.repeat(dealt, counts), np.sort(values))
    assert np.array_equal(np.bincount(origins, counts), cells.counts)
    means = np.bincount(origins, dealt * counts) / cells.counts
    assert means.std() == pytest.approx(cells.means.std(), rel=0.3)
    assert np.corrcoef(means, cells.means)[0, 1] > 0.9
