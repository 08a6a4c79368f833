import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from core.data import Choices, load
from core.errors import InputError
from core.importing import from_frame, read_files
from core.metrics import Metric
from core.preparing import collecting
from core.preparing.history import day_places
from core.spec import Spec
from tests.data.building import all_levels, asked, checks, levels, read, sizes, told, values, workbook

USERS = "user_id,group,joined,device\n1,A,2025-03-02,phone\n2,A,2025-03-03,pc\n3,B,2025-03-02,phone\n"
USERS += "4,B,2025-03-04,pc\n"
EVENTS = "user_id,date,device,revenue\n1,2025-03-01,pc,100\n1,2025-03-02,pc,4\n1,2025-03-05,tv,6\n"
EVENTS += "3,2025-03-03,phone,9\n9,2025-03-03,pc,50\n"
FOUR = {
    "revenue per user": [5, 4.5],
    "conversion": [0.5, 0.5],
    "orders per user": [1, 0.5],
    "order value": [5, 9],
}


def random_pair(seed):
    random = np.random.default_rng(seed)
    size, start = int(random.integers(200, 500)), pd.Timestamp("2025-03-01")
    ids = random.permutation(10 * size)[:size] + 1000
    users = pd.DataFrame({"user_id": ids, "variant": random.choice(["A", "B", "C"], size)})
    users["country"] = random.choice(["de", "us"], size)
    seen_again = users.sample(size // 5 * (seed % 2), random_state=seed)
    seen_again["variant"] = seen_again.variant.mask(random.random(len(seen_again)) < 0.3, "B")
    users = pd.concat([users, seen_again], ignore_index=True)
    users["assigned_at"] = start + pd.to_timedelta(random.integers(0, 200, len(users)), "h")
    count = 2 * size if seed % 5 else size - 1  # either table may be the smaller
    events = pd.DataFrame({"user_id": random.choice(np.append(ids, [1, 2, 3]), count)})
    events["time"] = start + pd.to_timedelta(random.integers(0, 400, count), "h")
    events["revenue"] = np.round(random.lognormal(3, 1, count), 2)
    return users, events


def merged(users, events, window=None, until=None):
    """What an analyst would write."""
    users = users[users.groupby("user_id").variant.transform("nunique") == 1]
    users = users.groupby("user_id", sort=False).agg({"variant": "first", "assigned_at": "min"}).reset_index()
    orders = events.merge(users, on="user_id")
    orders = orders[orders.time >= orders.assigned_at]
    if window:
        orders = orders[orders.time < orders.assigned_at + pd.Timedelta(days=window)]
    if until:
        users, orders = users[users.assigned_at.dt.date <= until], orders[orders.time.dt.date <= until]
    totals = orders.groupby("user_id").revenue.agg(["sum", "count"]).reset_index()
    users = users.merge(totals, on="user_id", how="left").fillna({"sum": 0, "count": 0})
    columns = users["sum"], (users["count"] > 0).astype(float), users["count"]
    by_group = [own.groupby(users.variant) for own in columns] + [orders.revenue.groupby(orders.variant)]
    return [{name: pytest.approx(own.tolist()) for name, own in groups} for groups in by_group]


@pytest.mark.parametrize("seed", range(12))
def test_a_join_equals_a_pandas_merge_and_group_by(seed, monkeypatch):
    monkeypatch.setattr(collecting, "ROWS_AT_ONCE", 100)
    users, events = random_pair(seed)
    window, is_filtered = [None, 3, 1][seed % 3], seed % 4 > 1
    where = ["country = de", "revenue < 60"] if is_filtered else []
    dataset = read(users, events=events, window_days=window, where=where)
    if is_filtered:
        users, events = users[users.country == "de"], events[events.revenue < 60]
    assert [values(dataset, metric) for metric in dataset.spec.metrics] == merged(users, events, window)


@pytest.mark.parametrize("seed", range(2))
def test_each_day_knows_only_its_past(seed):
    users, events = random_pair(seed)
    dataset = read(users, events=events)
    expected = {day: merged(users, events, until=day) for day in dataset.days}
    for place, metric in enumerate(dataset.spec.metrics):
        found = {
            day: {g.name: g.values[g.rows.argsort()].tolist() for g in own.groups}
            for day, own in dataset.as_of(metric)
        }
        assert found == {day: own[place] for day, own in expected.items() if len(own[place]) == 3}
        assert len(found) > 10
        some = [*dataset.days[2:-1:5], dataset.days[-1]]
        assert {
            day: {g.name: pytest.approx(g.values[g.rows.argsort()].tolist()) for g in own.groups}
            for day, own in dataset.as_of(metric, some)
        } == {day: found[day] for day in some if day in found}


@pytest.mark.parametrize("of_users", [int, float, str])
@pytest.mark.parametrize("of_events", [int, float, str])
def test_ids_match_however_they_are_spelled(of_users, of_events, monkeypatch):
    monkeypatch.setattr(collecting, "ROWS_AT_ONCE", 100)
    users, events = random_pair(1)
    expected = merged(users, events)[0]
    users, events = users.astype({"user_id": of_users}), events.astype({"user_id": of_events})
    if of_events is str:
        events.loc[len(events)] = ["stranger", events.time[0], 5.0]
    assert values(load(from_frame(users), events=from_frame(events))) == expected
    assert values(read(users, events)) == expected


def test_short_ids_match_in_a_file_that_has_long_ones_too():
    users = "user_id,group\n" + "".join(f"{user},{'AB'[user % 2]}\n" for user in range(100, 104))
    events = "user_id,revenue\n100,4\n101,6\n103,1\n4294967396,50\n"  # 2**32 + 100
    assert values(read(users, events=events)) == {"A": [4, 0], "B": [6, 1]}


@pytest.mark.parametrize(
    "spell", ["u{}@example.com".format, "é{}".format, lambda user: 3000 * user, lambda user: -1024 * user]
)
def test_ids_of_any_pattern_are_joined_in_even_parts(spell, monkeypatch):
    monkeypatch.setattr(collecting, "ROWS_AT_ONCE", 1000)
    ids = pa.array([*map(spell, range(10_000)), None])
    keys = collecting.partition_keys(ids)
    parts = collecting.partitions(keys)
    assert sorted(np.concatenate(parts)) == list(range(len(ids))) and max(map(len, parts)) < 1500
    pieces = pa.chunked_array([ids[5000:], ids[:0], ids[:5000]])
    assert collecting.partition_keys(pieces).tolist() == [*keys[5000:], *keys[:5000]]


def test_sums_repeat_to_the_last_digit_and_whatever_the_ids(random):
    users = pd.DataFrame({"user_id": np.arange(50), "group": ["A", "B"] * 25})
    events = pd.DataFrame({"user_id": random.integers(50, size=200_000), "revenue": random.random(200_000)})
    in_order = np.bincount(events.user_id, events.revenue)
    for spell in (lambda ids: ids, lambda ids: (999 - ids).map("u{}".format)):
        frames = [from_frame(own.assign(user_id=spell(own.user_id))) for own in (users, events)]
        assert values(load(frames[0], events=frames[1])) == {
            "A": in_order[::2].tolist(),
            "B": in_order[1::2].tolist(),
        }


def test_two_files_or_sheets_are_recognised_in_either_order():
    frames = {name: pd.read_csv(io.StringIO(own)) for name, own in (("e", EVENTS), ("u", USERS))}
    for dataset in (
        read(USERS, EVENTS),
        read(EVENTS, USERS),
        read(USERS, events=EVENTS),
        read(workbook(**frames)),
    ):
        assert all_levels(dataset) == FOUR
    assert "not among those assigned were left out: 1." in told(dataset)
    assert "before their user joined the test were left out: 1." in told(dataset)


def test_events_that_carry_the_group_too_are_recognised():
    events = "user_id,group,revenue\n1,A,10\n3,B,4\n3,B,5\n"
    assert levels(read(events, USERS)) == levels(read(USERS, events)) == [5, 4.5]


def test_a_saved_join_says_that_it_needs_its_events():
    with pytest.raises(InputError, match="needs a table of events"):
        read(USERS, spec=read(USERS, EVENTS).spec)


def test_the_user_column_may_have_another_name():
    assert (
        all_levels(
            read(USERS, events=EVENTS.replace("user_id", "who").replace("\n9,", "\n2x,"), events_unit="who")
        )
        == FOUR
    )
    assert all_levels(read(USERS.replace("user_id", "id"), EVENTS.replace("user_id", "customer_id"))) == FOUR


def test_ids_that_never_match_are_refused():
    with pytest.raises(InputError, match="No event belongs to an assigned user"):
        read(USERS, events="user_id,revenue\nx,5\n")


def test_an_event_without_a_time_counts_on_the_day_of_joining():
    users = "user_id,group,joined\n1,A,2025-03-02 15:00\n2,B,2025-03-02 09:00\n"
    assert levels(read(users, events="user_id,date,revenue\n1,2025-03-02,4\n2,2025-03-01,9\n")) == [4, 0]


def test_several_dates_are_a_question():
    events = "user_id,ordered,shipped,revenue\n1,2025-03-01,2025-03-09,4\n"
    _, answers = asked(USERS, events=events)
    assert [levels(own) for own in answers] == [[0, 0], [2, 0], [2, 0]]


def test_a_window_needs_dates():
    with pytest.raises(InputError, match="window of days needs"):
        read(USERS, events="user_id,revenue\n1,5\n", window_days=3)


def test_a_user_in_two_groups_is_left_out_or_stays_in_the_first():
    users = USERS + "3,A,2025-03-01,phone\n5,B,2025-03-02,pc\n"
    assert values(read(users, EVENTS)) == {"A": [10, 0], "B": [0, 0]}
    assert values(read(users, EVENTS, keep_shared_users=True)) == {"A": [10, 0, 9], "B": [0, 0]}


def test_an_unreadable_amount_is_not_a_zero():
    dataset = read(USERS, events="user_id,revenue\n1,5\n2,lots\n3,7\n")
    assert values(dataset) == {"A": [5], "B": [7, 0]}


def test_either_tables_columns_are_segments_and_filters():
    dataset = read(USERS, EVENTS)
    for column, metric, expected in (
        ("device", 0, ["phone", "pc"]),
        ("events.device", 0, ["pc", "(blank)"]),
        ("device", 3, ["phone", "phone"]),
        ("events.device", 3, ["pc", "tv"]),
    ):
        labels, codes = dataset.segments(column, dataset.spec.metrics[metric])
        rows = dataset.experiment_of(dataset.spec.metrics[metric]).groups[0].rows
        assert [labels[code] for code in codes[rows]] == expected
    assert values(read(USERS, EVENTS, where="device=phone")) == {"A": [10], "B": [9]}
    assert values(read(USERS, EVENTS, where="events.device=tv")) == {"A": [6, 0], "B": [0, 0]}


def test_the_events_before_the_test_can_be_the_covariate():
    groups = read(USERS, EVENTS, covariate="revenue").experiment.groups
    assert [group.covariate.tolist() for group in groups] == [[100, 0], [0, 0]]


def test_a_ratio_may_span_the_tables():
    users = "user_id,group,visits\n1,A,4\n2,A,1\n3,B,3\n"
    spec = Spec(metrics=[Metric("revenue", denominator="visits"), Metric("visits")])
    assert all_levels(read(users, events=EVENTS, spec=spec)) == {
        "revenue per visits": [22, 3],
        "visits": [2.5, 3],
    }


def test_events_without_an_amount_give_a_conversion():
    dataset = read(USERS, events="user_id,order_id\n1,70\n1,71\n3,72\n4,75\n")
    assert all_levels(dataset) == {"conversion": [0.5, 1], "orders per user": [1, 1]}


def test_a_left_join_also_leaves_out_orders_from_before_the_test():
    frame = pd.read_csv(io.StringIO(USERS)).drop(columns="device")
    orders = pd.read_csv(io.StringIO(EVENTS)).assign(order_id=range(5))
    assert all_levels(read(frame.merge(orders, how="left"))) == FOUR


ORDERS = "order_id,user_id,group,date,revenue\n1,a,A,2025-03-01,4\n2,a,A,2025-03-02,6\n3,b,B,2025-03-02,9\n"
DAILY = "date,group,visitors\n2025-03-01,A,3\n2025-03-01,B,2\n2025-03-02,A,2\n2025-03-02,B,1\n"


def test_buyers_alone_give_no_decision():
    for per, each in (("row", "order"), ("unit", "buyer")):
        dataset = read(ORDERS, per=per)
        assert (dataset.experiment.each, dataset.assignment.lacks_visitors) == (each, True)
        assert (dataset.assignment.users, checks(dataset)["split"]) == (None, "not_checked")


def test_visitors_complete_the_buyers():
    for dataset in (read(ORDERS, visitors=(5, 3)), read(ORDERS, daily=DAILY), read(DAILY, ORDERS)):
        assert all_levels(dataset) == {
            "revenue per user": [2, 3],
            "conversion": [1 / 5, 1 / 3],
            "orders per user": [2 / 5, 1 / 3],
            "order value": [5, 9],
        }
        assert (sizes(dataset), dataset.assignment.users, dataset.assignment.lacks_visitors) == (
            [5, 3],
            (5, 3),
            False,
        )
    assert [[group.level for group in own.groups] for _, own in dataset.as_of()] == [[4 / 3, 0], [2, 3]]
    assert levels(read(ORDERS, daily=DAILY, where="date >= 2025-03-02")) == [3, 9]


@pytest.mark.parametrize(("visitors", "cause"), [((1, 1), "2 buyers, but 1 visitors"), ((5,), "1 total of")])
def test_visitors_must_fit_the_buyers(visitors, cause):
    with pytest.raises(InputError, match=cause):
        read(ORDERS + "4,c,A,2025-03-02,1\n", visitors=visitors)


@pytest.mark.parametrize(
    ("files", "choices", "counts", "expected"),
    [
        ("cookie_cats", {}, [44700, 45489], [52.456264, 51.298776]),
        ("cookie_cats", {"metric": "retention_7"}, [44700, 45489], [0.190201, 0.182000]),
        ("hillstrom", {}, [21306, 21307, 21387], [0.652789, 1.422617, 1.077202]),
        ("control_group test_group", {"metric": "# of Purchase"}, [29, 30], [522.7931, 521.2333]),
        ("practicum_orders", {"unit": "none"}, [557, 640], [7333.5781, 9230.875]),
        ("Website_Results", {}, [721, 730], [9.10215, 3.3751805e11]),
        ("hw_bootstrap", {}, [500, 50], [10.026867, 10.367236]),
        ("WA_Marketing-Campaign", {}, [172, 188, 188], [580990.12, 473294.15, 553644.68]),
        ("globox_activity globox_groups", {}, [24343, 24600], [3.374518, 3.390867]),
        ("globox_groups globox_activity", {"metric": "conversion"}, [24343, 24600], [0.039231, 0.046301]),
        ("globox_groups globox_activity", {"per": "row"}, [1014, 1219], [81.011739, 68.429308]),
        ("globox_groups globox_activity", {"where": "device=I"}, [9142, 9218], [5.072231, 4.918564]),
        ("practicum_orders practicum_visitors", {}, [18736, 18916], [218.018947, 312.3155]),
    ],
)
def test_public_data(public_data, files, choices, counts, expected):
    dataset = load(read_files([public_data / f"{name}.csv" for name in files.split()]), Choices(**choices))
    assert (sizes(dataset), levels(dataset)) == (counts, pytest.approx(expected, rel=2e-5))


@pytest.mark.parametrize("unit", ["D", "s", "us", "ns"])
def test_a_moment_has_come_by_the_end_of_its_day(unit):
    days = np.array(["1969-12-30", "1970-01-01", "1970-01-02"], "datetime64[D]")
    moments = ["1969-01-01", "1969-12-30T23:59:59", "1969-12-31", "1970-01-02T12:00", "1970-01-03", "NaT"]
    moments = np.array(moments, "datetime64[s]").astype(f"datetime64[{unit}]")
    assert day_places(moments, days).tolist() == [0, 0, 1, 2, 3, 3]


def test_a_column_that_is_read_ahead_still_names_its_bad_cell():
    with pytest.raises(InputError, match=r"no date: line 4 .*soon"):
        read(USERS, events=EVENTS.replace("2025-03-05", "soon"))
