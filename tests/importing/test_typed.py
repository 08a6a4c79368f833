"""Data frames and Parquet."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

from core.errors import InputError
from core.importing import from_frame
from tests.importing.building import groups, numbers, table, written

TYPED = pa.table(
    {
        "arm": pa.array(["A", "B", None]).dictionary_encode(),
        "name": ["None", None, "x"],
        "revenue": [1.234, None, 3.456],
        "price": [Decimal("1.200"), Decimal("3.500"), None],
        "paid": [True, False, None],
        "user": pa.array([2**63 + 1, 2**63 + 2, 5], pa.uint64()),
        "at": pa.array(
            [datetime(2026, 3, 2, 4, 30, tzinfo=UTC)] * 3, pa.timestamp("ns", "America/Los_Angeles")
        ),
        "day": [date(2026, 3, 1), None, None],
        "took": [timedelta(seconds=1.5), timedelta(days=1), None],
        "raw": [b"\xff\x01", b"\xff\x02", None],
        "nothing": pa.nulls(3),
    }
)


def as_parquet(arrow, **options):
    return table(written(lambda buffer: parquet.write_table(arrow, buffer, **options)))


WAYS = {
    "pyarrow": lambda arrow: from_frame(arrow).tables()[0],
    "pandas": lambda arrow: from_frame(arrow.to_pandas()).tables()[0],
    "pandas on arrow": lambda arrow: from_frame(arrow.to_pandas(types_mapper=pd.ArrowDtype)).tables()[0],
    "polars": lambda arrow: from_frame(pl.from_arrow(arrow)).tables()[0],
    "parquet": as_parquet,
    "plain parquet": lambda arrow: as_parquet(arrow, use_dictionary=False, row_group_size=2),
}


@pytest.mark.parametrize("way", WAYS)
def test_columns_keep_their_types(way):
    found = WAYS[way](TYPED)
    assert found.labels("arm").to_pylist() == ["A", "B", None]
    assert found.labels("name").to_pylist() == ["None", None, "x"]
    assert [numbers(found, name) for name in ("revenue", "price", "paid", "took", "nothing")] == [
        [1.234, None, 3.456],
        [1.2, 3.5, None],
        [1, 0, None],
        [1.5, 86_400, None],
        [None] * 3,
    ]
    assert found.ids("user").to_pylist() == [str(2**63 + 1), str(2**63 + 2), "5"]
    assert found.ids("raw").to_pylist() == ["ff01", "ff02", None]
    assert found.moments("at")[0].as_py() == datetime(2026, 3, 1, 20, 30)
    assert found.moments("day").to_pylist() == [datetime(2026, 3, 1), None, None]
    assert [found.profile(name).kind for name in ("revenue", "paid", "at", "nothing")] == [
        "number",
        "flag",
        "moment",
        "empty",
    ]
    assert not found.profile("revenue").is_whole
    assert found.is_blank("revenue").tolist() == [False, True, False]
    assert found.preview(2).shape == (2, TYPED.num_columns)


@pytest.mark.parametrize("way", WAYS)
def test_nested_fields_become_columns_and_lists_are_left_out(way):
    found = WAYS[way](pa.table({"tags": [[1], []], "test": [{"arm": "A"}, {"arm": "B"}], "v": [1, 2]}))
    assert (found.names, groups(found)) == (("test.arm", "v"), {"A": [1], "B": [2]})


def test_ids_that_a_float_has_rounded_are_not_ids():
    (found,) = from_frame(pd.DataFrame({"id": [123.0, np.nan, 1e19], "arm": [0.0, np.nan, 1.0]})).tables()
    assert (found.ids("id").to_pylist(), found.rounded_ids("id")) == ([123, None, None], 1)
    assert found.labels("arm").to_pylist() == ["0", None, "1"]


def test_an_untidy_pandas_frame():
    frame = pd.DataFrame(
        [["A", 1.234, 1], ["B", "n/a", 2]], columns=["g", 7, "g"], index=pd.Index([5, 9], name="user")
    )
    (found,) = from_frame(frame).tables()
    assert (found.names, numbers(found, "7")) == (("user", "g", "7", "g (2)"), [1.234, None])
    assert from_frame(frame.rename_axis(None)).tables()[0].names == ("g", "7", "g (2)")


@pytest.mark.parametrize(
    "given", [[1, 2], "data.csv", pl.LazyFrame({"v": [1]}).collect, pd.DataFrame()], ids=type
)
def test_what_is_no_frame_is_refused(given):
    with pytest.raises(InputError, match="Expected"):
        from_frame(given)
