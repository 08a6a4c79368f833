import numpy as np
import pandas as pd
import pytest

from tests.data.reading import read, values

ORDERS = "user_id,group,revenue,before\n"
ORDERS += "07,A,1,5\n7,A,2,\n07,A,4,5\n,A,8,1\n,A,16,1\nx,A,32,2\nx,B,64,2\ny,B,100,3\n"


def test_repeat_users_get_codes_and_shared_users_leave():
    dataset = read(ORDERS, covariate="before")
    control = dataset.experiment.groups[0]
    assert values(dataset) == {"A": [1, 2, 4, 8, 16], "B": [100]}
    assert control.units.tolist() == [0, 1, 0, 2, 3]
    np.testing.assert_equal(control.covariate, [5, np.nan, 5, 1, 1])
    assert (dataset.experiment.unit, dataset.shared_users) == ("user_id", 1)
    assert [tally.left_out for tally in dataset.tallies] == [1, 1]
    assert dataset.experiment.notices == (
        "1 of the 6 ids in user_id are in more than one group. Their rows were left out.",
    )


def test_shared_users_can_be_kept_and_users_ignored():
    assert values(read(ORDERS, keep_shared_users=True))["B"] == [64, 100]
    plain = read(ORDERS, unit="none").experiment
    assert (plain.unit, plain.groups[0].units, plain.groups[0].size, plain.notices) == (None, None, 6, ())


def test_one_value_per_user_matches_a_group_by():
    random = np.random.default_rng(0)
    users = random.integers(200, size=1000)
    frame = pd.DataFrame({"visitor": users, "group": users % 2, "revenue": random.integers(90, size=1000)})
    dataset = read(frame.assign(before=users / 2).to_csv(index=False), per="unit", covariate="before")
    for code, group in enumerate(dataset.experiment.groups):
        sums = frame[frame.group == code].groupby("visitor", sort=False).revenue.sum()
        assert group.values.tolist() == sums.tolist()
        assert users[group.rows].tolist() == sums.index.tolist() == (2 * group.covariate).tolist()
        assert group.units is None


def test_ids_that_number_each_files_rows_do_not_empty_the_data():
    dataset = read("user_id,v\n1,5\n2,6\n3,8", "user_id,v\n1,7\n2,9")
    assert values(dataset) == {"Control": [5, 6, 8], "Test": [7, 9]}
    assert "2 of the 3 ids" in dataset.experiment.notices[0]
    assert dataset.experiment.unit is None


@pytest.mark.parametrize(("stores", "unit"), [("1122", "store_id"), ("1212", None)])
def test_stores_are_units_only_when_each_is_in_one_group(stores, unit):
    rows = [
        f"{store},{group},{place}.5" for place, (store, group) in enumerate(zip(stores, "AABB", strict=True))
    ]
    experiment = read("\n".join(["store_id,group,v", *rows])).experiment
    assert (experiment.unit, experiment.notices) == (unit, ())


def test_ids_rounded_by_a_spreadsheet_do_not_merge_users():
    experiment = read("user_id,group,v\n1.23E+17,A,1\n1.23E+17,A,2\n1.23E+17,B,4\n4.5E+17,B,9").experiment
    assert [group.unit_count for group in experiment.groups] == [2, 2]
    assert "rounded" in experiment.notices[0]


def test_another_metric_keeps_the_groups_and_users():
    other = read(ORDERS, covariate="before", control="B").with_metric("before")
    assert list(values(other).items()) == [("B", [3]), ("A", [5, 5, 1, 1])]
    assert (other.experiment.unit, other.experiment.covariate) == ("user_id", None)
