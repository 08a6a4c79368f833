"""Every engine shows a table in the same way."""

import math
from datetime import UTC, date, datetime
from decimal import Decimal

import duckdb
import narwhals as nw
import psutil
import pyarrow as pa
import pytest

from core.errors import InputError
from core.remote import from_native, is_remote

LONG_ID = Decimal(10**25 + 1)
AUTUMN = datetime(2024, 11, 3, 9, 30, 0, 250)  # in the hour that Los Angeles has twice
STORED_AND_SEEN = {
    "small": (pa.array([-7, None], pa.int16()), [-7, None]),
    "price": (pa.array([Decimal("-12.34"), None], pa.decimal128(10, 2)), [-12.34, None]),
    "whole": (pa.array([Decimal(5), None], pa.decimal128(10, 0)), [5, None]),
    "long id": (pa.array([LONG_ID, None], pa.decimal128(38, 0)), [LONG_ID, None]),
    "single": (pa.array([0.5, math.nan], pa.float32()), [0.5, None]),
    "double": (pa.array([math.inf, math.nan]), [math.inf, None]),
    "flag": (pa.array([True, None]), [True, None]),
    "day": (pa.array([date(2024, 2, 29), None]), [date(2024, 2, 29), None]),
    "local": (pa.array([AUTUMN, None]), [AUTUMN, None]),
    "instant": (pa.array([AUTUMN.replace(tzinfo=UTC), None]), [AUTUMN, None]),
    "a.b \"c\" `d` 'e'; -- %s {0} $1 ? \\": (pa.array(["x", None]), ["x", None]),
    "^c.*$": (pa.array([" é ", ""]), [" é ", ""]),
    "c0": (pa.array([1, 2]), [1, 2]),
}


def test_types_and_names_come_out_alike(on_engine):
    stored = {"tags": pa.array([[1], [2]])} | {name: own for name, (own, _) in STORED_AND_SEEN.items()}
    native = on_engine(pa.table(stored))
    table = from_native(native)
    assert is_remote(native)
    seen = table.sample(10).sort_by([(table.names.index("c0"), "ascending")])
    assert seen.to_pydict() == {name: own for name, (_, own) in STORED_AND_SEEN.items()}
    assert [table.schema[name] for name in ("small", "price", "whole", "single")] == [
        nw.Int64,
        nw.Float64,
    ] * 2
    assert (table.traffic.queries, table.traffic.rows) == (1, 2)
    assert table.size == 2


@pytest.mark.parametrize("spell", [int, "user-{}".format], ids=["integers", "text"])
def test_buckets_are_even_and_keep_a_user_together(on_engine, spell):
    table = from_native(on_engine(pa.table({"user": [spell(16 * own) for own in range(-2000, 2000)] * 2})))
    rows = table.kept(table.with_bucket(table.frame, "c0", 16))
    users = rows.group_by("bucket", "c0").agg(nw.len())
    found = table.run(users.group_by("bucket").agg(users=nw.len())).to_pydict()
    assert sorted(found["bucket"]) == list(range(16))
    assert sum(found["users"]) == 4000
    assert all(abs(users - 250) < 4 * math.sqrt(250) for users in found["users"])


def test_sums_and_means_of_integers_are_plain_numbers(on_engine):
    table = from_native(on_engine(pa.table({"value": pa.array([2**31 - 1, 2**31 - 2], pa.int32())})))
    found = table.run(table.frame.select(total=nw.col("c0").sum(), mean=nw.col("c0").mean()))
    assert found.schema.types == [pa.int64(), pa.float64()]
    assert found.to_pylist() == [{"total": 2**32 - 3, "mean": 2**31 - 1.5}]


def test_a_failing_query_names_its_cause(on_engine):
    table = from_native(on_engine(pa.table({"value": ["seven", "eight"]})), "sales")
    with pytest.raises(InputError, match=r"could not read sales: .*(seven|eight)"):
        table.run(table.frame.select(nw.col("c0").cast(nw.Int64)))


def test_tables_of_one_connection_can_be_joined(on_engine):
    one, other = (from_native(on_engine(pa.table({"value": [1, 2]}))) for _ in range(2))
    assert one.is_beside(other)
    assert not one.is_beside(from_native(duckdb.connect().sql("SELECT 1")))


def test_both_spark_executors_work_and_only_on_loopback(spark, on_spark):
    table = from_native(on_spark(pa.table({"value": range(1000)})))
    assert table.run(table.kept(table.frame).select(nw.col("c0").sum()))["c0"].to_pylist() == [499_500]
    executors = spark._jsc.sc().statusTracker().getExecutorInfos()
    assert len(executors) == 3  # the driver is listed too
    tasks = spark._jsc.sc().statusStore().executorList(True)
    assert sum(tasks.apply(place).completedTasks() > 0 for place in range(3)) == 2
    java = [own for own in psutil.Process().children(recursive=True) if own.name() == "java"]
    listening = {own.laddr.ip for each in java for own in each.net_connections() if own.status == "LISTEN"}
    assert {address.removeprefix("::ffff:") for address in listening} == {"127.0.0.1"}
    assert spark.sparkContext.uiWebUrl is None
