from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep

from benchmarks.design_error_rates import numbered, repeat_buyers
from core import IQR, KNN, Bounds, Experiment, Group, InputError, Recipe, Settings, analyze, treat
from core.inference.outlier_rate import compare_outlier_rates
from core.inference.welch import welch_p_value
from core.outliers.alternatives import sensible_recipes
from core.outliers.recipe import RAW
from core.outliers.rules import RULES
from core.present.notices import sentences
from core.studies.methods import analyze_with_methods, counted_once, folded, sweep, try_methods
from core.studies.segments import by_segment
from core.studies.self_check import count_false_winners
from core.studies.sources import fragility, split_difference
from core.studies.timeline import over_time
from core.studies.trimming import trimmed
from tests import plain

QUICK = Settings(resamples=500)
values = st.lists(st.integers(0, 20) | st.integers(-9000, 9000), min_size=5, max_size=40)


@given(values, values, st.sampled_from([RAW, Recipe(IQR()), Recipe(IQR(), "cap", side="upper")]))
def test_the_two_parts_add_up_to_the_raw_difference(control, test, recipe):
    try:
        parts = split_difference(analyze(Experiment.of(control, test), recipe, Settings(resamples=100)), 1)
    except InputError:
        pytest.fail("these recipes always leave values")
    assert parts.bulk + parts.extremes == pytest.approx(np.mean(test) - np.mean(control), abs=1e-8)


def test_the_bulk_is_the_difference_without_the_flagged_values(order_values):
    parts = split_difference(analyze(Experiment.of(*order_values), Recipe(IQR(), "cap"), QUICK), 1)
    assert (parts.bulk, parts.flagged) == (pytest.approx(11.885221 - 9.881635, abs=1e-5), 83)


@pytest.mark.parametrize("seed", range(6))
def test_the_fewest_values_equal_an_exhaustive_search(seed):
    random = np.random.default_rng(seed)
    control, test = (
        np.sort(random.lognormal(0, 1, 120)),
        np.sort(np.append(random.lognormal(0.1 * seed, 1, 120), [2e14] * (seed % 2))),
    )
    found = fragility(analyze(Experiment.of(control, test), RAW, QUICK), 1)

    def cuts(x):
        return [(k, part) for k in range(7) for part in (x[k:], x[: len(x) - k])]

    tried = [
        (i + j, b.mean() - a.mean(), stats.ttest_ind(a, b, equal_var=False).pvalue <= 0.05)
        for (i, a), (j, b) in product(cuts(control), cuts(test))
    ]
    flips = min((k for k, difference, _ in tried if difference * tried[0][1] < 0), default=None)
    changes = min((k for k, _, significant in tried if significant != tried[0][2]), default=None)
    assert [removal and removal.count for removal in (found.flips_sign, found.changes_significance)] == [
        flips,
        changes,
    ]


def designed(design, random):
    """An experiment with one huge value, and its settings."""
    before = random.lognormal(0, 1, (2, 200))
    groups = [Group(name, x * random.lognormal(0, 0.3, 200)) for name, x in zip("AB", before, strict=True)]
    groups[1].values[0] = 2e14 if design == "ratio" else 300
    if design == "median":
        return groups, replace(QUICK, quantile=0.5)
    field = "denominators" if design == "ratio" else "covariate"
    return [replace(group, **{field: x}) for group, x in zip(groups, before, strict=True)], QUICK


@pytest.mark.parametrize("design", ["median", "covariate", "ratio"])
def test_the_parts_explain_the_difference_that_the_result_shows(design, random):
    groups, settings = designed(design, random)
    analysis = analyze(Experiment("", tuple(groups)), RAW, settings)
    parts = split_difference(analysis, 1)
    assert parts.raw == analysis.comparisons[0].raw.difference == pytest.approx(parts.bulk + parts.extremes)
    removed = analyze(analysis.experiment, replace(parts.recipe, treatment="remove"), settings)
    assert parts.bulk == pytest.approx(removed.comparisons[0].treated.difference)
    assert parts.flagged == round(removed.touched * 400) > 0


@pytest.mark.parametrize("design", ["median", "covariate", "ratio"])
def test_trimming_starts_from_the_result_and_equals_plain_removal(design, random):
    groups, settings = designed(design, random)
    analysis = analyze(Experiment("", tuple(groups)), RAW, settings)
    control, test = trimmed(analysis, 1)
    raw, group = analysis.comparisons[0].raw, groups[1]
    assert (control["smallest"][0, 0], test["largest"][0, 0]) == pytest.approx(
        (raw.control_mean, raw.test_mean)
    )
    y, (figure, variance, size) = group.values[1:], test["largest"][:, 1]
    if design == "median":
        assert figure == pytest.approx(np.median(y))
        return
    if design == "ratio":
        x = group.denominators[1:]
        rows = y.sum() / x.sum() + (y - y.sum() / x.sum() * x) / x.mean()
    else:
        rows = y - analysis.raw.cuped.slope * (group.covariate[1:] - np.mean([g.covariate for g in groups]))
    assert (figure, variance, size) == pytest.approx((rows.mean(), rows.var(), 199))


