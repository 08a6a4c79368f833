from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import NormalIndPower, TTestIndPower
from statsmodels.stats.proportion import samplesize_proportions_2indep_onetail

from core import Experiment, Group, InputError, Settings, suggest
from core.outliers.recipe import RAW
from core.studies.planning import Goal, Plan, plan_from_data


@pytest.mark.parametrize(
    ("power", "confidence", "variants"), [(0.8, 0.95, 1), (0.9, 0.99, 1), (0.8, 0.95, 3)]
)
def test_a_mean_agrees_with_statsmodels(power, confidence, variants):
    plan = Plan.for_mean(Goal(lift=0.05, power=power, confidence=confidence, variants=variants), 50, 100)
    alpha = (1 - confidence) / variants
    assert plan.users == pytest.approx(TTestIndPower().solve_power(0.025, alpha=alpha, power=power), abs=3)
    assert plan.power(9000) == pytest.approx(NormalIndPower().power(0.025, 9000, alpha))
    assert plan.detectable_lift(9000) / 2 == pytest.approx(
        NormalIndPower().solve_power(None, 9000, alpha, power), rel=1e-3
    )


@pytest.mark.parametrize(("rate", "lift"), [(0.5, 0.5), (0.2, 0.5)])
def test_a_small_plan_for_a_rate_gives_the_exact_test_its_power(rate, lift):
    n = Plan.for_rate(Goal(lift=lift), rate).users
    control, test = np.ogrid[: n + 1, : n + 1]
    wins = 2 * stats.hypergeom.sf(test - 1, 2 * n, control + test, n) <= 0.05
    chances = stats.binom.pmf(control, n, rate) * stats.binom.pmf(test, n, rate * (1 + lift))
    assert chances[wins].sum() == pytest.approx(0.8, abs=0.03)


def test_a_rate_agrees_with_statsmodels():
    plan = Plan.for_rate(Goal(lift=0.1, daily_users=5000), 0.05)
    uncorrected = samplesize_proportions_2indep_onetail(0.005, 0.05, 0.8)
    assert plan.users == pytest.approx(uncorrected + 2 / 0.005, rel=0.001)  # Fleiss's correction
    assert (plan.total_users, plan.days) == (2 * plan.users, 13)


@pytest.mark.parametrize("size", [50_000, 1_000_000])
def test_a_plan_from_data_equals_one_from_its_figures_and_capping_saves_users(size, random):
    control = random.lognormal(0, 1.5, size)
    experiment = Experiment.of(control, control)
    raw, treated = plan_from_data(experiment, suggest(experiment).recipe, Goal(lift=0.01))
    assert raw.users == pytest.approx(
        Plan.for_mean(Goal(lift=0.01), control.mean(), control.std()).users, rel=0.05
    )
    assert treated.saving_over(raw) > 0.3


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Goal(lift=0), "lift to detect cannot be 0%"),
        (lambda: Goal(variants=3, split=(1, 1, 1)), "3 shares for 4 groups"),
        (lambda: Plan.for_rate(Goal(), 0), "above 0% and below 100%"),
        (lambda: Plan.for_mean(Goal(), 1, 0), "standard deviation"),
        (lambda: Plan.for_mean(Goal(), 1, 1e12), "no test is large enough"),
        (lambda: plan_from_data(Experiment.of([0, 1], [0, 1]), RAW, Goal(), Settings(quantile=0.5)), "0/1"),
        (lambda: Plan.for_mean(Goal(), 0, 1), "other than zero"),
        (lambda: Plan.for_rate(Goal(lift=0.5), 0.9), "past 100%"),
        (lambda: plan_from_data(Experiment.of([0, 0], [0, 0]), RAW, Goal()), "varies"),
    ],
)
def test_an_impossible_plan_names_its_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_an_unequal_split_needs_more_users():
    assert Plan.for_rate(Goal(lift=0.1), 0.05).total_users == 63_260
    lopsided = Plan.for_rate(Goal(lift=0.1, split=(90, 10)), 0.05)
    assert lopsided.total_users == pytest.approx(175_000, rel=0.025)
    assert lopsided.group_users == (9 * lopsided.users, lopsided.users)
    mean = Plan.for_mean(Goal(split=(20, 80)), 50, 100)
    assert mean.users == pytest.approx(NormalIndPower().solve_power(0.025, None, 0.05, 0.8, ratio=4), abs=1)


def test_the_smallest_variant_sets_the_size():
    plan = Plan.for_mean(Goal(split=(50, 40, 10)), 50, 100)
    assert plan.goal.variants == 2
    assert plan.users == pytest.approx(NormalIndPower().solve_power(0.025, None, 0.025, 0.8, ratio=5), abs=1)


