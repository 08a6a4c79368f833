import gzip
import json
import sys

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from core.errors import InputError
from core.importing import TooLarge, Upload, limits, read_table
from tests.importing.building import numbers, table, tables, workbook, written, zipped

MB = limits.MEGABYTE


def as_parquet(columns, **options):
    return written(lambda buffer: parquet.write_table(pa.table(columns), buffer, **options))


def far_cell(sheet):
    sheet["CL1048576"] = "stray"


UNFOLDING = {
    "gzip": lambda: gzip.compress(b"1" * 30 * MB, 1),
    "zip": lambda: zipped({"data": b"1" * 30 * MB}),
    "short rows": lambda: "v\n" + "1\n" * 700_000,
    "blank lines below a wide header": lambda: "a," * 900 + "a\n" + "\n" * 100_000 + "1," * 900 + "1",
    "ragged rows": lambda: "g,v\n" + "A,1\n" * 100_000 + "A," * 900 + "1\n",
    "one long cell": lambda: 'g,v\nA,1\nB,"' + "x" * 10 * MB + '"\n',
    "tall parquet": lambda: as_parquet({"v": np.zeros(700_000)}),
    "json list": lambda: "[" + '{"v": 1},' * 300_000 + "{}]",
    "json with ever new fields": lambda: "".join(
        json.dumps({f"f{row % 900}": 1}) + "\n" for row in range(50_000)
    ),
}


@pytest.mark.parametrize("kind", UNFOLDING)
def test_a_small_file_cannot_unfold_past_the_budget(kind):
    with pytest.raises(TooLarge, match="50 MB is available"):
        table(UNFOLDING[kind](), memory=50 * MB)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_stray_cell_far_from_the_data_is_refused():
    with pytest.raises(TooLarge, match="stray cells"):
        table(workbook([["v"], [1]], far_cell), memory=100 * MB)


def test_columns_that_are_not_used_cost_nothing():
    header = ",".join(["g", "v", *(f"extra{place}" for place in range(900))])
    assert sum(numbers(table(header + "\n" + "A,1\n" * 100_000, memory=50 * MB), "v")) == 100_000
    zeros = np.zeros(50_000)
    found = table(as_parquet({f"v{place}": zeros for place in range(200)}), memory=50 * MB)
    before = pa.total_allocated_bytes()
    assert all(found.numbers(name).values.sum().as_py() == 0 for name in found.names)
    assert pa.total_allocated_bytes() - before < 40 * MB


@pytest.mark.parametrize(
    "options", [{}, {"use_dictionary": False, "column_encoding": {"blob": "DELTA_BYTE_ARRAY"}}]
)
def test_a_column_is_charged_when_it_is_decoded(options):
    blob = pa.repeat(b"x" * 20_000, 4000)
    found = table(
        as_parquet({"blob": blob, "v": np.ones(4000)}, store_schema=False, **options), memory=50 * MB
    )
    assert sum(numbers(found)) == 4000
    with pytest.raises(TooLarge):
        found.text("blob")


def test_the_budget_covers_all_files_and_their_analysis():
    text = "v\n" + "1\n" * 400_000
    source = read_table([Upload("a", text.encode())], memory=50 * MB)
    assert source.nbytes + 400_000 * 8 < source.cost <= 50 * MB
    with pytest.raises(TooLarge, match="file2"):
        tables(text, text, memory=50 * MB)


def test_the_default_budget_can_be_changed(monkeypatch):
    monkeypatch.setenv("TRIMTAB_MEMORY_MB", "1")
    with pytest.raises(TooLarge, match="TRIMTAB_MEMORY_MB"):
        table("1\n" * 100_000)
    monkeypatch.setenv("TRIMTAB_MEMORY_MB", "lots")
    with pytest.raises(InputError, match="whole number"):
        table("1\n")


@pytest.mark.parametrize(
    ("limit", "content", "cause"),
    [
        ("FILE_BYTES", b"1\n" * MB, "over the limit"),
        ("FILE_BYTES", gzip.compress(b"1\n" * MB), "once unpacked"),
        ("ROWS", b"1\n" * 10_001, "10,000 rows"),
        ("ROWS", as_parquet({"v": np.zeros(10_001)}), "10,000 rows"),
        ("SHEET_CELLS", workbook([[1]], lambda sheet: sheet.cell(101, 100, 1)), "stray cells"),
        ("ROWS", ("a," * 1000 + "a\n") + ("1," * 1000 + "1\n"), "1,000 columns"),
        ("COLUMNS", "g,v\nA,1\n" + "#\n" * 100_001 + "B,2\n", "lines that are no data"),
        ("ROWS", ("a," * 1000 + "a\n") + "1,2\n" * 5, "1,000 columns"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_limits(monkeypatch, limit, content, cause):
    monkeypatch.setattr(limits, limit, 10_000)
    with pytest.raises(InputError, match=cause):
        table(content)
