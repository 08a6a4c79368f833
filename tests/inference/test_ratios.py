"""Ratios of two sums, in which a user's numerator and denominator move together."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import tea_tasting as tt
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.design_error_rates import revenue_per_order
from core import (
    IQR,
    Bounds,
    Experiment,
    Group,
    InputError,
    Percentile,
    Recipe,
    Settings,
    analyze,
    analyze_recipes,
)
from core.outliers.alternatives import sensible_recipes
from core.outliers.recipe import RAW
from core.outliers.treatment import fit_groups
from core.present.notices import sentences
from core.studies.methods import sweep
from core.studies.segments import by_segment
from core.studies.self_check import count_false_winners
from tests import plain
from tests.inference.test_designs import assert_agrees

QUICK = Settings(resamples=500)


def ratio(*pairs):
    return Experiment(
        "ratio",
        tuple(
            Group(name, np.array(top, float), denominators=np.array(bottom, float))
            for name, (top, bottom) in zip("ABC", pairs, strict=False)
        ),
    )


def visits(random, users, rate=0.3):
    views = random.poisson(random.gamma(2, 3, users))
    return random.binomial(views, rate), views


@pytest.mark.parametrize("users", [1000, 20_000])
@pytest.mark.parametrize("has_covariate", [False, True])
def test_untreated_it_agrees_with_tea_tasting(users, has_covariate, random):
    groups = ratio(visits(random, users), visits(random, users, 0.305)).groups
    if has_covariate:
        groups = [
            replace(g, covariate=g.values - 0.3 * g.denominators + random.normal(9, 1, users)) for g in groups
        ]
    frame = pd.concat(
        pd.DataFrame({"variant": g.name, "clicks": g.values, "views": g.denominators, "x": g.covariate})
        for g in groups
    )
    theirs = tt.RatioOfMeans("clicks", "views", "x" if has_covariate else None).analyze(
        frame, "A", "B", "variant"
    )
    effect = analyze(Experiment("ratio", tuple(groups)), RAW).comparisons[0].raw
    assert_agrees(effect, theirs, 0.05)
    assert effect.p_value == pytest.approx(theirs.pvalue, abs=0.07)


def plain_ratio(top, bottom, weights, recipe, fences):
    flags = (weights < fences[0]) | (weights > fences[1])
    stand_in = {
        "remove": 0,
        "cap": np.clip(weights, *fences),
        "median": np.median(weights),
        "mean": weights[~flags].mean(),
    }[recipe.treatment]
    factors = np.where(flags, stand_in / np.maximum(weights, 1e-300), 1)
    return (top * factors).sum() / (bottom * factors).sum()


@pytest.mark.parametrize("users", [150, 1400])
@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(IQR(1), "cap", scope="pooled", side="upper", log=True),
        Recipe(Percentile(0, 98), "remove"),
        Recipe(IQR(3), "median", ignore_zeros=True),
        Recipe(IQR(1), "mean", scope="pooled", ignore_zeros=True),
    ],
    ids=Recipe.label,
)
def test_treated_it_agrees_with_a_brute_force_bootstrap(recipe, users, random):
    experiment = Experiment("ratio", tuple(revenue_per_order(random, name, users) for name in "AB"))
    tables = [np.array([g.values, g.denominators, g.judged]) for g in experiment.groups]

    def difference(pair):
        both = np.append(pair[0][2], pair[1][2])
        before, after = (
            plain_ratio(*each, recipe, plain.fences(both if recipe.is_pooled else each[2], recipe))
            for each in pair
        )
        return after - before

    effect = analyze(experiment, recipe, Settings(interval="percentile")).comparisons[0].treated
    assert effect.difference == pytest.approx(difference(tables))
    draws = [difference([each[:, random.integers(0, users, users)] for each in tables]) for _ in range(1500)]
    plain.assert_same_interval(effect, np.array(draws))


def test_a_capped_user_keeps_their_own_ratio():
    revenue, orders = [10, 20, 30] * 20, [1, 2, 3] * 20
    experiment = ratio(([*revenue, 9000], [*orders, 100]), ([*revenue, 0], [*orders, 700]))
    whale, bot = (fit.rows() for fit in fit_groups(experiment, Recipe(Bounds(upper=450), "cap")))
    assert np.flatnonzero(whale[0]).tolist() == np.flatnonzero(bot[0]).tolist() == [60]
    assert (whale[1][-1], whale[2][-1], bot[1][-1], bot[2][-1]) == pytest.approx((450, 5, 0, 45))


def test_heavy_users_cannot_flip_a_small_effect(random):
    """Every user's ratio is 20 in the control and 20.2 in the test, so any weighting gives +1%."""
    orders = np.ceil(random.lognormal(0, 1.5, (2, 3000)))
    orders[1, :20] *= 300
    experiment = ratio((20 * orders[0], orders[0]), (20.2 * orders[1], orders[1]))
    analyses = analyze_recipes(experiment, sensible_recipes(experiment), QUICK)
    assert analyses[1].touched > 0
    assert [each.comparisons[0].treated.lift for each in analyses] == pytest.approx([0.01] * len(analyses))


