import numpy as np
import pytest

from core import ESD, IQR, KNN, MAD, Percentile, QuartileSD, Recipe, ZScore, compare, treat
from core.outliers.esd import critical_values

ROSNER = np.array(
    [
        "-0.25",
        "0.68",
        "0.94",
        "1.15",
        "1.20",
        "1.26",
        "1.26",
        "1.34",
        "1.38",
        "1.43",
        "1.49",
        "1.49",
        "1.55",
        "1.56",
        "1.58",
        "1.65",
        "1.69",
        "1.70",
        "1.76",
        "1.77",
        "1.81",
        "1.91",
        "1.94",
        "1.96",
        "1.99",
        "2.06",
        "2.09",
        "2.10",
        "2.14",
        "2.15",
        "2.23",
        "2.24",
        "2.26",
        "2.35",
        "2.37",
        "2.40",
        "2.47",
        "2.54",
        "2.62",
        "2.64",
        "2.90",
        "2.92",
        "2.92",
        "2.93",
        "3.21",
        "3.26",
        "3.30",
        "3.59",
        "3.68",
        "4.30",
        "4.64",
        "5.34",
        "5.42",
        "6.01",
    ],
    dtype=float,
)
PLANTED = np.append(np.random.RandomState(42).normal(100, 50, 50), [-45, 250, 300, -70])


@pytest.mark.parametrize(
    ("rule", "flagged", "means"),
    [
        (Percentile(5, 95), (106, 106), (10.175225, 11.741476)),
        (IQR(1.5), (52, 31), (9.881635, 11.885221)),
        (IQR(0.5), (202, 215), (9.931282, 11.850691)),
        (QuartileSD(1.5), (51, 57), (9.873242, 11.967300)),
        (ZScore(3), (32, 3), (10.081612, 11.653585)),
        (MAD(3.5), (44, 1), (9.927809, 11.633828)),
    ],
)
def test_order_value_example(order_values, rule, flagged, means):
    assert tuple(treat(values, Recipe(rule)).is_outlier.sum() for values in order_values) == flagged
    result = compare(*order_values, Recipe(rule), resamples=200)
    assert (result.raw.control_mean, result.raw.test_mean) == pytest.approx((10.605315, 11.623742), abs=1e-6)
    assert (result.treated.control_mean, result.treated.test_mean) == pytest.approx(means, abs=1e-6)


def test_planted_outliers_replaced_by_the_median():
    treated = treat(PLANTED, Recipe(Percentile(10, 90), treatment="median"))
    assert (treated.lower, treated.upper) == pytest.approx((17.450046, 167.154540), abs=1e-6)
    assert treated.is_outlier.sum() == 12
    assert treated.values.mean() == pytest.approx(87.830835, abs=1e-6)


def test_planted_outliers_by_nearest_neighbours():
    flagged = np.sort(PLANTED[treat(PLANTED, Recipe(KNN(neighbors=3, count=7))).is_outlier])
    assert flagged == pytest.approx([-70, -45, 152.856, 173.282, 192.614, 250, 300], abs=0.6)


def test_rosners_example():
    assert sorted(ROSNER[treat(ROSNER, Recipe(ESD())).is_outlier]) == [5.34, 5.42, 6.01]
    assert critical_values(np.array([54.0, 53, 52]), 0.05) == pytest.approx([3.158, 3.151, 3.143], abs=0.001)
    assert not treat(ROSNER, Recipe(ESD(max_outliers=2))).is_outlier.any()
