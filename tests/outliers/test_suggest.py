import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import IQR, Bounds, Experiment, Recipe, compare, suggest, treat
from core.outliers.recipe import RAW

CAP_LONG_TAIL = Recipe(IQR(1), "cap", scope="pooled", side="upper", ignore_zeros=True, log=True)
CAP_FEW_IN_TAIL = Recipe(IQR(2.2), "cap", scope="pooled", side="upper", ignore_zeros=True, log=True)
CAP_FAR_VALUES = Recipe(IQR(3), "cap", scope="pooled", ignore_zeros=True)
REMOVE_STRAYS, REMOVE_FAR_STRAYS = Recipe(IQR(1.1)), Recipe(IQR(3))

SHAPES = {
    "rate": (lambda r: r.random(2000) < 0.02, RAW),
    "rating": (lambda r: r.choice(5, 2000, p=[0.01, 0.01, 0.03, 0.15, 0.8]) + 1, RAW),
    "price tiers": (lambda r: r.choice([0, 9.99, 99], 2000, p=[0.9, 0.09, 0.01]), RAW),
    "counts": (lambda r: r.poisson(3, 2000), RAW),
    "clean": (lambda r: r.normal(10, 3, 2000), RAW),
    "one far stray": (lambda r: np.append(r.normal(10, 3, 2000), 1e6), REMOVE_FAR_STRAYS),
    "near strays": (lambda r: np.append(r.normal(10, 3, 2000), r.uniform(20, 24, 60)), REMOVE_STRAYS),
    "a bell and some zeros": (lambda r: r.normal(100, 10, 2000) * (r.random(2000) > 0.03), CAP_FAR_VALUES),
    "few buyers": (lambda r: r.lognormal(3, 1, 2000) * (np.arange(2000) < 30), CAP_FEW_IN_TAIL),
    "revenue": (lambda r: r.lognormal(3, 1, 2000), CAP_LONG_TAIL),
    "mostly zero": (lambda r: r.lognormal(3, 1, 2000) * (r.random(2000) < 0.05), CAP_LONG_TAIL),
    "refunds": (lambda r: r.lognormal(3, 1, 2000) * r.choice([-0.1, 1], 2000, p=[0.02, 0.98]), CAP_LONG_TAIL),
    "losses": (lambda r: -r.lognormal(3, 1, 2000), CAP_FAR_VALUES),
    "rating with a code": (lambda r: np.append(r.integers(1, 6, 2000), 999), Recipe(Bounds(1, 5))),
    "counts and a bulk order": (lambda r: np.append(r.poisson(3, 2000), 500), CAP_FAR_VALUES),
    "a scale without a middle": (lambda r: r.choice([-2, -1, 1, 2, 3, 3], 2000), RAW),
    "prices that end in nines": (lambda r: r.choice([0, 9, 99], 2000, p=[0.8, 0.1, 0.1]), RAW),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_recipe_fits_the_shape(shape, random):
    draw, recipe = SHAPES[shape]
    control, test = draw(random), draw(random)
    assert suggest(Experiment.of(control, test)).recipe == recipe
    assert compare(control, test, resamples=100).recipe == recipe


@given(*[st.lists(st.integers(-3, 8) | st.integers(-50, 5000), min_size=1, max_size=60)] * 2)
def test_swapping_the_groups_changes_nothing(control, test):
    assert suggest(Experiment.of(control, test)) == suggest(Experiment.of(test, control))


def test_the_four_planted_outliers_are_found():
    values = np.append(np.random.RandomState(42).normal(100, 50, 50), [-45, 250, 300, -70])
    assert treat(values).is_outlier[-4:].all()


def test_large_clean_samples_are_left_alone(random):
    for _ in range(10):
        assert suggest(Experiment.of(*random.normal(50, 5, (2, 100_000)))).recipe == RAW


@pytest.mark.parametrize(
    ("scale", "codes"),
    [
        (range(1, 6), [99]),
        (range(1, 8), [97, 98, 99]),
        (range(1, 6), [-99]),
        (range(1, 6), [-1]),
        (range(1, 6), [9]),
        (range(11), [999]),
        (range(101), [9999]),
        ([0, 1], [99]),
    ],
)
def test_codes_off_a_scale_make_no_winner(scale, codes):
    control = np.tile(scale, 30)
    result = compare(control, np.append(control, np.resize(codes, len(control) // 5)))
    assert result.recipe == Recipe(Bounds(min(scale), max(scale)), "remove")
    assert result.treated.difference == pytest.approx(0, abs=1e-12)
    assert result.verdict == "depends_on_outliers"


def test_a_whole_group_is_never_taken_for_codes():
    assert compare([1, 2, 3, 4, 5] * 3, [50, 60, 70] * 3).verdict == "higher"
