"""What the report and the pages ask of a data set, when its rows stay in their engine."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from core import IQR, InputError, Metric, Recipe, Settings, Spec, build_report
from core.data import Question, from_frame, load
from core.outliers.treatment import fit_groups
from core.present import accounting
from core.remote import open_tables
from core.report.assembler import Assembler
from core.report.studies import STUDIES
from core.studies.segments import split_into_parts
from tests.summarising.pairs import assert_agree, both, in_duckdb, orders, people, sessions

USERS = people(8000)
ORDERS, SESSIONS = orders(USERS, 12_000), sessions(USERS, 16_000)
CAP = Recipe(IQR(k=3), "cap")
CASES = {
    "plain": (Metric("revenue"), USERS, None),
    "covariate": (Metric("revenue", covariate="pre_spend"), USERS, None),
    "ratio": (Metric("clicks", denominator="views"), USERS, None),
    "repeat users": (Metric("seconds"), SESSIONS, None),
    "summed": (Metric("seconds", per="unit"), SESSIONS, None),
    "joined": (Metric("amount", name="per user"), USERS, ORDERS),
    "orders": (Metric("amount", name="per order", per="row"), USERS, ORDERS),
}


@pytest.fixture(scope="module", params=CASES)
def pair(request):
    metric, table, events = CASES[request.param]
    recipe = CAP if metric.column != "revenue" else None
    return both(Spec(metrics=[replace(metric, recipe=recipe)], segment="device"), table, events)


def sizes_and_levels(experiments):
    return [figure for own in experiments for group in own.groups for figure in (group.size, group.level)]


def test_intervals_agree(pair):
    rows, counted = (
        Assembler(own.with_spec(replace(own.spec, settings=Settings(resamples=4000)))).analysis(
            own.spec.metrics[0]
        )
        for own in pair
    )
    for kind in ("raw", "treated"):
        one, other = (getattr(own.comparisons[0], kind) for own in (rows, counted))
        assert (other.ci_low, other.ci_high) == pytest.approx((one.ci_low, one.ci_high), abs=0.2 * one.error)


def test_segments_hold_the_same_values(pair):
    (one, labels, codes), (other, same, places) = (own.by_segment("device") for own in pair)
    assert labels == same == ("desktop", "phone", "tablet", "(blank)")
    assert sizes_and_levels(split_into_parts(other, places, 4)) == pytest.approx(
        sizes_and_levels(split_into_parts(one, codes, 4))
    )


def test_days_hold_the_same_values(pair):
    first, count = np.datetime64(pair[0].days[0]), len(pair[0].days)
    found = []
    for experiment, days in (own.by_day() for own in pair):
        parts = split_into_parts(experiment, (days - first).astype(int).clip(-1), count)
        found.append(sizes_and_levels(own for own in parts if all(group.size for group in own.groups)))
    assert found[1] == pytest.approx(found[0])


def test_the_past_is_told_alike_or_left_out_by_name(pair):
    upload, remote = pair
    if remote.experiment.is_per_user and not remote.events:
        assert not list(remote.as_of())
        assert any("day by day is left out" in line for line in accounting.lines(remote))
    else:
        rows, counted = (dict(own.as_of()) for own in pair)
        assert list(rows) == list(counted) == list(upload.days)
        assert sizes_and_levels(counted.values()) == pytest.approx(sizes_and_levels(rows.values()))


@pytest.mark.parametrize("total", ["sum", "count", "any"])
def test_each_days_totals_of_a_left_join(total):
    bought = ORDERS.append_column("order_id", pa.array(np.arange(len(ORDERS))))
    joined = USERS.select(["user_id", "variant", "joined"]).join(bought, "user_id", use_threads=False)
    rows, counted = (dict(own.as_of()) for own in both(Spec(metrics=[Metric("amount", total=total)]), joined))
    assert list(rows) == list(counted) and len(rows) > 10
    assert sizes_and_levels(counted.values()) == pytest.approx(sizes_and_levels(rows.values()))
    for day, known in rows.items():
        assert counted[day].pooled.quantile(0.95) == pytest.approx(known.pooled.quantile(0.95), rel=0.01)


def test_the_most_extreme_rows_are_the_same(pair):
    tables = []
    for own in pair:
        treated = [fit.rows() for fit in fit_groups(own.experiment, CAP)]
        tables.append(own.export(None, treated, flagged_only=True, limit=8))
    rows, counted = tables
    assert counted["is_outlier"].to_pylist() == [True] * 8
    assert [str(own or "") for own in counted["user_id"].to_pylist()] == [
        own or "" for own in rows["user_id"].to_pylist()
    ]
    name = counted.column_names[-1]
    assert counted[name].to_pylist() == pytest.approx(rows[name].to_pylist(), rel=0.02)


def test_another_rule_sends_no_query(pair):
    remote = pair[1].with_spec(replace(pair[1].spec, settings=Settings(resamples=200)))
    asked = []
    for recipe in (CAP, Recipe(IQR(k=4), "remove")):
        remote = remote.with_spec(remote.spec.with_metric(0, recipe=recipe))
        report = Assembler(remote).report(studies=[] if asked else list(STUDIES))
        remote.export(None, [fit.rows() for fit in fit_groups(remote.experiment, recipe)], True, 8)
        accounting.lines(remote)
        assert report.primary.recipe == recipe
        asked.append(remote.source.traffic.queries + (remote.events.traffic.queries if remote.events else 0))
    assert asked[0] == asked[1]


def test_the_controls_have_the_same_options():
    upload, remote = both(Spec(metrics=["amount"]), USERS, ORDERS)
    options = "names size group_labels control_options metric_columns covariate_columns unit_columns "
    for name in (options + "date_columns event_date_columns can_sum_per_user").split():
        assert getattr(remote, name) == getattr(upload, name)
    assert set(upload.segment_columns) <= set(remote.segment_columns)
    for name in ("variant", "device", "converted", "status"):
        assert remote.filter_labels(name) == upload.filter_labels(name)
    for name in ("joined", "age", "amount"):
        assert (remote.filter_kind(name), remote.filter_range(name)) == (
            upload.filter_kind(name),
            upload.filter_range(name),
        )


def test_the_flagged_users_can_be_filtered_out():
    pair = both(Spec(metrics=["revenue"]), USERS)
    rule = Recipe(IQR(k=20), "cap")
    one, other = (
        own.without_flagged_users(None, [fit.rows() for fit in fit_groups(own.experiment, rule)])
        for own in pair
    )
    assert set(one.values) == set(other.values)


def test_a_sorted_table_is_not_judged_by_its_first_rows():
    """They hold one group, no order, no repeated id and no amount but 0 and 1."""
    size = 6000
    table = pa.table(
        {
            "user_id": np.r_[np.arange(4000), np.arange(3000, 4000).repeat(2)],
            "variant": np.r_[
                ["control"] * 2000,
                ["test"] * 1000,
                np.tile(["control", "test"], 500),
                np.tile(["control", "test"], 500).repeat(2),
            ],
            "revenue": np.r_[np.tile([0.0, 1.0], 500), np.random.default_rng(0).lognormal(3, 1, size - 1000)],
            "late": pa.array(np.arange(size) % 7 * 1.5, mask=np.arange(size) < 1000),
        }
    )
    upload, remote = both(Spec(metrics=["revenue", "late"]), table)
    assert remote.has_repeat_users and not remote.column("revenue").is_binary
    assert_agree(upload, remote)


def test_an_id_that_may_name_the_users_is_asked_about():
    (table,) = in_duckdb(SESSIONS.rename_columns({"user_id": "cookie"}))
    with pytest.raises(Question, match="names the users") as asked:
        load(table, Spec(metrics=["seconds"]))
    assert list(asked.value.options) == ["cookie", "none"]


def test_several_large_files_are_the_groups_unless_a_column_names_them(tmp_path):
    for name, rows in (("old", USERS.slice(0, 4000)), ("new", USERS.slice(4000))):
        for folder, own in (("named", rows), ("bare", rows.drop(["variant"]))):
            (tmp_path / folder / name).mkdir(parents=True)
            pa.parquet.write_table(own, tmp_path / folder / name / "part.parquet")
    spec = Spec(metrics=["revenue"])
    for folder, names in (("named", ["control", "test"]), ("bare", ["old", "new"])):
        table, _ = open_tables([tmp_path / folder / name for name in ("old", "new")], None, spec.reading)
        assert [group.name for group in load(table, spec).experiment.groups] == names


TOTALS = pa.table({"variant": ["A", "B"], "visitors": [1000, 1000], "conversions": [100, 130]})
COUNTS = pa.table({"variant": ["A", "A", "B", "B"], "value": [0, 5, 0, 5], "count": [90, 10, 80, 20]})
WIDE = pa.table({"control": [1.5, 2, 4], "test": [2.5, 3, 9]})
ODD = pa.table(
    {"variant": ["A", "B"] * 3, "x": [1, 2, 3, 4, 5, np.inf], "y": list("123456"), "z": [1, None] * 3}
)


@pytest.mark.parametrize(
    ("table", "spec", "cause"),
    [
        (TOTALS, Spec(), "table of totals"),
        (COUNTS, Spec(), "frequency table"),
        (WIDE, Spec(), "needs a column that names the groups"),
        (USERS, Spec(metrics=[Metric("clicks", out_of="views")], unit="none"), "need a user column"),
        (USERS, Spec(metrics=["revenue"], date="age"), "not stored as dates"),
        (USERS, Spec(metrics=["revenue"], where="age > 100"), "No row passes"),
        (USERS, Spec(metrics=["revenue"], group="pre_spend"), "different"),
        (USERS, Spec(metrics=["revenue"], sheet="first"), "sheet does not apply"),
        (ODD, Spec(metrics=["x"]), "infinite"),
        (ODD, Spec(metrics=["y"]), "not stored as numbers"),
        (ODD, Spec(metrics=["z"]), 'group "B" has no values'),
        (ODD.slice(0, 0), Spec(), "has no rows"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(table, spec, cause):
    with pytest.raises(InputError, match=cause):
        build_report(load(*in_duckdb(table), spec))


def test_rows_are_never_downloaded():
    remote = load(*in_duckdb(USERS), Spec(metrics=["revenue"]))
    for ask in (remote.export, remote.export_csv):
        with pytest.raises(InputError, match="needs every row"):
            ask(None, [fit.rows() for fit in fit_groups(remote.experiment, CAP)])


def test_tables_in_two_places_are_refused():
    (users,), (events,) = in_duckdb(USERS), in_duckdb(ORDERS)
    for first, second in ((users, events), (users, from_frame(ORDERS)), (from_frame(USERS), events)):
        with pytest.raises(InputError, match=r"same place|must be there too"):
            load(first, events=second)
