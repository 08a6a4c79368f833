"""Users with several rows, variants, covariates and quantiles."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import tea_tasting as tt
from scipy import stats

from core import IQR, Experiment, Group, Recipe, Settings, analyze
from core.inference.health import split_notices
from core.inference.measure import from_draws
from core.outliers.recipe import RAW
from core.present.notices import sentences
from tests import plain


def orders(random, name, users):
    units = np.repeat(np.arange(users), random.geometric(0.4, users))
    return Group(
        name, np.exp(random.normal(3, 0.5, users)[units] + random.normal(0, 0.3, len(units))), units=units
    )


def said(analysis):
    return " ".join(sentences(analysis.notices))


def only(groups, recipe=RAW, **settings):
    return analyze(Experiment("value", tuple(groups)), recipe, Settings(**settings)).comparisons[0]


def assert_agrees(effect, theirs, tolerance):
    assert (effect.control_mean, effect.test_mean) == pytest.approx(
        (theirs.control, theirs.treatment), rel=1e-4
    )
    assert effect.lift == pytest.approx(theirs.rel_effect_size, abs=1e-4)
    for ours, ends in (
        ((effect.ci_low, effect.ci_high), (theirs.effect_size_ci_lower, theirs.effect_size_ci_upper)),
        (
            (effect.lift_low, effect.lift_high),
            (theirs.rel_effect_size_ci_lower, theirs.rel_effect_size_ci_upper),
        ),
    ):
        assert ours == pytest.approx(ends, abs=tolerance * (ends[1] - ends[0]))


@pytest.mark.parametrize("users", [1000, 20_000])
def test_a_ratio_metric_agrees_with_tea_tasting(users, random):
    groups = [orders(random, name, users) for name in "AB"]
    frame = pd.concat(
        pd.DataFrame(
            {"variant": g.name, "revenue": np.bincount(g.units, g.values), "orders": np.bincount(g.units)}
        )
        for g in groups
    )
    theirs = tt.RatioOfMeans("revenue", "orders").analyze(frame, "A", "B", "variant")
    effect = only(groups).raw
    assert_agrees(effect, theirs, 0.05)
    assert effect.p_value == pytest.approx(theirs.pvalue, abs=0.07)


def with_history(random, size=4000):
    before = random.gamma(4, 10, (2, size))
    return [
        Group(name, x * 0.8 + random.normal(10, 8, size), covariate=x)
        for name, x in zip("AB", before, strict=True)
    ]


def test_cuped_agrees_with_tea_tasting(random):
    groups = with_history(random)
    frame = pd.concat(pd.DataFrame({"variant": g.name, "y": g.values, "x": g.covariate}) for g in groups)
    theirs = tt.Mean("y", "x").analyze(frame, "A", "B", "variant")
    result = only(groups)
    assert_agrees(result.raw, theirs, 0.05)
    assert result.raw.p_value == pytest.approx(theirs.pvalue, abs=0.07)
    assert result.variance_saved == pytest.approx(frame.y.corr(frame.x) ** 2, abs=0.03)


@pytest.mark.parametrize("share", [0.5, 0.9])
def test_a_quantile_agrees_with_tea_tasting(share, random):
    groups = [Group(name, random.lognormal(3, 1, 2000)) for name in "AB"]
    frame = pd.concat(pd.DataFrame({"variant": g.name, "y": g.values}) for g in groups)
    theirs = tt.Quantile("y", share, method="percentile", n_resamples=5000, rng=1).analyze(
        frame, "A", "B", "variant"
    )
    assert_agrees(only(groups, quantile=share).raw, theirs, 0.07)


def test_a_median_on_ties_has_ends_that_can_occur(random):
    groups = [Group(name, random.poisson(mean, 400).astype(float)) for name, mean in (("A", 3.6), ("B", 3.7))]
    effect = only(groups, quantile=0.5).raw
    assert {effect.ci_low, effect.ci_high} <= {-1, -0.5, 0, 0.5, 1}
    assert not effect.significant


@pytest.mark.parametrize(
    "recipe", [Recipe(IQR()), Recipe(IQR(0.5), "cap", scope="pooled", log=True)], ids=Recipe.label
)
def test_treated_users_agree_with_a_brute_force_cluster_bootstrap(recipe, random):
    groups = [orders(random, name, 300) for name in "AB"]
    by_user = [np.split(g.values, np.cumsum(np.bincount(g.units))[:-1]) for g in groups]
    draws = [
        plain.difference(
            *(np.concatenate([rows[i] for i in random.integers(0, 300, 300)]) for rows in by_user), recipe
        )
        for _ in range(2500)
    ]
    plain.assert_same_interval(only(groups, recipe, interval="percentile").treated, np.array(draws))


@pytest.mark.parametrize(
    "recipe",
    [
        RAW,
        Recipe(IQR(0.5), "cap", scope="pooled", log=True),
        Recipe(IQR(0.2), scope="pooled", ignore_zeros=True),
        Recipe(IQR(0.2), "mean", scope="pooled"),
        Recipe(IQR(0.2), "median", scope="pooled"),
        Recipe(IQR(0.2)),
    ],
    ids=Recipe.label,
)
def test_many_users_agree_with_a_brute_force_permutation_of_users(recipe, random):
    groups = [orders(random, name, 2000) for name in "AB"]
    groups = [replace(own, values=own.values * (random.random(own.size) > 0.1)) for own in groups]
    groups[1] = replace(groups[1], values=groups[1].values * 1.02)
    values = np.concatenate([own.values for own in groups])
    units = np.concatenate([groups[0].units, groups[1].units + 2000])
    splits = (random.permutation(4000)[units] < 2000 for _ in range(1500))
    null = np.array([plain.difference(values[first], values[~first], recipe) for first in splits])
    observed = plain.difference(groups[0].values, groups[1].values, recipe)
    expected = 2 * stats.norm.sf(abs(observed) / null.std())
    assert 0.02 < expected < 0.9
    assert only(groups, recipe).treated.p_value == pytest.approx(expected, abs=0.05)


def test_bca_for_users_agrees_with_scipy(random):
    groups = [orders(random, name, 40) for name in "AB"]
    sums = [(np.bincount(g.units, g.values), np.bincount(g.units)) for g in groups]

    def statistic(*users):
        before, after = (
            total[chosen].sum() / count[chosen].sum()
            for (total, count), chosen in zip(sums, users, strict=True)
        )
        return after - before

    theirs = stats.bootstrap((np.arange(40), np.arange(40)), statistic, n_resamples=30_000, rng=1)
    analysis = analyze(Experiment("value", tuple(groups)), RAW, Settings(interval="bca", resamples=50_000))
    draws = analysis.comparisons[0].raw_draws
    effect = from_draws(analysis.raw, 1, np.array([draws.control, draws.test]), 1, analysis.settings)
    assert (effect.ci_low, effect.ci_high) == pytest.approx(
        tuple(theirs.confidence_interval), abs=0.1 * theirs.standard_error
    )


@pytest.mark.parametrize("recipe", [RAW, Recipe(IQR(), "cap", scope="pooled")], ids=Recipe.label)
def test_an_absurd_covariate_does_not_undo_the_saving(recipe, random):
    groups = with_history(random)
    groups[1].covariate[:2] = 1e12, np.nan
    assert only(groups, recipe).variance_saved > 0.7


def test_a_covariate_that_differs_is_a_notice(random):
    groups = with_history(random)
    assert "covariate differs" not in said(analyze(Experiment("value", tuple(groups))))
    groups[1].covariate[:] += 3
    assert "covariate differs" in said(analyze(Experiment("value", tuple(groups))))


def test_variants_share_one_pooled_fence_and_holms_correction(random):
    base = stats.norm.ppf((np.arange(400) + 0.5) / 400)
    groups = tuple(Group(name, base + shift) for name, shift in zip("ABCD", (0, 0.15, 0, 0.6), strict=True))
    recipe = Recipe(IQR(), "cap", scope="pooled")
    analysis = analyze(Experiment("value", groups), recipe)
    fences = plain.fences(np.concatenate([group.values for group in groups]), recipe)
    assert {(fit.boundary.lower, fit.boundary.upper) for fit in analysis.treated.fits} == {fences}
    marginal = analysis.comparisons[0].treated
    assert marginal.p_value < 0.05 < marginal.p_adjusted == 2 * marginal.p_value
    assert [each.verdict for each in analysis.comparisons] == ["inconclusive", "inconclusive", "higher"]
    assert "several comparisons are allowed for" in said(analysis)


@pytest.mark.parametrize(
    ("sizes", "rows_are", "split", "broken"),
    [
        ((5000, 5330), "users", None, False),  # p = 0.0012
        ((5000, 5340), "users", None, True),  # p = 0.0008
        ((9000, 1000), "users", (90, 10), False),
        ((5000, 5000), "users", (90, 10), True),
        ((5000, 6000), "orders", None, False),
    ],
)
def test_sample_ratio(sizes, rows_are, split, broken, random):
    groups = tuple(Group(name, random.random(size)) for name, size in zip("AB", sizes, strict=True))
    notices = sentences(split_notices(Experiment("value", groups, rows_are=rows_are), Settings(split=split)))
    assert any("may be broken" in notice for notice in notices) == broken


def test_sample_ratio_counts_users_not_rows(random):
    groups = tuple(
        Group(name, random.random(500 * rows), units=np.arange(500 * rows) // rows)
        for name, rows in (("A", 2), ("B", 3))
    )
    assert not list(split_notices(Experiment("value", groups), Settings()))
