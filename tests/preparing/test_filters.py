import pytest

from core.errors import InputError
from core.filters import Filter
from core.present import accounting
from tests.data.building import read, values

TABLE = """user_id,group,v,country,age,seen,is_internal
1,A,1,US,30,2025-03-01 10:00,TRUE
1,A,2,us,30,2025-03-02 10:00,TRUE
2,A,3,DE,,2025-03-02 23:00,FALSE
3,A,4,,17,2025-03-03 00:00,FALSE
4,B,5,"a'); DROP --",45,2025-03-01 08:00,FALSE
"""


def kept(*where):
    return sum(values(read(TABLE, metric="v", where=where)).values(), [])  # noqa: RUF017


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("Country = us", [1, 2]),
        ("country != US", [3, 4, 5]),
        ("country=", [4]),
        ("country!=", [1, 2, 3, 5]),
        ("country=a'); DROP --", [5]),
        (Filter("country", "=", ["de", ""]), [3, 4]),
        ("age >= 30", [1, 2, 5]),
        ("age = 30.0", [1, 2]),
        ("age != 30", [3, 4, 5]),
        ("5 < 30", [4]),
        ("seen <= 2025-03-02", [1, 2, 3, 5]),
        ("seen = 2025-03-02", [2, 3]),
        ("seen > 2025-03-02 12:00", [3, 4]),
        ("is_internal = false", [3, 4, 5]),
        ("is_internal != 1", [3, 4, 5]),
        (Filter("user_id", "!=", [1, "3.0"]), [3, 5]),
    ],
)
def test_a_filter_reads_its_values_as_the_column_is(where, expected):
    assert kept(where) == expected


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("country", "is no filter"),
        ("colour=red", 'no column "colour"'),
        ("country=FR", 'No row has "FR"'),
        ("country>US", "neither numbers nor dates"),
        ("age>old", "holds numbers"),
        ("age>", "needs one value"),
        ("seen>yesterday", "as 2025-03-31"),
        ("age>99", "No row passes"),
    ],
)
def test_a_filter_that_cannot_work_says_why(where, cause):
    with pytest.raises(InputError, match=cause):
        kept(where)


def test_each_filter_counts_what_it_removes_and_only_its_column_is_shared():
    dataset = read(TABLE, metric="v", where=["v != 1", "country != DE", "is_internal = no"])
    removed = [row["Removed from A"] for row in accounting.filter_table(dataset)]
    assert removed == ["1 row and 0 users", "1 row and 1 user", "1 row and 1 user"]
    assert dataset.assignment.filtered == ("v", "country", "is_internal")
    assert "DE" not in repr(dataset.assignment)


def test_a_filter_on_orders_keeps_the_users_of_a_left_join():
    text = "user_id,group,order_id,status,revenue\n1,A,,,\n2,A,7,paid,8\n3,B,8,refunded,6\n4,B,9,paid,2\n"
    assert values(read(text, where="status=paid")) == {"A": [0, 8], "B": [0, 2]}
    assert values(read(text, where="revenue<7")) == {"A": [0, 0], "B": [6, 2]}
