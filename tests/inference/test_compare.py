import math
import tracemalloc
from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from core import (
    IQR,
    KNN,
    Effect,
    Experiment,
    Group,
    InputError,
    Recipe,
    Settings,
    analyze,
    compare,
    compare_recipes,
)
from core.inference.effect import holm, verdict
from core.inference.intervals import acceleration
from core.inference.settings import INTERVALS
from core.outliers.recipe import RAW, SCOPES, SIDES, TREATMENTS
from core.outliers.rules import RULES
from tests import plain

MICE = [52, 104, 146, 10, 50, 31, 40, 27, 46], [94, 197, 16, 38, 99, 141, 23]


def said(result):
    return " ".join(result.notices)


@pytest.mark.parametrize(("interval", "ends"), [("percentile", (-21.00, 84.08)), ("bca", (-19.38, 85.92))])
def test_mouse_data(interval, ends):
    effect = compare(*MICE, RAW, resamples=100_000, interval=interval).raw
    assert effect.difference == pytest.approx(30.634921)
    assert (effect.ci_low, effect.ci_high) == pytest.approx(ends, abs=0.7)


@pytest.mark.parametrize(
    ("groups", "expected", "digits"), [(MICE, 0.0110082, 7), (([1, 2, 3], [1, 2, 3, 4, 100]), 0.1115, 4)]
)
def test_acceleration(groups, expected, digits):
    errors = [
        sign * np.std(values) / math.sqrt(len(values)) for sign, values in zip((-1, 1), groups, strict=True)
    ]
    assert (
        round(acceleration(errors, [stats.skew(v) / math.sqrt(len(v)) for v in groups]), digits) == expected
    )


def test_bca_agrees_with_scipy_on_skewed_data(random):
    control, test = random.lognormal(0, 0.5, 60), random.lognormal(0, 1.5, 40)
    theirs = stats.bootstrap(
        (control, test), lambda a, b, axis: b.mean(axis) - a.mean(axis), n_resamples=100_000, rng=1
    )
    ours = compare(control, test, RAW, resamples=100_000, interval="bca").raw
    assert (ours.ci_low, ours.ci_high) == pytest.approx(
        tuple(theirs.confidence_interval), abs=0.08 * theirs.standard_error
    )


def test_the_default_interval_is_as_wide_as_welchs_on_small_normal_samples():
    control = stats.norm.ppf((np.arange(12) + 0.5) / 12)
    effect = compare(control, control + 1, RAW, resamples=100_000).raw
    welch = stats.ttest_ind(control + 1, control, equal_var=False).confidence_interval()
    assert (effect.ci_low, effect.ci_high) == pytest.approx(tuple(welch), abs=0.02)