def test_methods_that_flag_nothing_count_once(random):
    experiment = Experiment.of(*(random.random((2, 2000)) < 0.1))
    methods = try_methods(experiment, sensible_recipes(experiment), QUICK)
    chosen = methods[3].recipe
    assert len(methods) >= 12
    assert [method.recipe for method in folded(methods, RAW)] == [RAW]
    assert [method.recipe for method in folded(methods, chosen)] == [RAW, chosen]
    assert [method.recipe for method in counted_once(methods, chosen)] == [chosen]


def test_very_many_resamples_go_to_the_chosen_method_alone(monkeypatch, order_values):
    monkeypatch.setattr("core.studies.methods.MOST_RESAMPLES", 200)
    experiment = Experiment.of(*order_values)
    own, methods = analyze_with_methods(experiment, Recipe(IQR()), QUICK)
    assert len(own.comparisons[0].treated_draws.test) == QUICK.resamples
    assert methods[0].effects[0] == own.comparisons[0].raw
    assert (
        methods[1:]
        == try_methods(experiment, sensible_recipes(experiment), replace(QUICK, resamples=200))[1:]
    )


def test_the_same_values_to_the_same_effect_count_once():
    experiment = Experiment.of([*range(100), 9000], range(100))
    recipes = [RAW, Recipe(IQR(2)), Recipe(IQR(3), "mean"), Recipe(IQR(3)), Recipe(IQR(3), "cap")]
    methods = try_methods(experiment, recipes, QUICK)
    assert [method.recipe for method in counted_once(methods, recipes[3])] == [RAW, *recipes[3:]]


def test_welch_agrees_with_scipy(random):
    a, b = random.normal(0, 1, 12), random.normal(1, 3, 30)
    assert welch_p_value(*((x.mean(), x.var(), len(x)) for x in (a, b))) == pytest.approx(
        stats.ttest_ind(a, b, equal_var=False).pvalue
    )


def test_outlier_rates_agree_with_statsmodels_and_become_a_notice():
    experiment = Experiment.of([1, 2] * 495 + [90] * 10, [1, 2] * 380 + [90] * 40)
    recipe = Recipe(Bounds(upper=50), "cap")
    (rates,) = compare_outlier_rates(experiment, recipe, 0.95)
    assert (rates.effect.ci_low, rates.effect.ci_high) == pytest.approx(
        confint_proportions_2indep(40, 800, 10, 1000, method="newcomb")
    )
    assert rates.effect.p_value == pytest.approx(stats.chi2_contingency([[10, 990], [40, 760]]).pvalue)
    assert any(
        "Test has more extreme values" in notice
        for notice in sentences(analyze(experiment, recipe, QUICK).notices)
    )


def test_one_users_many_big_orders_are_no_effect(random):
    units = np.append(np.arange(1000), [1000] * 30)
    groups = (
        Group("A", random.random(1030), units=units),
        Group("B", np.append(random.random(1000), [90] * 30), units=units),
    )
    assert not compare_outlier_rates(Experiment("value", groups), Recipe(Bounds(upper=50)), 0.95)[
        0
    ].effect.significant


@pytest.mark.parametrize("rule", RULES.values())
def test_a_sweep_runs_from_loose_to_strict_through_the_current_setting(rule, order_values):
    recipe = Recipe(rule())
    steps = sweep(Experiment.of(*order_values), recipe, QUICK)
    assert len(steps) >= 7
    assert recipe in [step.recipe for step in steps]
    assert steps[0].touched < steps[-1].touched
    if rule.name == "iqr":
        assert [step.recipe.rule.k for step in steps] == sorted(IQR.parameters()["k"].sweep, reverse=True)
        assert steps[-1].effects[0].difference == pytest.approx(11.850691 - 9.931282, abs=1e-5)


