import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import NormalIndPower, TTestIndPower
from statsmodels.stats.proportion import samplesize_proportions_2indep_onetail

from core import Experiment, InputError, suggest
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
        (lambda: Goal(lift=0), "lift to detect"),
        (lambda: Plan.for_mean(Goal(), 0, 1), "other than zero"),
        (lambda: Plan.for_rate(Goal(lift=0.5), 0.9), "past 100%"),
        (lambda: plan_from_data(Experiment.of([0, 0], [0, 0]), RAW, Goal()), "varies"),
    ],
)
def test_an_impossible_plan_names_its_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
