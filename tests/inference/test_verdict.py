"""A verdict, its interval and its p-value claim no more than the data shows."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.design_error_rates import numbered
from core import IQR, Bounds, Experiment, Group, InputError, Percentile, Recipe, Settings, analyze, compare
from core.inference.effect import Effect, Outcome, decide_together
from core.inference.p_values import PermutationCount
from core.outliers.recipe import RAW
from core.studies.segments import by_segment

QUICK = Settings(resamples=1000)


def spaced(distribution, size):
    """A sample without noise."""
    return distribution.ppf((np.arange(size) + 0.5) / size)


def shop(small, big, size=20_000):
    buyers = [spaced(stats.lognorm(0.6, scale=20), small), spaced(stats.lognorm(0.5, scale=665), big)]
    return np.concatenate([*buyers, np.zeros(size - small - big)])


@pytest.mark.parametrize(
    "recipe",
    [None, Recipe(Percentile(0, 99), "remove", scope="pooled"), Recipe(IQR(3), "median", ignore_zeros=True)],
)
def test_more_small_buyers_and_fewer_big_ones_is_no_win(recipe):
    result = compare(shop(2000, 80), shop(2400, 56), recipe)
    assert (result.treated.direction, result.raw.direction) == (1, 0)
    assert result.raw.lift == pytest.approx(-0.08, abs=0.01)
    assert (result.verdict, result.doubt) == ("depends_on_outliers", "largest")


@pytest.mark.parametrize(("sign", "end"), [(1, "largest"), (-1, "smallest")])
def test_the_end_that_went_the_other_way_is_named(sign, end):
    control, test = (
        sign * np.concatenate([spaced(stats.norm(usual, 20), 3000), np.linspace(800, 1000, hangs), [0] * 4])
        for usual, hangs in ((200, 6), (198, 15))
    )
    result = compare(control, test, Recipe(IQR(3)))
    assert (result.treated.direction, result.doubt) == (-sign, end)


@pytest.mark.parametrize("typos", [1, 3])
@pytest.mark.parametrize("shape", [stats.lognorm(1), stats.norm(10, 3)], ids=["long tail", "bell"])
def test_a_real_lift_survives_typos(shape, typos):
    values = spaced(shape, 3000)
    result = compare(np.append(values, [2e14] * typos), values * 1.15)
    assert result.raw.difference < 0
    assert (result.verdict, result.doubt) == ("higher", None)


def test_each_variant_and_segment_gets_its_own_second_look():
    control, opposed, lifted = shop(2000, 80), shop(2400, 56), shop(2300, 92)
    groups = tuple(
        Group(name, values) for name, values in zip("ABC", (control, opposed, lifted), strict=True)
    )
    analysis = analyze(Experiment("revenue", groups))
    assert [each.verdict for each in analysis.comparisons] == ["depends_on_outliers", "higher"]
    experiment = numbered(np.tile(control, 2), np.append(opposed, lifted))
    found = by_segment(experiment, "", "xy", np.tile(np.repeat([0, 1], 20_000), 2), analysis.recipe, QUICK)
    assert [each.findings[0].doubt for each in found.segments] == ["largest", None]


def test_correcting_across_metrics_redoes_the_verdicts():
    def outcome(raw_p, treated_p, **more):
        raw, treated = (
            Effect(difference=1, ci_low=0.1, ci_high=2, p_value=p, significant=True)
            for p in (raw_p, treated_p)
        )
        return Outcome("higher", raw, treated, **more)

    family = [
        outcome(0.001, 0.001),
        outcome(0.04, 0.04),
        outcome(0.04, 0.001, opposed_by="largest"),
        outcome(1, 1),
    ]
    verdicts = [each.verdict for each in decide_together(family, 0.05)]
    assert verdicts == ["higher", "inconclusive", "depends_on_outliers", "inconclusive"]


def counted(*groups):
    """Each group is a mapping from a value to its count."""
    return Experiment(
        "events",
        tuple(
            Group(name, np.array(list(counts), float), np.array(list(counts.values())))
            for name, counts in zip("AB", groups, strict=True)
        ),
    )


@pytest.mark.parametrize("size", [1000, 501_000_000, 10**12])
@pytest.mark.parametrize(("events", "slack"), [({1: 5}, 0.0004), ({1: 3, 2: 2}, 0.016)])
def test_none_against_five_is_no_winner(size, events, slack):
    result = analyze(counted({0: size}, {0: size - 5} | events), RAW).comparisons[0]
    assert result.raw.p_value == pytest.approx(2 / 2**5, abs=slack)
    assert result.raw.ci_low < 0 < result.raw.ci_high
    assert result.verdict == "inconclusive"


def test_none_against_seven_is_a_winner():
    assert analyze(counted({0: 10**9}, {0: 10**9 - 7, 1: 7})).comparisons[0].verdict == "higher"


def test_rare_events_keep_their_ties_when_users_are_bucketed():
    control, test = np.zeros(1501), np.append(np.zeros(1494), np.ones(5))
    groups = tuple(
        Group(name, x, units=np.arange(len(x))) for name, x in zip("AB", (control, test), strict=True)
    )
    assert analyze(Experiment("", groups)).comparisons[0].raw.p_value == pytest.approx(2 / 2**5, abs=0.016)


def test_billions_of_values_split_as_a_normal_would():
    control, test = {0: 10**9, 1: 10**9, 2: 10**9}, {0: 10**9 - 40_000, 1: 10**9, 2: 10**9 + 40_000}
    effect = analyze(counted(control, test), RAW).comparisons[0].raw
    assert effect.p_value == pytest.approx(2 * stats.norm.sf(effect.difference / (4 / 9e9) ** 0.5), abs=0.04)


@given(*[st.integers(1, 3000)] * 4)
def test_two_valued_data_gets_fishers_exact_test(a, b, c, d):
    tails = (stats.fisher_exact([[a, b], [c, d]], alternative=side).pvalue for side in ("less", "greater"))
    effect = analyze(counted({0: a, 5: b}, {0: c, 5: d}), settings=Settings(resamples=100)).comparisons[0].raw
    assert effect.p_value == pytest.approx(min(2 * min(tails), 1), rel=1e-6, abs=1e-25)


def test_a_p_value_is_not_shown_below_what_the_permutations_support():
    """The true p is 0.0016. Of first rounds, one in five sees no permutation as extreme."""
    values = spaced(stats.norm, 500)
    shift = stats.t.isf(0.0008, 998) * (2 / 500) ** 0.5
    found = [compare(values, values + shift, RAW, seed=seed).raw.p_value for seed in range(20)]
    assert min(found) >= 0.001
    assert compare(values, values + 2 * shift, RAW).raw.p_value < 0.001


def test_a_tally_asks_for_more_until_its_claim_holds():
    tally, null = PermutationCount(3.5, 0.05, 1), spaced(stats.norm, 2000)
    steps = []
    for _ in range(3):
        tally.add(null, 0)
        steps.append((tally.p_value, tally.is_settled))
    assert steps == [(0.001, False), (0.001, False), (2 / 6001, True)]


few = st.lists(st.sampled_from([0, 0, 0, 1, 3, 50]), min_size=2, max_size=30)


@given(few, few, st.sampled_from([None, 0.5]), st.sampled_from([None, RAW, Recipe(Bounds(upper=2), "cap")]))
def test_no_clear_difference_never_has_a_range_without_zero_or_width(control, test, quantile, recipe):
    result = compare([*control, 3], [*test, 0], recipe, resamples=200, quantile=quantile)
    for effect in (result.raw, result.treated):
        assert effect.ci_low < effect.ci_high
        if not effect.significant:
            assert effect.ci_low <= 0 <= effect.ci_high
            assert effect.lift_low is None or effect.lift_low <= 0 <= effect.lift_high


def test_a_segment_without_events_has_the_exact_binomial_range():
    values = np.append(np.zeros(100), np.arange(100) % 2)
    found = by_segment(numbered(values, values), "", "xy", np.arange(400) // 100 % 2, RAW, QUICK)
    effect, bound = found.segments[0].findings[0].raw, stats.binomtest(0, 100).proportion_ci().high
    assert (effect.ci_low, effect.ci_high) == pytest.approx((-bound, bound))


def test_a_quantile_of_a_rate_is_refused():
    with pytest.raises(InputError, match="Every value is 0 or 1"):
        compare([0, 0, 1], [0, 1, 1], quantile=0.5)


def test_the_standard_error_and_the_share_higher_are_the_normal_ones():
    values = spaced(stats.norm, 2000)
    error = (2 / 2000) ** 0.5
    effect = compare(values, values + error, RAW).raw
    assert (effect.error, effect.share_higher) == pytest.approx((error, stats.norm.cdf(1)), rel=0.02)


def test_with_a_covariate_the_plain_effects_are_there_too(random):
    before = random.lognormal(0, 1, (2, 500))
    groups = [Group(name, x + random.random(500), covariate=x) for name, x in zip("AB", before, strict=True)]
    adjusted, plain = (
        analyze(Experiment("", tuple(each))).comparisons[0]
        for each in (groups, [replace(group, covariate=None) for group in groups])
    )
    assert plain.plain_raw is None
    for ours, theirs in ((adjusted.plain_raw, plain.raw), (adjusted.plain_treated, plain.treated)):
        assert ours.difference == theirs.difference
        assert ours.error == pytest.approx(theirs.error, rel=0.04)
    assert adjusted.raw.error < adjusted.plain_raw.error / 2


def test_the_share_of_the_total_that_a_cap_cuts_off():
    experiment = Experiment.of([10] * 9 + [410], [10] * 9 + [410])
    assert analyze(experiment, Recipe(Bounds(upper=60), "cap"), QUICK).cut_share(1) == pytest.approx(0.7)
    assert analyze(experiment, Recipe(Bounds(upper=60)), QUICK).cut_share(1) == pytest.approx(0.82)
    assert analyze(experiment, Recipe(Bounds(lower=60), "cap"), QUICK).cut_share(1) is None


@pytest.mark.parametrize("z", [3.5, 4, 5, 6, 12])
def test_in_a_large_family_a_far_difference_settles_early_and_errs_high(z, random):
    tally = PermutationCount(z, 0.05, 200)
    while tally.done == 1 or (not tally.is_settled and tally.done < 160_000):
        tally.add(random.normal(size=500), 0)
    assert tally.p_value >= stats.norm.sf(z)  # half of the true one, which leaves room for chance
    assert (tally.p_value <= 0.05 / 200) == (z >= 4)
    assert z < 6 or tally.done <= 1001
