import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.spatial import KDTree

from core import ESD, IQR, KNN, MAD, Bounds, InputError, Percentile, QuartileSD, Recipe, ZScore, treat
from core.outliers.neighbors import distances
from core.outliers.recipe import SIDES, TREATMENTS
from core.sample import Sample
from tests import plain

samples = st.lists(st.integers(-5, 12) | st.integers(-3000, 9000), min_size=2, max_size=60).map(
    lambda x: np.array(x) / 8
)
recipes = st.builds(
    Recipe,
    st.sampled_from(
        [Percentile(10, 90), IQR(1.37), QuartileSD(0.83), ZScore(1.913), MAD(2.1), Bounds(0.5, 90)]
    ),
    treatment=st.sampled_from(list(TREATMENTS)),
    side=st.sampled_from(list(SIDES)),
    ignore_zeros=st.booleans(),
    log=st.booleans(),
)


@given(samples, recipes)
def test_treatment_equals_the_plain_definition(values, recipe):
    assume(len(np.unique(values[values > 0])) > 1 or not recipe.log)
    limits = plain.fences(values, recipe)
    assume(((values >= limits[0]) & (values <= limits[1])).any())
    treated = treat(values, recipe)
    assert (treated.lower, treated.upper) == pytest.approx(limits)
    assert treated.values == pytest.approx(plain.apply(values, recipe, limits))


@given(samples, st.floats(0, 1), st.integers(0, 3))
def test_a_frequency_table_answers_as_its_rows_do(values, share, trim):
    assume(len(values) > 2 * trim)
    inner = np.sort(values)[trim : len(values) - trim]
    for sample in (Sample(np.sort(values)), Sample.of(*np.unique(values, return_counts=True))):
        assert sample.quantile(share) == np.quantile(values, share)
        assert sample.mad() * 0.6744897501960817 == pytest.approx(
            np.median(np.abs(values - np.median(values)))
        )
        assert sample.moments(trim) == pytest.approx((inner.mean(), inner.var()), abs=1e-9)


@given(samples, st.integers(1, 12))
def test_neighbour_distances_equal_all_pairs(values, neighbors):
    for sample in (Sample(np.sort(values)), Sample.of(*np.unique(values, return_counts=True))):
        pairs = np.sort(np.abs(sample.values[:, None] - values), axis=1)
        assert distances(sample, neighbors) == pytest.approx(pairs[:, 1 : neighbors + 1].mean(axis=1))


@pytest.mark.parametrize("most_copies", [1, 9])
def test_neighbour_distances_of_many_values_equal_a_search_tree(most_copies, random):
    values = random.lognormal(0, 1, 20_000).repeat(random.integers(1, most_copies + 1, 20_000))
    sample = Sample.of(values)
    nearest, _ = KDTree(values[:, None]).query(sample.values[:, None], 6)
    assert distances(sample, 5) == pytest.approx(nearest[:, 1:].mean(axis=1))


def test_automatic_neighbour_cut_across_pieces(random):
    values = np.sort(random.lognormal(size=9000))
    scores = np.array(
        [np.sort(np.abs(values[max(i - 10, 0) : i + 11] - v))[1:11].mean() for i, v in enumerate(values)]
    )
    q1, q3 = np.quantile(scores, [0.25, 0.75])
    assert (treat(values, Recipe(KNN())).is_outlier == (scores > q3 + 1.7 * (q3 - q1))).all()


def test_neighbours_flag_a_lone_value_between_clusters_and_cap_it_to_the_nearest():
    treated = treat([1, 2, 3, 4, 40, 100, 101, 102, 103], Recipe(KNN(2, 1), "cap"))
    assert treated.values.tolist() == [1, 2, 3, 4, 4, 100, 101, 102, 103]


def test_neighbours_on_one_side_flag_that_many_there():
    treated = treat([-900, -500, 1, 2, 3, 4, 5, 6, 30, 70], Recipe(KNN(2, 2), side="upper"))
    assert treated.values.tolist() == [-900, -500, 1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("seed", range(20))
def test_esd_equals_the_stepwise_procedure(seed):
    random = np.random.default_rng(seed)
    values = np.append(random.standard_t(2, random.integers(5, 80)), [2e14] * (seed % 2))
    assert sorted(values[treat(values, Recipe(ESD())).is_outlier]) == sorted(
        plain.esd_outliers(values, 0.05, 10)
    )


def test_a_value_on_a_log_fence_is_kept():
    for top in range(3, 60):
        assert not treat([1] * 50 + [top] * 50, Recipe(Percentile(5, 95), log=True)).is_outlier.any()


@pytest.mark.parametrize(
    "values",
    [
        [1, None, 2, 3],
        np.ma.masked_equal([1, 9, 2, 3], 9),
        pd.Series([1, None, 2, 3], dtype="Int64"),
        ("1", "nan", "2", "3"),
    ],
)
def test_missing_values_leave_and_flags_keep_the_input_order(values):
    treated = treat(values, Recipe(Bounds(upper=2)))
    assert (treated.values.tolist(), treated.is_outlier.tolist(), treated.missing) == (
        [1, 2],
        [0, 0, 0, 1],
        1,
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: IQR(-1), "k must be a number"),
        (lambda: IQR(float("nan")), "k must be a number"),
        (lambda: KNN(2.5), "whole number"),
        (lambda: Percentile(95, 5), "below the upper"),
        (lambda: Bounds(3, 3), "below the upper"),
        (lambda: Recipe(IQR(), treatment="drop"), "treatment must be one of"),
        (lambda: Recipe("iqr"), "needs a rule"),
        (lambda: treat([1, 2, 3], IQR()), "A recipe is written"),
        (lambda: treat([1, 2, 3], Recipe(Bounds(5, 9))), "flags every value"),
    ],
)
def test_bad_settings_name_their_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_a_log_cap_carries_no_rounding_error():
    assert treat([6, 6, 20, 54, 54, 9000, 2, 6, 54], Recipe(IQR(1), "cap", log=True)).values.max() == 486
