import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, stats

from core import Experiment, Group, InputError, Settings, analyze, compare
from core.inference import boundary
from core.inference.boundary import Look, chances_of_stopping, planned_threshold
from core.inference.noise import GroupNoise, Noise
from core.inference.stopping import lift_ends
from core.outliers.recipe import RAW
from core.studies.segments import by_segment

# O'Brien and Fleming's constants as usually tabulated: equally spaced looks, two-sided 5%.
TABULATED = {2: 1.977, 3: 2.004, 4: 2.024, 5: 2.040, 10: 2.087}


def constant_for(looks):
    shape = np.array([planned_threshold(0.05, k / looks) for k in range(1, looks + 1)])
    return optimize.brentq(lambda c: sum(chances_of_stopping(c * shape / shape[-1], 0)) - 0.05, 1.9, 2.3)


@pytest.mark.parametrize("looks", TABULATED)
def test_the_boundarys_shape_gives_the_tabulated_constants(looks):
    assert constant_for(looks) == pytest.approx(TABULATED[looks], abs=0.001)


def test_the_boundary_is_the_limit_of_those_constants():
    assert planned_threshold(0.05, 1) == pytest.approx(2.241, abs=0.0005)
    # Siegmund's correction for discrete looks.
    assert constant_for(100) + 0.583 / 10 == pytest.approx(planned_threshold(0.05, 1), abs=0.005)
    five = [planned_threshold(0.05, k / 5) * TABULATED[5] / 2.2414 for k in range(1, 6)]
    assert five == pytest.approx([4.562, 3.226, 2.634, 2.281, 2.040], abs=0.001)


def test_the_recursion_agrees_with_the_multivariate_normal():
    shares = np.arange(1, 5) / 4
    limits = np.array([planned_threshold(0.05, share) for share in shares])
    correlation = np.sqrt(np.minimum.outer(shares, shares) / np.maximum.outer(shares, shares))
    inside = stats.multivariate_normal(2 * np.sqrt(shares), correlation, seed=1).cdf(
        limits, lower_limit=-limits
    )
    assert sum(chances_of_stopping(limits, 2)) == pytest.approx(1 - inside, abs=0.0005)


@pytest.mark.parametrize("alpha", [0.2, 0.05, 0.01])
@pytest.mark.parametrize("looks", [14, 28, 60])
def test_the_total_error_holds_at_twice_the_plan(looks, alpha):
    limits = [planned_threshold(alpha, k / looks) for k in range(1, 2 * looks + 1)]
    assert sum(chances_of_stopping(limits, 0)) <= alpha


def test_daily_looks_keep_most_of_the_power():
    limits = [planned_threshold(0.05, k / 14) for k in range(1, 15)]
    assert sum(chances_of_stopping(limits, 1.96 + 0.8416)) == pytest.approx(0.739, abs=0.002)


def test_the_confidence_sequence_is_where_the_mixture_likelihood_ratio_reaches_one_over_alpha():
    users, prior = 7000, boundary.PRIOR_USERS
    total = Look(users, None).threshold(0.05) * math.sqrt(users)
    ratio = stats.norm.pdf(total, 0, math.sqrt(users + users**2 / prior)) / stats.norm.pdf(
        total, 0, users**0.5
    )
    assert ratio == pytest.approx(20)


@pytest.mark.parametrize("planned", [None, 400, 900, 1000, 20_000])
def test_a_p_value_is_the_level_whose_boundary_is_just_passed(planned):
    look = Look(1000, planned)
    for alpha in (0.2, 0.05, 1e-4):
        assert look.p_value(-look.threshold(alpha)) == pytest.approx(alpha)
    assert look.p_value(0) == 1


def test_passing_the_plan_by_a_few_users_is_no_cliff():
    assert Look(10_020, 10_000).threshold(0.05) == pytest.approx(2.241, abs=0.01)


def with_z(z, size=2000):
    control = 100 + 10 * stats.norm.ppf((np.arange(size) + 0.5) / size)
    return control, control + z * 10 * math.sqrt(2 / size)


@pytest.mark.parametrize(
    ("watched", "threshold"),
    [
        ({"running": True, "planned_users": 64_000}, 8.966),
        ({"running": True, "planned_users": 16_000}, 4.483),
        ({"running": True, "planned_users": 4000}, 2.241),
        ({"planned_users": 16_000}, 4.483),  # ended early: still watched
        ({"running": True, "planned_users": 2000}, 3.794),
        ({"running": True}, 3.261),
    ],
)
def test_a_watched_test_is_decided_at_its_threshold(watched, threshold):
    under, over = (compare(*with_z(threshold * factor), RAW, **watched) for factor in (0.96, 1.04))
    assert (under.verdict, over.verdict) == ("inconclusive", "higher")
    assert under.raw.ci_low < 0 < over.raw.ci_low and under.raw.lift_low < 0 < over.raw.lift_low
    assert over.raw.p_value < 0.05 < under.raw.p_value
    assert (over.raw.ci_high - over.raw.ci_low) / 2 == pytest.approx(threshold * 10 / 1000**0.5, rel=0.03)


