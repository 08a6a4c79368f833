import numpy as np
import pytest

from core import IQR, KNN, MAD, Percentile, Recipe, ZScore, compare, treat

MOSTLY_ZERO = [0] * 16 + [20, 25, 30, 900]


def said(result):
    return " ".join(result.notices)


@pytest.mark.parametrize("rule", [IQR(), MAD(), KNN(3)])
def test_zero_spread_flags_no_buyer(rule):
    treated = treat(MOSTLY_ZERO, Recipe(rule))
    assert not treated.is_outlier.any()
    assert "spread that this rule measures is 0" in said(treated)
    assert "Ignore zeros" in said(treated)


def test_ignoring_zeros_flags_only_the_huge_order():
    treated = treat(MOSTLY_ZERO, Recipe(IQR(), ignore_zeros=True))
    assert treated.upper == 583.125
    assert treated.values.tolist() == MOSTLY_ZERO[:-1]


def test_no_cap_of_zero():
    treated = treat([0] * 199 + [50], Recipe(Percentile(1, 99), "cap", side="upper"))
    assert treated.values.max() == 50
    assert "constant" in said(treated)


def test_a_recipe_that_leaves_a_constant_says_so():
    assert "makes the metric constant" in said(treat([0] * 199 + [50], Recipe(ZScore())))


def test_ties_at_the_fence_are_kept_and_the_count_is_shown():
    treated = treat([1] * 90 + [5] * 10, Recipe(Percentile(0, 95)))
    assert len(treated.values) == 100
    assert "0 values were flagged" in said(treated)


def test_a_z_score_out_of_reach_names_a_rule_that_works():
    values = [10, 11, 9, 10, 12, 10, 11, 9, 10, 1_000_000]
    assert "Among 10 values, none can ever pass a z-score of 3" in said(treat(values, Recipe(ZScore(3))))
    assert "MAD" in said(treat(values, Recipe(ZScore(3))))
    assert treat(values, Recipe(MAD())).values.max() == 12


def test_a_blank_is_counted_and_leaves_before_the_fences():
    treated = treat([1, 2, 3, 4, 5, 6, 7, 8, 1000, None], Recipe(IQR()))
    assert (treated.missing, treated.lower, treated.upper) == (1, -3, 13)
    assert "Missing values were left out: 1" in said(treated)


def test_extremes_on_the_untreated_side():
    treated = treat([-5000, 10, 12, 15, 18, 20, 22, 25, 30, 40], Recipe(IQR(), side="upper"))
    assert "low side, which this recipe leaves alone, as far out as −5,000" in said(treated)


def test_a_large_share(order_values):
    assert "19.2% of the values" in said(treat(order_values[0], Recipe(IQR(0.5))))
    assert not treat(order_values[0], Recipe(IQR())).notices


def test_a_small_share_of_rows_that_is_most_buyers(random):
    values = np.append(np.zeros(980), random.lognormal(3, 0.3, 20))
    assert "of the non-zero values" in said(treat(values, Recipe(ZScore())))


def test_pooled_fences_that_cut_one_group_more(random):
    control, test = random.normal(10, 3, 1000), random.normal(12, 3, 1000)
    recipe = Recipe(Percentile(), scope="pooled")
    assert "pooled fences cut" in said(compare(control, test, recipe, resamples=200))
    assert "pooled fences cut" not in said(compare(control, test - 2, recipe, resamples=200))


def test_zeros_flagged_by_a_log_fence(random):
    assert "no logarithm" in said(treat(np.append(random.lognormal(size=99), 0), Recipe(IQR(), log=True)))
