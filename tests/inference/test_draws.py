"""Counts drawn for many values, against the exact distributions."""

import numpy as np
import pytest
from scipy import stats

from core import Bounds, Group, Recipe
from core.inference.cells import Cells
from core.inference.draws import resampled_counts, split_counts
from core.inference.statistic import treated_statistic
from core.inference.unit_draws import WEIGHTS_AT_ONCE, UnitDraws
from tests import plain

SIZES = np.array([1, 1, 2, 5, 20, 49, 50, 120, 600, 2500, 2500, 3152])
TOTAL, DRAWS = 9000, 40_000


def assert_follow(counts, total, distribution):
    assert (counts.sum(axis=0) == total).all()
    for size, drawn in zip(SIZES, counts, strict=True):
        values, seen = np.unique(drawn, return_counts=True)
        assert (values == np.rint(values)).all()
        assert np.abs(np.cumsum(seen) / DRAWS - distribution(size).cdf(values)).max() < 0.01


def test_resampled_counts_are_multinomial(random):
    counts = resampled_counts(random, SIZES, DRAWS)
    assert_follow(counts, TOTAL, lambda size: stats.binom(TOTAL, size / TOTAL))
    values = np.repeat(np.geomspace(500, 1, len(SIZES)), SIZES)
    means = np.geomspace(500, 1, len(SIZES)) @ counts / TOTAL
    assert means.std() == pytest.approx(values.std() / TOTAL**0.5, rel=0.015)
    assert stats.skew(means) == pytest.approx(stats.skew(values) / TOTAL**0.5, abs=0.04)


@pytest.mark.parametrize("first", [4500, 6400])
def test_split_counts_are_hypergeometric(first, random):
    counts = split_counts(random, SIZES, first, DRAWS)
    assert (counts <= SIZES[:, None]).all()
    assert_follow(counts, first, lambda size: stats.hypergeom(TOTAL, size, first))


def test_weights_dealt_anew_give_independent_resamples_of_many_users(random):
    values = random.lognormal(0, 1.5, 8000)
    group = Group("Control", values, units=np.arange(8000) // 2)
    draws = UnitDraws(Cells.of(group.sample), random, [group], [np.empty((0, 8000))])
    means = np.concatenate([draws.resample(2000).mean() for _ in range(5)])
    users = values.reshape(-1, 2).mean(axis=1)
    assert means.std() == pytest.approx(users.std() / 4000**0.5, rel=0.05)
    assert stats.skew(means) == pytest.approx(stats.skew(users) / 4000**0.5, abs=0.1)
    assert abs(np.corrcoef(means[:-WEIGHTS_AT_ONCE], means[WEIGHTS_AT_ONCE:])[0, 1]) < 0.04


def test_many_rows_are_tabulated_in_pieces_to_the_same_draws(random, monkeypatch):
    group = Group("Control", random.lognormal(0, 1.5, 8000), units=np.arange(8000) // 2)

    def means(rows_at_once):
        monkeypatch.setattr("core.inference.unit_draws.ROWS_AT_ONCE", rows_at_once)
        draws = UnitDraws(Cells.of(group.sample), np.random.default_rng(0), [group], [np.empty((0, 8000))])
        assert draws.observed().mean() == pytest.approx(group.values.mean())
        return draws.resample(100).mean()

    assert means(1700) == pytest.approx(means(8000))


@pytest.mark.parametrize("treatment", ["remove", "cap", "mean"])
@pytest.mark.parametrize("fences", [(-2.5, 4.0), (1.0, 7.25), (-np.inf, -1.0)])
def test_cells_between_fences_give_the_exact_treated_mean(treatment, fences, random):
    values = np.append(np.round(random.normal(2, 3, 5999)), 1e15)
    group = Group("Control", values, units=np.arange(6000) // 2)
    cells = Cells.between(group.sample, [fences, (-np.inf, np.inf)])
    observed = UnitDraws(cells, random, [group], [np.empty((0, 6000))]).observed()
    recipe = Recipe(Bounds(*fences), treatment, ignore_zeros=True)
    assert len(cells.sizes) <= 6
    assert treated_statistic(observed, recipe, fences, None) == pytest.approx(
        plain.apply(values, recipe, fences).mean(), rel=1e-12
    )


@pytest.mark.parametrize("distinct", [1, 2, 300, 40_000])
def test_each_value_is_found_in_the_cell_that_holds_it(distinct, random):
    values = random.choice(random.normal(0, 1, distinct), 40_000)
    cells = Cells.of(Group("a", values).sample, exact_up_to=300)
    assert np.array_equal(cells.holding(values), np.digitize(values, cells.first_values) - 1)