def test_the_split_of_the_settings_takes_effect(random):
    experiment = Experiment.of(*random.normal(10, 3, (2, 500)))
    even, lopsided = (plan_from_data(experiment, RAW, Goal(), Settings(split=s))[0] for s in (None, (9, 1)))
    assert lopsided.total_users / even.total_users == pytest.approx(0.25 / 0.09, rel=0.05)


def test_the_smallest_lift_of_a_rate():
    for typed in (0.01, 0.5, 3):
        assert Plan.for_rate(Goal(lift=typed), 0.02).detectable_lift(1000) == pytest.approx(1.14, abs=0.005)
    high = Plan.for_rate(Goal(lift=0.01), 0.9)
    assert high.detectable_lift(20) is None
    assert 0.9 * (1 + high.detectable_lift(100)) <= 1
    assert -1 < Plan.for_rate(Goal(lift=-0.1), 0.02).detectable_lift(1000) < 0


def test_the_smallest_lift_from_data_is_the_one_that_needs_those_users(random):
    experiment = Experiment.of(*random.lognormal(0, 1.5, (2, 3000)))
    recipe = suggest(experiment).recipe
    first, second = (plan_from_data(experiment, recipe, Goal(lift=lift)) for lift in (0.02, 0.8))
    for one, other in zip(first, second, strict=True):
        lift = one.detectable_lift(400)
        assert other.detectable_lift(400) == lift
        assert replace(one, goal=Goal(lift=lift)).users == pytest.approx(400, abs=1)


def test_a_plan_for_daily_looks_has_its_power_and_its_length(random):
    once, watched = (Plan.for_mean(Goal(daily_looks=looks), 50, 100) for looks in (False, True))
    assert 1.1 < watched.users / once.users < 1.2
    drift = 2.5 / (100 * (2 / watched.users) ** 0.5)
    passed = np.abs(random.normal(drift / 14, 14**-0.5, (100_000, 14)).cumsum(axis=1)) >= 2.2414
    assert passed.any(axis=1).mean() == pytest.approx(0.8, abs=0.005)
    lengths = np.where(passed.any(axis=1), passed.argmax(axis=1) + 1, 14) / 14
    assert watched.expected_share == pytest.approx(lengths.mean(), abs=0.005)


def test_buyers_are_not_counted_as_visitors(random):
    orders = replace(Experiment.of(*random.lognormal(3, 1, (2, 500))), rows_are="orders")

    def planned(daily_users=None, **known):
        return plan_from_data(orders, RAW, Goal(daily_users=daily_users), **known)[0]

    blind = planned(1000)
    assert (blind.counts, blind.days) == ("orders", None)
    days = blind.total_users / (1000 / 30)  # the data's 1,000 orders took 30 days
    assert planned(days=30).days == pytest.approx(days, abs=1)
    for plan in (planned(1000, days=30), planned(1000, assigned=30_000), planned(assigned=30_000, days=30)):
        assert (plan.counts, plan.days) == ("users", pytest.approx(days, abs=1))
        assert plan.total_users == pytest.approx(30 * blind.total_users, rel=0.001)


def test_rows_that_are_days_refuse_users_a_day(random):
    days = replace(Experiment.of(*random.normal(500, 50, (2, 30))), rows_are="days")
    assert plan_from_data(days, RAW, Goal(), days=30)[0].counts == "days"
    with pytest.raises(InputError, match="counts days"):
        plan_from_data(days, RAW, Goal(daily_users=1000))


def test_a_plan_for_a_median_has_the_medians_noise(random):
    experiment = Experiment.of(*random.normal(100, 10, (2, 100_000)))
    mean, median = (
        plan_from_data(experiment, RAW, Goal(lift=0.01), Settings(quantile=q))[0] for q in (None, 0.5)
    )
    assert median.users / mean.users == pytest.approx(np.pi / 2, rel=0.25)


def test_repeat_users_count_once(random):
    values = random.normal(10, 3, 1000)
    single, repeated = (
        Experiment("m", (Group("A", np.repeat(values, rows), units=np.repeat(np.arange(1000), rows)),) * 2)
        for rows in (1, 4)
    )
    users = [plan_from_data(each, RAW, Goal())[0].users for each in (single, repeated)]
    assert users[0] == pytest.approx(users[1], rel=0.05)


def test_a_plan_for_a_ratio_follows_the_delta_method(random):
    orders = 1.0 + random.poisson(3, 5000)
    revenue = random.gamma(2 * orders, 10)
    experiment = Experiment("m", (Group("A", revenue, denominators=orders),) * 2, denominator="orders")
    ratio = revenue.sum() / orders.sum()
    by_hand = Plan.for_mean(Goal(lift=0.01), ratio, (revenue - ratio * orders).std() / orders.mean())
    raw, treated = plan_from_data(experiment, suggest(experiment).recipe, Goal(lift=0.01))
    assert raw.users == pytest.approx(by_hand.users, rel=0.05)
    assert treated.users == pytest.approx(by_hand.users, rel=0.15)
