"""P-values worked out for a large family, against plain shuffling."""

import numpy as np
import pytest

from core import IQR, Experiment, Group, Recipe, analyze_recipes
from core.inference.saddlepoint import saddlepoint_p_value
from core.sample import Sample

SHUFFLES = 100_000
SHAPES = {
    "bell": lambda r, n: r.normal(size=n),
    "capped": lambda r, n: np.minimum(r.lognormal(3, 1.2, n), 100),
    "rare counts": lambda r, n: r.poisson(0.3, n).astype(float),
    "ratings": lambda r, n: r.integers(1, 6, n).astype(float),
}


def shuffles(random, values, first):
    """Each shuffle's two groups."""
    return np.split(random.permuted(np.tile(values, (SHUFFLES, 1)), axis=1), [first], axis=1)


def two_sided(sums, observed):
    return 2 * min(np.mean(sums >= observed - 1e-9), np.mean(sums <= observed + 1e-9))


@pytest.mark.parametrize("first", [80, 120])
@pytest.mark.parametrize("shape", SHAPES)
def test_it_agrees_with_shuffling_far_into_both_tails(shape, first, random):
    controls, tests = shuffles(random, SHAPES[shape](random, 160), first)
    sums = tests.sum(axis=1)
    for share in (0.002, 0.02, 0.2, 0.98, 0.998):
        one = np.argsort(sums)[int(share * SHUFFLES)]
        found = saddlepoint_p_value(Sample.of(controls[one]), Sample.of(tests[one]))
        assert found == pytest.approx(two_sided(sums, sums[one]), rel=0.2)


@pytest.mark.parametrize(
    ("control", "test"),
    [([*range(50)], [*range(49), 5000]), (range(50), range(100, 150)), ([3] * 20, [3] * 20)],
    ids=["one huge value", "no overlap", "constant"],
)
def test_it_declines_where_the_sum_is_not_smooth(control, test):
    assert saddlepoint_p_value(*(Sample.of(np.array(own, float)) for own in (control, test))) is None


def test_a_capped_and_adjusted_mean_gets_the_p_value_that_permutations_give(random):
    def group(name, lift):
        before = random.lognormal(0, 0.5, 400)
        return Group(name, before * random.lognormal(0, 0.5, 400) * lift, covariate=before)

    experiment = Experiment("spend", (group("Control", 1), group("Test", 1.04)), covariate="before")
    recipes = [Recipe(IQR(1.5), "cap", scope="pooled")]
    permuted, worked_out = (
        analyze_recipes(experiment, recipes, family=family)[0].comparisons[0] for family in (1, 100)
    )
    for name in ("raw", "treated", "plain_treated"):
        expected = getattr(permuted, name).p_value
        assert getattr(worked_out, name).p_value == pytest.approx(expected, abs=3 * (expected / 1000) ** 0.5)
    assert worked_out.treated.p_value != permuted.treated.p_value