@pytest.mark.parametrize("size", [25, 400])
@pytest.mark.parametrize(
    "recipe", [RAW, Recipe(IQR()), Recipe(IQR(), "cap", scope="pooled")], ids=Recipe.label
)
def test_p_value_is_a_refitting_permutation_test(recipe, size, random):
    control, test = random.lognormal(0, 1, size), random.lognormal(3 / size**0.5, 1, size // 2)
    theirs = stats.permutation_test(
        (control, test), lambda a, b: plain.difference(a, b, recipe), n_resamples=3000, rng=1
    ).pvalue
    assert compare(control, test, recipe).treated.p_value == pytest.approx(
        theirs, abs=4 * math.sqrt(2 * theirs / 1200) + 0.002
    )


def test_p_value_on_a_rate_is_fishers():
    fisher = 2 * stats.fisher_exact([[34, 466], [20, 480]], alternative="greater").pvalue
    effect = compare([1] * 20 + [0] * 480, [1] * 34 + [0] * 466).raw
    assert effect.p_value == pytest.approx(fisher)


def test_same_seed_same_answer_in_any_row_order(order_values, random):
    first = compare(*order_values, seed=3)
    assert first == compare(*(random.permutation(values) for values in order_values), seed=3)
    assert first.treated.ci_low != compare(*order_values, seed=4).treated.ci_low


def test_each_of_the_recipes_matches_its_own_comparison(order_values):
    results = compare_recipes(*order_values, resamples=1000)
    assert len(results) >= 12
    assert {result.recipe.treatment for result in results} == set(TREATMENTS)
    assert {result.recipe.rule.name for result in results} == set(RULES) - {"bounds"}
    for result in results:
        assert result == compare(*order_values, result.recipe, resamples=1000)


@pytest.mark.parametrize("rule", RULES.values())
def test_a_frequency_table_equals_its_rows(rule, random):
    rows = [np.round(random.lognormal(4, 1, 1500)) for _ in range(2)]
    table = Experiment(
        "value",
        tuple(Group(name, *np.unique(x, return_counts=True)) for name, x in zip("AB", rows, strict=True)),
    )
    folded = analyze(table, Recipe(rule()), Settings(resamples=500)).comparisons[0].treated
    assert astuple(folded) == pytest.approx(astuple(compare(*rows, Recipe(rule()), resamples=500).treated))


def test_billions_of_rows():
    sizes = 3 * 10**9, 2 * 10**9
    wins = 300_000_000, 200_025_000
    groups = (
        Group(name, np.array([0.0, 1]), np.array([n - k, k]))
        for name, n, k in zip("AB", sizes, wins, strict=True)
    )
    effect = analyze(Experiment("rate", tuple(groups))).comparisons[0].raw
    error = math.sqrt(0.09 / sizes[0] + 0.09 / sizes[1])
    assert effect.ci_high - effect.ci_low == pytest.approx(2 * 1.96 * error, rel=0.04)
    assert effect.p_value == pytest.approx(2 * stats.norm.sf(effect.difference / error), abs=0.04)


def test_working_memory_does_not_grow_with_the_resamples(order_values):
    peaks = []
    for resamples in (10_000, 110_000):
        tracemalloc.start()
        compare(*order_values, resamples=resamples)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 100_000 * 8 * 12  # the returned draws, not a count for each cell


@pytest.mark.parametrize(
    ("raw", "treated", "expected"),
    [(0, 1, "higher"), (1, 1, "higher"), (0, -1, "lower"), (-1, -1, "lower"), (0, 0, "inconclusive")]
    + [(raw, treated, "depends_on_outliers") for raw, treated in ((1, 0), (-1, 0), (1, -1), (-1, 1))],
)
def test_verdict(raw, treated, expected):
    effects = (
        Effect(difference=d, ci_low=d - 0.5, ci_high=d + 0.5, significant=d != 0) for d in (raw, treated)
    )
    assert verdict(*effects) == expected


def test_an_interval_alone_does_not_make_a_winner():
    result = compare([1, 2, 3], [11, 12, 13])
    assert result.raw_draws.difference.min() > 0
    assert result.raw.p_value == pytest.approx(2 / math.comb(6, 3), abs=0.02)
    assert result.raw.ci_low < 0
    assert result.verdict == "inconclusive"


@settings(max_examples=15)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_agrees_with_statsmodels(p_values):
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_no_variation():
    result = compare([0] * 5, [0] * 5)
    assert astuple(result.treated) == (0, 0, 0, 0, 0, None, None, None, 1, 1, False, 0, 0.5)
    assert "No variation" in said(result)
    assert "lift in percent is undefined" in said(result)


def test_equal_constants_do_not_differ_by_rounding():
    assert compare([0.1] * 7, [0.1] * 300).treated.difference == 0


def test_lift_keeps_the_sign_of_the_difference_below_zero(random):
    effect = compare(random.normal(-10, 1, 500), random.normal(-9, 1, 500)).raw
    assert 0 < effect.lift_low < effect.lift < effect.lift_high < 0.13


def test_lift_over_a_mean_near_zero_has_no_interval(random):
    control = random.normal(0, 1, 100)
    result = compare(control - control.mean() + 0.01, random.normal(1, 1, 100))
    assert result.raw.lift_low is None
    assert "has no interval" in said(result)


def test_too_small_for_its_skew(random):
    assert "small for data this skewed" in said(compare(*random.lognormal(0, 1, (2, 200)), RAW))
    assert "skewed" not in said(compare(*random.normal(0, 1, (2, 30)), RAW))


def test_nearest_neighbours_say_what_was_done(random):
    result = compare(*random.lognormal(size=(2, 1000)), Recipe(KNN()))
    assert "fences were held, and the interval and test widened" in said(result)


def test_one_changed_cell_gets_its_own_result():
    ones = np.ones(90_000)
    changed = ones.copy()
    changed[45_000] = 49_854
    assert compare(ones, ones).raw.test_mean == 1
    assert compare(ones, changed).raw.test_mean == pytest.approx(1 + 49_853 / 90_000)


@pytest.mark.parametrize(
    ("control", "settings", "cause"),
    [
        ([], {}, "Control has no values"),
        ([None, np.nan], {}, "Control has no values"),
        (["a", "b"], {}, "not numbers"),
        (np.array(["2020-01-01", "2020-01-02"], dtype="datetime64[D]"), {}, "not numbers"),
        ([1, np.inf], {}, "infinite"),
        ([1, 1e200], {}, "beyond"),
        ([[1, 2], [3, 4]], {}, "one list of numbers"),
        ([5], {}, "only one value"),
        ([1, 2], {"confidence": 95}, "confidence must be a number from 0.5 to 0.999"),
        ([1, 2], {"resamples": 10**9}, "resamples must be"),
        ([1, 2], {"split": (1, 1, 1)}, "3 shares for 2 groups"),
    ],
)
def test_bad_input_names_its_cause(control, settings, cause):
    with pytest.raises(InputError, match=cause):
        compare(control, [1, 2, 3], **settings)


awkward = st.lists(
    st.sampled_from([0, 0, 1, 1, 0.1, -3, 2e14, 1e-30]) | st.floats(-1e6, 1e6, width=32),
    min_size=2,
    max_size=25,
)


@given(
    awkward,
    awkward,
    st.builds(
        Recipe,
        st.sampled_from([rule() for rule in RULES.values()]),
        treatment=st.sampled_from(list(TREATMENTS)),
        scope=st.sampled_from(list(SCOPES)),
        side=st.sampled_from(list(SIDES)),
        ignore_zeros=st.booleans(),
        log=st.booleans(),
    ),
    st.sampled_from(list(INTERVALS)),
    st.sampled_from([None, 0.5]),
)
def test_any_small_input_gives_finite_figures_or_a_message(control, test, recipe, interval, quantile):
    try:
        result = compare(control, test, recipe, resamples=100, interval=interval, quantile=quantile)
    except InputError as error:
        assert "Widen the fences" in str(error) or "0 or 1" in str(error)
        result = compare(control, test, replace(recipe, rule=RAW.rule), resamples=100)
    for effect in (result.raw, result.treated):
        assert all(value is None or math.isfinite(value) for value in astuple(effect))
        assert effect.ci_low <= effect.ci_high
        assert 0 < effect.p_value <= 1
    assert "nan" not in said(result)