def test_variants_share_the_error():
    control, test = with_z(2.38)  # past 2.241, short of 2.498
    settings = Settings(running=True, planned_users=6000)
    groups = (Group.of("A", control), Group.of("B", test), Group.of("C", control))
    effect = analyze(Experiment("m", groups), RAW, settings).comparisons[0].raw
    assert effect.p_value < 0.05 < effect.p_adjusted and not effect.significant


def test_a_segment_stands_at_the_whole_tests_share_of_the_plan():
    control, test = with_z(3)
    rows = np.arange(4000)
    groups = (
        Group("A", np.tile(control, 2), rows=rows),
        Group("B", np.concatenate([test, control]), rows=rows),
    )

    def clear(planned):
        settings = Settings(running=True, planned_users=planned)
        found = by_segment(Experiment("m", groups), "s", ["x", "y"], rows // 2000, RAW, settings)
        return [segment.findings[0].verdict for segment in found.segments]

    assert clear(8000) == ["higher", "inconclusive"]
    assert clear(16_000) == ["inconclusive", "inconclusive"]


def rate_noise(ones, sizes):
    groups = [
        GroupNoise(n, math.sqrt(k * (n - k) / n**3), (n - 2 * k) / math.sqrt(k * (n - k) * n) if k else 0)
        for k, n in zip(ones, sizes, strict=True)
    ]
    return Noise(*groups, math.hypot(*(group.error for group in groups)))


@pytest.mark.parametrize("sizes", [(900, 100), (100, 900), (500, 500), (1980, 20)])
@pytest.mark.parametrize("z", [3, 4.5])
def test_sparse_lopsided_data_passes_a_far_threshold_no_more_often_than_it_should(sizes, z):
    chance = 0
    for first in range(60):
        for second in range(min(60, sizes[1])):
            if rate_noise((first, second), sizes).score(second / sizes[1] - first / sizes[0]) >= z:
                chance += stats.binom.pmf([first, second], sizes, 0.01).prod()
    assert chance <= 2 * stats.norm.sf(z)


def test_a_small_group_without_a_buyer_is_no_loser():
    control, test = np.repeat([0.0, 1], [1900, 100]), np.zeros(60)
    effect = compare(control, test, running=True, planned_users=2100).raw
    assert not effect.significant and effect.ci_high > 0


@pytest.mark.parametrize("control", [20, -20])
def test_the_lifts_interval_is_fiellers(control):
    test, variances, z = control + 3, (1.0, 2.0), 3
    reach = z * math.sqrt(sum(variances))
    ends = lift_ends(control, 3, (3 - reach, 3 + reach), variances[0] / sum(variances))
    for lift in ends:
        ratio = 1 + lift * np.sign(control)
        assert abs(test - ratio * control) == pytest.approx(
            z * math.sqrt(variances[1] + ratio**2 * variances[0])
        )
    assert ends[0] < 0 < ends[1]
    assert lift_ends(2, 3, (3 - reach, 3 + reach), 1 / 3) is None


@pytest.mark.parametrize("kind", ["mean", "rate", "median", "ratio", "users", "covariate", "constant"])
def test_a_watched_effect_is_never_surer_than_the_fixed_one_and_agrees_with_itself(kind, random):
    for _ in range(4):
        groups = []
        for name in "AB":
            size = int(random.integers(30, 600))
            values = random.lognormal(random.uniform(0, 1), 1, size)
            values = {"rate": (values > 3) * 1.0, "constant": np.ones(size)}.get(kind, values)
            units = random.integers(0, size // 3, size) if kind == "users" else None
            before = values + random.normal(size=size) if kind == "covariate" else None
            below = random.uniform(1, 3, size) if kind == "ratio" else None
            groups.append(Group(name, values, units=units, covariate=before, denominators=below))
        experiment = Experiment("m", tuple(groups), denominator="d" if kind == "ratio" else None)
        settings = Settings(resamples=300, quantile=0.5 if kind == "median" else None)
        watching = replace(settings, running=True, planned_users=int(random.integers(200, 2000)))
        once, watched = (
            analyze(experiment, None, each).comparisons[0].treated for each in (settings, watching)
        )
        assert watched.ci_low <= once.ci_low <= once.ci_high <= watched.ci_high
        assert watched.p_value >= once.p_value and watched.difference == once.difference
        assert watched.significant == watched.excludes_zero
        if watched.lift_low is not None:
            assert (watched.lift_low > 0 or watched.lift_high < 0) == watched.significant


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"planned_users": 0}, "planned users"),
        ({"planned_users": 100.5}, "whole number"),
        ({"running": "no"}, "true or false"),
        ({"users_so_far": 100}, "needs running"),
    ],
)
def test_bad_settings_are_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        Settings(**given)