@pytest.mark.parametrize("fences", ["overall", "segment"])
def test_segments_find_where_the_effect_is(fences, random):
    codes = np.append(random.integers(0, 2, 3997), [2, 2, 2])
    all_values = random.lognormal(0, 1, 4000) * np.where((codes == 1) & (np.arange(4000) >= 2000), 1.5, 1)
    recipe = Recipe(IQR(), "cap", scope="pooled")
    found = by_segment(
        numbered(*np.split(all_values, 2)),
        "device",
        ["web", "app", "tv", "none"],
        codes,
        recipe,
        QUICK,
        fences,
    )
    assert [[each.verdict for each in segment.findings] for segment in found.segments] == [
        ["inconclusive"],
        ["higher"],
        [],
    ]
    assert found.p_differs[0] < 0.01
    in_app = [x[c == 1] for x, c in zip(np.split(all_values, 2), np.split(codes, 2), strict=True)]
    used = recipe if fences == "segment" else Recipe(Bounds(*plain.fences(all_values, recipe)), "cap")
    assert found.segments[1].findings[0].treated.difference == pytest.approx(plain.difference(*in_app, used))


@pytest.mark.parametrize("treatment", ["remove", "cap"])
def test_segments_keep_the_values_flagged_between_the_fences(treatment, random):
    values = np.where(random.random(800) < 0.5, random.normal(10, 1, 800), random.normal(100, 1, 800))
    values[[400, 402, 404]] = 40, 55, 70
    recipe = Recipe(KNN(3, 3), treatment, scope="pooled")
    found = by_segment(numbered(*np.split(values, 2)), "", "xy", np.arange(800) % 2, recipe, QUICK)
    treated = treat(values, recipe)
    assert np.flatnonzero(treated.is_outlier).tolist() == [400, 402, 404]
    expected = values[406::2] if treatment == "remove" else treated.values[400::2]
    assert found.segments[0].findings[0].treated.test_mean == pytest.approx(expected.mean())


def test_undated_rows_and_the_dates_of_unused_rows_have_no_period(random):
    dates = np.datetime64("1969-12-30") + np.tile(np.arange(400) // 100, 2).astype("timedelta64[D]")
    dates[:10] = np.datetime64("NaT", "D")
    unused = np.array(["0001-01-01", "9999-12-31"], "datetime64[D]")
    line = over_time(numbered(*random.normal(size=(2, 400))), np.append(dates, unused), RAW, QUICK)
    assert [own.start for own in line.periods] == ["1969-12-30", "1969-12-31", "1970-01-01", "1970-01-02"]
    assert line.undated == 10
    with pytest.raises(InputError, match="one day at most"):
        over_time(numbered(*random.normal(size=(2, 5))), dates[:10], RAW, QUICK)


def test_a_fading_effect_over_time(random):
    days = np.tile(np.repeat(np.arange(42), 50), 2)
    dates = np.datetime64("2026-03-02") + days.astype("timedelta64[D]")
    dates[0] = np.datetime64("NaT", "D")
    control, test = random.normal(10, 1, 2100), random.normal(10, 1, 2100) + (days[:2100] < 14)
    line = over_time(numbered(control, test), dates, RAW, QUICK)
    assert (line.period, line.undated, line.fading[0].fades) == ("week", 1, True)
    assert [period.start for period in line.periods][:2] == ["2026-03-02", "2026-03-09"]
    assert line.periods[1].raw[0].difference == pytest.approx(test[350:700].mean() - control[350:700].mean())
    assert not over_time(numbered(control, test[::-1]), dates, RAW, QUICK).fading[0].fades


@pytest.mark.parametrize("kind", ["rows", "counts", "users"])
def test_the_check_on_ones_own_data(kind, random):
    rows = np.round(random.lognormal(3, 1, 2000))
    group = {
        "rows": Group("A", rows),
        "counts": Group("A", *np.unique(rows, return_counts=True)),
        "users": repeat_buyers(random, "A", 300),
    }[kind]
    seen = []
    check = count_false_winners(Experiment("value", (group,)), Recipe(IQR()), Settings(), 150, seen.append)
    assert check.trimtab <= 0.05 + 1.5 * check.margin < check.usual_then_t_test == check.recipe_then_t_test
    assert seen[-1] == 1


def test_small_segments_rarely_seem_to_differ(random):
    codes, settings = np.arange(120) % 6, Settings(resamples=200)
    found = [
        by_segment(numbered(*random.normal(size=(2, 60))), "", "uvwxyz", codes, RAW, settings).p_differs[0]
        for _ in range(40)
    ]
    assert np.mean(found) == pytest.approx(0.55, abs=0.12)  # 0.5 when exact, and here a little cautious


def test_a_running_test_needs_more_to_say_that_segments_differ(random):
    codes = np.arange(2000) % 2
    experiment = numbered(random.normal(size=1000), random.normal(size=1000) + 0.4 * codes[:1000])
    finished, running = (
        by_segment(experiment, "", "xy", codes, RAW, replace(QUICK, running=flag)).p_differs[0]
        for flag in (False, True)
    )
    assert running > 5 * finished
