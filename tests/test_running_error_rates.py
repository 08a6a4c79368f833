"""A seeded slice of benchmarks/running.py. Its bounds allow for the few runs."""

import pytest

from benchmarks.running import EFFECT, PLANNED, null_trial, power_trial, screen_trial
from benchmarks.simulation import average


@pytest.mark.parametrize("cell", [("lognormal σ=2", 0.5), ("0/1 at 5%", 0.9)])
def test_daily_looks_name_few_false_winners(cell):
    _, to_twice_the_plan, without_a_plan, plain, _ = average(null_trial, *cell, runs=100)[1]
    assert max(to_twice_the_plan, without_a_plan) <= 0.1 < 0.18 <= plain


def test_a_plan_finds_more_than_a_confidence_sequence():
    ours, _, _, sequence, *_ = average(power_trial, "normal", EFFECT, PLANNED, runs=60)[0]
    assert ours >= 0.6 and ours >= sequence + 0.1


def test_a_large_effect_stops_by_half_the_plan():
    assert average(power_trial, "normal", 2 * EFFECT, PLANNED, runs=40)[1][4] <= 0.5


def test_skipping_far_looks_changes_nothing():
    differ, winners = average(screen_trial, "0/1 at 5%", 0.5, runs=6)
    assert differ == 0 < winners
