import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from tests.data.building import asked, checks, levels, read, sizes, told, users, values

ORDERS = "user_id,group,revenue,before\n"
ORDERS += "07,A,1,5\n7,A,2,\n07,A,4,5\n,A,8,1\n,A,16,1\nx,A,32,2\nx,B,64,2\ny,B,100,3\n"


def test_repeat_users_get_codes_and_shared_users_leave():
    dataset = read(ORDERS, covariate="before")
    control = dataset.experiment.groups[0]
    assert values(dataset) == {"A": [1, 2, 4, 8, 16], "B": [100]}
    assert control.units.tolist() == [0, 1, 0, 2, 3]
    np.testing.assert_equal(control.covariate, [5, np.nan, 5, 1, 1])
    assert (dataset.experiment.unit, dataset.shared_users, checks(dataset)["shared_users"]) == (
        "user_id",
        1,
        "failed",
    )
    assert [tally.left_out for tally in dataset.tallies] == [1, 1]
    assert "1 of the 6 ids in user_id are in more than one group. Their rows were left out." in told(dataset)


def test_shared_users_can_be_kept_and_users_ignored():
    assert values(read(ORDERS, keep_shared_users=True))["B"] == [64, 100]
    plain = read(ORDERS, unit="none").experiment
    assert (plain.unit, plain.groups[0].units, plain.groups[0].size) == (None, None, 6)
    with pytest.raises(InputError, match="needs a user column"):
        read(ORDERS, unit="none", per="unit")


def test_one_value_per_user_matches_a_group_by(random):
    ids = random.integers(200, size=1000)
    frame = pd.DataFrame({"visitor": ids, "group": ids % 2, "revenue": random.integers(9000, size=1000)})
    dataset = read(frame.assign(before=ids / 2), per="unit", covariate="before")
    for code, group in enumerate(dataset.experiment.groups):
        sums = frame[frame.group == code].groupby("visitor", sort=False).revenue.sum()
        assert group.values.tolist() == sums.tolist()
        assert ids[group.rows].tolist() == sums.index.tolist() == (2 * group.covariate).tolist()
        assert group.units is None


def test_a_ratio_has_one_entry_a_user():
    dataset = read(
        "user,group,clicks,views\na,A,1,4\nb,A,0,2\na,A,2,6\nc,B,3,\nc,B,1,5\n", metric=3, denominator=4
    )
    found = [(group.values.tolist(), group.denominators.tolist()) for group in dataset.experiment.groups]
    assert (found, dataset.experiment.metric) == ([([3, 0], [10, 2]), ([1], [5])], "clicks per views")


def repeated(header, spell):
    ids = np.repeat(np.arange(18), 20)
    return pd.DataFrame(
        {header: map(spell, ids), "variant": np.where(ids < 9, "A", "B"), "revenue": ids % 9 + 0.5}
    )


@pytest.mark.parametrize("header", ["distinct_id", "kunde", "email", "hash"])
def test_a_repeated_id_is_noticed_whatever_its_name(header):
    experiment = read(repeated(header, "k{}".format)).experiment
    assert (experiment.unit, [group.unit_count for group in experiment.groups]) == (header, [9, 9])


def test_repeated_numbers_that_keep_to_their_groups_are_a_question():
    _, answers = asked(repeated("kunde", lambda number: 7 * number), metric="revenue")
    assert [own.experiment.groups[0].unit_count for own in answers] == [9, 180]


@pytest.mark.parametrize("share", [0.5, 0.99])
def test_a_city_is_no_user(random, share):
    cities = [f"town {chr(65 + number)}" for number in random.integers(26, size=400)]
    frame = users(int(400 * share), 400 - int(400 * share), town=cities).drop(columns="user_id")
    assert read(frame).spec.unit == "none"


@pytest.mark.parametrize(("stores", "unit"), [("1122", "store_id"), ("1212", None)])
def test_stores_are_units_only_when_each_is_in_one_group(stores, unit):
    frame = pd.DataFrame({"store_id": list(stores), "group": list("AABB"), "v": [0.5, 1.5, 2.5, 3.5]})
    assert (read(frame).experiment.unit, sizes(read(frame))) == (unit, [2, 2])


@pytest.mark.parametrize("nobody", ["guest", "Gast", "0", "00000000-0000-0000-0000-000000000000"])
def test_a_stand_in_for_no_user_is_not_one_user(nobody):
    frame = users(40, 40)
    frame.loc[::4, "user_id"] = nobody
    dataset = read(frame)
    assert [group.unit_count for group in dataset.experiment.groups] == [40, 40]
    assert (dataset.shared_users, "In 20 rows" in told(dataset)) == (0, True)


def test_ids_rounded_by_a_spreadsheet_do_not_merge_users():
    dataset = read("user_id,group,v\n1.23E+17,A,1\n1.23E+17,A,2\n1.23E+17,B,4\n4.5E+17,B,9")
    assert [group.unit_count for group in dataset.experiment.groups] == [2, 2]
    assert "rounded" in told(dataset)


def test_exact_repeats_in_one_group_are_a_question():
    frame = users(90, 90, minutes=2.5)
    question, answers = asked(pd.concat([frame, frame[:45]]), per="unit")
    assert "45 exact repeats" in question.question
    assert [levels(own) for own in answers] == [[2.5, 2.5], [3.75, 2.5]]
    assert [checks(own)["repeated_rows"] for own in answers] == ["passed", "failed"]


@pytest.mark.parametrize("seed", range(5))
def test_exact_repeats_are_those_that_pandas_finds(seed):
    random = np.random.default_rng(seed)
    amounts = [np.nan, 0.0, -5.5, 1e60, 2e60, 19.99, 19.990000001, *random.lognormal(3, 1, 20)]
    frame = pd.DataFrame(
        {"user_id": random.integers(1000, 1060, 500), "shop": random.choice(["x", "y"], 500)}
    )
    frame = frame.assign(group=np.where(frame.user_id % 2, "A", "B"), revenue=random.choice(amounts, 500))
    dataset = read(frame, metric="revenue", unit="user_id", drop_repeated_rows=True)
    assert dataset.cohort.main.used.tolist() == (~frame.duplicated()).tolist()


def test_an_order_listed_twice_is_a_question_but_a_repeat_purchase_is_not():
    text = "user_id,group,order_id,revenue\na,A,1,5\na,A,{},5\nb,B,3,7\n"
    assert [sizes(own) for own in asked(text.format(1))[1]] == [[1, 1], [2, 1]]
    assert checks(read(text.format(2)))["repeated_rows"] == "passed"
    assert sizes(read(text.format(1).replace("order_id", "shop"), metric="revenue")) == [2, 1]
