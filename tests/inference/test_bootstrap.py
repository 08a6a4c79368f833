"""The fast engine against a brute-force bootstrap that refits the fences on real resamples."""

from functools import partial

import numpy as np
import pytest
from scipy import stats

from core import ESD, IQR, MAD, Bounds, Percentile, QuartileSD, Recipe, ZScore, compare, compare_recipes
from core.outliers.recipe import RAW, TREATMENTS
from tests import plain

SHAPES = {
    "continuous": lambda random, n: random.lognormal(1, 1, n),
    "tied": lambda random, n: np.round(random.lognormal(2, 1, n)),
    "mostly zero": lambda random, n: random.lognormal(1, 1, n) * (random.random(n) < 0.3),
}
RULES = [Percentile(5, 95), IQR(), QuartileSD(), ZScore(2.5), MAD(), Bounds(0.7, 14)]


def groups(shape, size):
    random = np.random.default_rng(size)
    return SHAPES[shape](random, size), SHAPES[shape](random, size + size // 5) * 1.1


def check(control, test, recipes, resamples, **settings):
    statistic = partial(np.quantile, q=settings["quantile"]) if settings else np.mean
    for result in compare_recipes(control, test, recipes, interval="percentile", **settings):
        assert result.treated.difference == pytest.approx(
            plain.difference(control, test, result.recipe, statistic)
        )
        plain.assert_same_interval(
            result.treated, plain.bootstrap(control, test, result.recipe, resamples, statistic)
        )


@pytest.mark.parametrize("size", [40, 3000])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_every_rule_and_treatment(rule, shape, size):
    control, test = groups(shape, size)
    recipes = [Recipe(rule, treatment, ignore_zeros=shape == "mostly zero") for treatment in TREATMENTS]
    random, draws = np.random.default_rng(1), []
    for _ in range(2000):
        resamples = [random.choice(values, len(values)) for values in (control, test)]
        limits = [plain.fences(values, recipes[0]) for values in resamples]
        draws.append(
            [
                np.diff([plain.apply(x, recipe, f).mean() for x, f in zip(resamples, limits, strict=True)])[0]
                for recipe in recipes
            ]
        )
    for result, brute in zip(
        compare_recipes(control, test, recipes, interval="percentile"), np.transpose(draws), strict=True
    ):
        assert result.treated.difference == pytest.approx(plain.difference(control, test, result.recipe))
        plain.assert_same_interval(result.treated, brute)
        assert result.treated_draws.difference.std() == pytest.approx(brute.std(), rel=0.08)


@pytest.mark.parametrize("size", [40, 1500])
@pytest.mark.parametrize("shape", SHAPES)
def test_scopes_sides_and_logarithms(shape, size):
    recipes = [
        Recipe(IQR(1), "cap", scope="pooled", side="upper", ignore_zeros=True, log=True),
        Recipe(ZScore(2), scope="pooled"),
        Recipe(MAD(2), "median", side="lower", ignore_zeros=True, log=True),
        Recipe(IQR()),
    ]
    check(*groups(shape, size), recipes, 1500)


@pytest.mark.parametrize("size", [30, 400])
def test_esd_is_rerun_in_each_resample(size):
    check(*groups("continuous", size), [Recipe(ESD(max_outliers=4))], 1000)


@pytest.mark.parametrize("shape", SHAPES)
def test_quantiles_of_treated_values(shape):
    recipes = [RAW, *(Recipe(Percentile(20, 85), treatment, ignore_zeros=True) for treatment in TREATMENTS)]
    check(*groups(shape, 600), recipes, 1000, quantile=0.8)


def test_a_hundred_thousand_values():
    control, test = groups("continuous", 100_000)
    result = compare(control, test, Recipe(IQR()), interval="percentile")
    draws = plain.bootstrap(control, test, Recipe(IQR()), 600)
    plain.assert_same_interval(result.treated, draws)
    assert result.treated_draws.difference.std() == pytest.approx(draws.std(), rel=0.1)


def test_no_spread_is_lost_inside_cells(random):
    control, test = random.lognormal(0, 1.5, (2, 2_000_000))
    exact = np.sqrt((control.var() + test.var()) / 2_000_000)
    assert compare(control, test, RAW, resamples=200_000).raw_draws.difference.std() == pytest.approx(
        exact, rel=0.005
    )


def test_a_trim_agrees_with_yuens_test(random):
    control, test = random.lognormal(0, 1, 20_000), random.lognormal(0.02, 1, 20_000)
    yuen = stats.ttest_ind(test, control, trim=0.1, equal_var=False)
    effect = compare(control, test, Recipe(Percentile(10, 90)), resamples=40_000).treated
    assert (effect.ci_low, effect.ci_high) == pytest.approx(tuple(yuen.confidence_interval()), abs=0.001)
    assert effect.p_value == pytest.approx(yuen.pvalue, abs=0.03)


@pytest.mark.parametrize("absurd", [2e14, -2e14, 1e70])
def test_an_absurd_value_leaves_no_rounding_error(absurd, random):
    control, test = random.normal(10, 1, (2, 500))
    moderate, extreme = (
        compare(np.append(control, value), test, Recipe(IQR())).treated
        for value in (np.sign(absurd) * 99, absurd)
    )
    assert (extreme.ci_low, extreme.ci_high) == pytest.approx((moderate.ci_low, moderate.ci_high), abs=1e-9)