def test_a_bot_without_clicks_does_not_hide_a_lift(random):
    clicks, views = visits(random, 3000, 0.33)
    result = analyze(ratio(visits(random, 3000), ([*clicks, 0], [*views, 10**6]))).comparisons[0]
    assert result.raw.lift < -0.9
    assert (result.verdict, result.treated.lift) == ("higher", pytest.approx(0.1, abs=0.05))


def test_rows_of_one_user_are_resampled_together(random):
    summed = ratio(visits(random, 400), visits(random, 400))
    repeated = tuple(
        Group(g.name, g.values.repeat(4), units=np.arange(1600) // 4, denominators=g.denominators.repeat(4))
        for g in summed.groups
    )
    ours, theirs = (analyze(each, RAW).comparisons[0].raw for each in (Experiment("", repeated), summed))
    assert (ours.difference, ours.error) == pytest.approx((theirs.difference, theirs.error), rel=0.03)


def test_variants_segments_and_studies(random):
    groups = tuple(
        replace(revenue_per_order(random, name, 1400, lift), rows=np.arange(1400))
        for name, lift in zip("ABC", (0, 0, 1), strict=True)
    )
    experiment, codes = Experiment("ratio", groups), np.arange(1400) % 2
    analysis = analyze(experiment, settings=QUICK)
    assert [each.verdict for each in analysis.comparisons] == ["inconclusive", "higher"]
    odd = by_segment(experiment, "", "xy", codes, analysis.recipe, QUICK).segments[1].findings[1]
    assert odd.raw.test_mean == pytest.approx(
        groups[2].values[1::2].sum() / groups[2].denominators[1::2].sum()
    )
    assert {step.effects[1].direction for step in sweep(experiment, analysis.recipe, QUICK)} == {1}
    assert count_false_winners(experiment, analysis.recipe, QUICK, 20).trimtab <= 0.2


@pytest.mark.parametrize(
    ("denominators", "options", "cause"),
    [
        ([0, 0, 0], {}, "denominators of A are all zero"),
        ([1, -1, 2], {}, "0 or more, and A has others"),
        ([1, np.nan, 2], {}, "0 or more, and A has others"),
        ([1, 1, 2], {"quantile": 0.5}, "has no median"),
    ],
)
def test_what_is_no_ratio_is_refused(denominators, options, cause):
    with pytest.raises(InputError, match=cause):
        analyze(ratio(([1, 2, 3], denominators), ([1, 2, 3], [1, 1, 1])), settings=Settings(**options))


users = st.lists(
    st.tuples(st.sampled_from([0, 0, 1, 2.5, -3, 2e14]), st.sampled_from([0, 1, 1, 7, 1e9])),
    min_size=1,
    max_size=15,
)


@settings(max_examples=20)
@given(users, users)
def test_any_small_ratio_gives_finite_figures(control, test):
    experiment = ratio(*(list(zip(*pairs, (1, 1), strict=True)) for pairs in (control, test)))
    for analysis in analyze_recipes(experiment, sensible_recipes(experiment), Settings(resamples=100)):
        effect = analysis.comparisons[0].treated
        assert np.isfinite([effect.difference, effect.ci_low, effect.ci_high, effect.error]).all()
        assert "nan" not in " ".join(sentences(analysis.notices))
