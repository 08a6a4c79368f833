"""A seeded slice of the simulations in `benchmarks/`. Limits are the target plus three simulation errors."""

import math

import pytest

from benchmarks import design_error_rates as designs
from benchmarks import error_rates
from benchmarks.simulation import average


def ceiling(runs, target=0.05):
    return target + 3 * math.sqrt(target * (1 - target) / runs)


@pytest.mark.parametrize(
    ("shape", "sizes"),
    [("lognormal σ=1", (1000, 1000)), ("lognormal σ=2", (30, 30)), ("95% zeros", (1800, 200))],
)
def test_defaults_keep_their_error_rate_where_cleaning_then_testing_does_not(shape, sizes):
    ours, usual, *_ = average(error_rates.default_aa, shape, sizes, runs=400)
    assert 0.01 <= ours <= ceiling(400) < usual


def test_every_recipe_keeps_its_error_rate():
    ours, _, usual = average(error_rates.recipes_aa, "lognormal σ=1", runs=40).mean(axis=0)
    assert ours <= ceiling(40)
    assert ours < usual


@pytest.mark.parametrize("name", error_rates.OPPOSED_TAILS)
def test_a_tail_that_goes_the_other_way_stops_most_winners(name):
    ours, unchecked = average(error_rates.tail_winners, name, runs=100)
    assert ours <= ceiling(100, error_rates.OPPOSED_TAILS[name][0])
    assert unchecked > 0.7


def test_a_capped_lift_is_found_twice_as_often_as_by_welch():
    ours, welch = average(error_rates.finds_winner, runs=200)
    assert ours >= 2 * welch


@pytest.mark.parametrize("size", [6, 10, 15])
def test_esd_keeps_its_level_on_small_clean_samples(size):
    assert 0.035 <= average(error_rates.esd_flags, size, runs=100) <= ceiling(2000)


@pytest.mark.parametrize("shape", designs.RATIOS)
def test_a_ratio_keeps_its_error_rate(shape):
    assert average(designs.ratio_winners, shape, (200, 200), runs=150)[0] <= ceiling(150)


def test_coverage():
    assert average(error_rates.covered, "normal, 5% far outliers", runs=300) >= 1 - ceiling(300)


def test_the_suggested_recipe_recovers_the_lift():
    assert average(error_rates.estimated_lift, True, runs=300)[0] >= 1.85
    assert average(error_rates.estimated_lift, False, runs=300)[0] == pytest.approx(2, abs=0.03)


def test_whole_users_are_resampled():
    ours, naive = average(designs.users_aa, 300, runs=200)
    assert ours <= ceiling(200)
    assert naive > 0.25


@pytest.mark.parametrize("trial", [designs.variants_aa, designs.segments_aa])
def test_several_comparisons_are_allowed_for(trial):
    ours, naive, *_ = average(trial, "normal", runs=150)
    assert ours <= ceiling(150)
    assert ours < naive


def test_notices_find_what_is_planted_and_little_else():
    assert average(designs.outlier_notice, "lognormal σ=1", 0, runs=300) <= ceiling(300)
    assert average(designs.outlier_notice, "lognormal σ=1", 0.03, runs=30) >= 0.8
    assert average(designs.fading_notice, "lognormal σ=1", 0, 0, runs=100) <= ceiling(100)
    assert average(designs.fading_notice, "lognormal σ=1", 0.25, 0, runs=30) >= 0.8


def test_a_plan_gives_its_power():
    assert average(designs.reaches_power, "lognormal σ=1, suggested cap", runs=300)[1] == pytest.approx(
        0.8, abs=0.07
    )
