import numpy as np
import pandas as pd
import pytest
from scipy import stats

from core.errors import InputError
from core.inference.settings import Settings
from core.preparing.splits import p_independent, p_split, periods
from core.spec import Spec
from tests.data.building import checks, read, told, users


def test_the_p_values_are_pearsons():
    assert p_split([300, 180, 210], [2, 1, 1]) == pytest.approx(
        stats.chisquare([300, 180, 210], [345, 172.5, 172.5])[1]
    )
    table = np.array([[30, 41, 20], [25, 20, 33]])
    assert p_independent(table) == pytest.approx(stats.chi2_contingency(table)[1])


def test_a_broken_split_fails_until_it_is_confirmed():
    dataset = read(users(300, 180))
    assert (checks(dataset)["split"], dataset.assignment.is_broken) == ("failed", True)
    assert "300 and 180 users" in told(dataset)
    confirmed = read(users(300, 180), spec=Spec(settings=Settings(split=dataset.confirming_split)))
    assert (checks(confirmed)["split"], confirmed.assignment.is_broken, confirmed.confirming_split) == (
        "passed",
        False,
        None,
    )


@pytest.mark.parametrize(
    ("counts", "design"), [((805, 195), "80/20"), ((96, 904), "10/90"), ((1981, 19), "99/1")]
)
def test_a_lopsided_design_is_taken_as_planned(counts, design):
    dataset = read(users(*counts))
    assert (checks(dataset)["split"], design in told(dataset)) == ("passed", True)
    assert read(users(*counts), spec=Spec(settings=Settings(split=(50, 50)))).assignment.is_broken


def test_a_planned_split_needs_a_share_for_each_group():
    with pytest.raises(InputError, match="3 shares for 2 groups"):
        read(users(5, 5), spec=Spec(settings=Settings(split=(1, 1, 1))))


def test_blank_cells_raise_no_alarm():
    frame = users(300, 300)
    frame = pd.concat([frame, frame.assign(minutes=9.5)], ignore_index=True)
    frame.loc[:200, "minutes"] = None
    assert (read(frame).assignment.users, checks(read(frame))["split"]) == ((300, 300), "passed")


def test_an_order_id_silences_no_alarm():
    frame = users(300, 180, order_id=[None, None, 1] * 160).drop(columns="minutes")
    frame["revenue"] = frame.order_id * 9.5
    assert read(frame.assign(order_id=frame.order_id * frame.index)).assignment.is_broken


@pytest.mark.parametrize("kind", ["orders", "list", "buyers"])
def test_only_users_can_fail(kind):
    frame = users(300, 180)
    table = {
        "orders": frame.assign(order_id=frame.index + 70),
        "list": frame.drop(columns="user_id"),
        "buyers": frame.rename(columns={"minutes": "revenue"}),
    }[kind]
    assignment = read(table).assignment
    assert (assignment.is_broken, assignment.users, assignment.lacks_visitors) == (
        False,
        None,
        kind != "list",
    )
    assert assignment.notices[0].code == ("uneven_rows" if kind == "list" else "only_buyers")
    assert read(table, rows_are="users").assignment.is_broken


@pytest.mark.parametrize("metric", ["minutes", "revenue"])
def test_a_split_that_changes_fails(metric):
    days = np.repeat(["2025-03-01", "2025-03-08"] * 2, [180, 20, 20, 180])
    frame = users(200, 200, date=days).rename(columns={"minutes": metric})
    dataset = read(frame)
    assert (checks(dataset)["steady_split"], dataset.assignment.is_broken) == ("failed", True)
    assert "from 90% / 10% to 10% / 90%" in told(dataset)
    assert not read(frame, where="date < 2025-03-05").assignment.is_broken


def test_daily_visitors_can_show_a_split_that_changes():
    text = "date,group,visitors,conversions\n2025-03-01,A,990,20\n2025-03-01,B,10,1\n"
    assert checks(read(text + "2025-03-02,A,500,5\n2025-03-02,B,500,6\n"))["steady_split"] == "failed"


@pytest.mark.parametrize(("daily", "share"), [(3, 0.5), (40, 0.01), (2000, 0.1)])
def test_a_steady_split_rarely_fails(random, daily, share):
    tables = (random.poisson([daily * (1 - share), daily * share], (60, 2)) for _ in range(1000))
    assert sum(p_independent(periods(table)) < 0.001 for table in tables) <= 4


def test_a_doubt_about_unused_dates_stops_nothing():
    dataset = read(users(2, 2, date=["01/02/2024", "01/03/2024"] * 2))
    assert (dataset.days, dataset.date_columns) == ((), ("date",))
    days = read(users(2, 2, date=["01/02/2024", "01/03/2024"] * 2), day_first=False).days
    assert list(map(str, days)) == ["2024-01-02", "2024-01-03"]
