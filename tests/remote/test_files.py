"""Large files and folders give the values that a small file does, or are refused with the cause."""

import gzip
from datetime import UTC, datetime, timedelta

import narwhals as nw
import pyarrow as pa
import pytest
from pyarrow import parquet

from core.errors import InputError, Question
from core.importing import Source, limits
from core.reading import Reading
from core.remote import RemoteTable, open_tables, text_files
from core.remote.embedded import Embedded

USUAL = "".join(f"{user},{'AB'[user % 2]},{user % 7}\n" for user in range(1, 301))
HEADER = "user,variant,revenue\n"


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    monkeypatch.setattr(text_files, "PIECE_BYTES", 3000)


def opened(given, **reading):
    table, _ = open_tables(given, None, Reading(**reading))
    assert isinstance(table, RemoteTable)
    return table


def columns(table):
    return table.run(table.frame).rename_columns(list(table.names)).to_pydict()


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        parquet.write_table(pa.table(content), path, row_group_size=100)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def test_a_file_that_fits_is_loaded(tmp_path):
    assert isinstance(open_tables(written(tmp_path / "a.csv", "g,v\nA,1\nB,2\n"), None, Reading())[0], Source)


def test_too_many_rows_go_to_duckdb(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10**6)
    monkeypatch.setattr(limits, "ROWS", 100)
    for path in (
        written(tmp_path / "a.csv", HEADER + USUAL),
        written(tmp_path / "a.parquet", {"v": range(300)}),
    ):
        assert opened(path).size == 300


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_types_follow_from_every_row(tmp_path, pack):
    early = "".join(f"{user},1,,yes,2024-03-01\r\n" for user in range(300))
    text = (
        f'\ufeffid,paid,late,new,day\r\n{early}007,"$1,200.50",3,no,2024-03-02T23:30:00-08:00\r\n8,NA,,,\r\n'
    )
    found = columns(opened(written(tmp_path / "it's [1]*.csv", pack(text.encode()))))
    assert {name: values[-3:] for name, values in found.items()} == {
        "id": ["299", "007", "8"],
        "paid": [1, 1200.5, None],
        "late": [None, 3, None],
        "new": [True, False, None],
        "day": [datetime(2024, 3, 1), datetime(2024, 3, 2, 23, 30), None],
    }
    assert len(found["id"]) == 302


def test_long_ids_and_decimal_commas(tmp_path):
    rows = "".join(f"{2**60 + user};A;1.200,5\n" for user in range(300))
    found = columns(opened(written(tmp_path / "a.csv", f"user;variant;revenue\n{rows}")))
    assert found["user"] == [2**60 + user for user in range(300)]
    assert set(found["revenue"]) == {1200.5}


def test_a_file_without_a_header_loses_no_row(tmp_path):
    assert columns(opened(written(tmp_path / "a.csv", USUAL)))["Column 1"] == list(range(1, 301))


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        (b"301,A\n", "Line 302 has fewer cells"),
        (b"301,A,1,200\n", "Line 302 has more cells"),
        (b'301,"A,1\n302,B,2\n303,"A",3\n', "Line 302 has a quote"),
        (b"301,\xc4,1\n", "Line 302 is not UTF-8"),
        (b"Total,,900\n", "Line 302 of a.csv looks like a total"),
        (HEADER.encode() + b"301,A,1\n", "Line 302 of a.csv looks like a header"),
    ],
)
def test_a_broken_line_is_refused(tmp_path, last, cause):
    with pytest.raises(InputError, match=cause):
        opened(written(tmp_path / "a.csv", (HEADER + USUAL).encode() + last))


def test_a_cut_archive_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"a\.csv\.gz"):
        opened(written(tmp_path / "a.csv.gz", gzip.compress((HEADER + USUAL).encode())[:-40]))


@pytest.mark.parametrize(
    ("first", "last", "cause"),
    [
        ("1", "#DIV/0!", 'line 303 of a.csv has "#DIV/0!"'),
        ("$5", "€5", "currencies"),
        ("1.5", '"1,5"', "decimal"),
    ],
)
def test_an_odd_cell_blocks_only_its_column(tmp_path, first, last, cause):
    table = opened(written(tmp_path / "a.csv", f"{HEADER}0,A,{first}\n{USUAL}301,B,{last}\n"))
    table.check("user")
    with pytest.raises(InputError, match=cause):
        table.check("revenue")


def test_an_open_decimal_mark_is_asked_about(tmp_path):
    path = written(tmp_path / "a.csv", "variant;revenue\n" + "A;1.200\nB;3\n" * 100)
    with pytest.raises(Question):
        opened(path).check("revenue")
    assert columns(opened(path, decimal="comma"))["revenue"][:2] == [1200, 3]


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(b"g,v\n" + b"A,1\n" * 5_000_000),
        b'[{"g": "A", "v": 1}' + b', {"g": "B", "v": 1}' * 20 + b"]",
    ],
    ids=["a bomb", "JSON"],
)
def test_other_files_keep_their_refusal(tmp_path, content):
    with pytest.raises(InputError, match="over the limit"):
        open_tables(written(tmp_path / "a", content), None, Reading())


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_folder_of_partitioned_parts(tmp_path, kind):
    for variant, values in (("A", [1, 2]), ("New%20B", [2.5, 4.5])):
        content = {"revenue": values} if kind == "parquet" else "revenue\n{}\n{}\n".format(*values)
        written(tmp_path / f"export/variant={variant}/part-0.{kind}", content)
    for clutter in ("_SUCCESS", ".part-0.crc", "README.md"):
        written(tmp_path / "export" / clutter, "x")
    table = opened(tmp_path / "export")
    assert columns(table) == {"revenue": [1, 2, 2.5, 4.5], "variant": ["A", "A", "New B", "New B"]}
    assert (table.title, table.parts) == ("export", ())


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a": {"v": [1]}, "b": {"v": [1], "w": [2]}}, 'only one has "w"'),
        ({"a": "g,v\nA,1\nB,2\n", "b": "g,w\nA,1\nB,2\n"}, 'only one has "v", "w"'),
        ({"a": {"v": [1]}, "b": {"v": ["1"]}}, "holds numbers in .*a, but text in .*b"),
        ({"a": {"v": [1]}, "b": "v\n1\n"}, "is Parquet and .* is not"),
        ({"a": {"v": [1]}, "b": b"PAR1 cut short"}, "damaged or incomplete"),
        ({"a": {"v": [1]}, "_delta_log/0.json": "{}"}, "may hold deleted rows"),
        ({"a": {"v": [1]}, "_temporary/b": {"v": [1]}}, "still being written"),
        ({"_SUCCESS": ""}, "holds no data file"),
    ],
)
def test_a_folder_that_is_not_one_table_is_refused(tmp_path, files, cause):
    for name, content in files.items():
        written(tmp_path / name, content)
    with pytest.raises(InputError, match=cause):
        opened(tmp_path)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_file_for_each_group(tmp_path, kind):
    content = {"v": range(200)} if kind == "parquet" else HEADER + USUAL
    table = opened([written(tmp_path / f"{name}.{kind}", content) for name in ("old", "new")])
    assert table.parts == ("old", "new")
    assert columns(table)["file"] == ["old"] * (table.size // 2) + ["new"] * (table.size // 2)


def test_parquet_keeps_zones_units_and_structs(tmp_path):
    instant = pa.array([datetime(2024, 3, 2, 1, 30, tzinfo=UTC)])
    stored = {zone: instant.cast(pa.timestamp("us", zone)) for zone in ("America/New_York", "-05:30", "UTC")}
    stored |= {"wait": [timedelta(seconds=1.5)], "order": [{"total": 3}], "__index_level_0__": [7]}
    assert columns(opened(written(tmp_path / "a.parquet", stored))) == {
        "America/New_York": [datetime(2024, 3, 1, 20, 30)],
        "-05:30": [datetime(2024, 3, 1, 20)],
        "UTC": [datetime(2024, 3, 2, 1, 30)],
        "wait": [1.5],
        "order.total": [3],
    }
    with pytest.raises(InputError, match="--encoding applies only to text"):
        opened(tmp_path / "a.parquet", encoding="latin-1")


def test_the_sample_is_from_all_over(tmp_path):
    for place in range(3):
        written(tmp_path / f"{place}.parquet", {"v": range(1000 * place, 1000 * place + 1000)})
    sample = opened(tmp_path).sample(100)["v"].to_pylist()
    assert len(set(sample)) == 100
    assert {value // 300 for value in sample} == set(range(10))


def test_small_events_join_a_large_file(tmp_path):
    orders = pa.table({"user": [1, 2, 999], "paid": [1.5, 2.0, 4.0]})
    users, events = open_tables(written(tmp_path / "a.csv", HEADER + USUAL), orders, Reading())
    joined = users.kept(events.frame.join(users.frame.select("c0"), on="c0"))
    assert users.run(joined.select(nw.col("c1").sum()))["c1"].to_pylist() == [3.5]


def test_what_does_not_fit_is_spilled_and_then_deleted(monkeypatch):
    monkeypatch.setenv(limits.MEMORY_VARIABLE, "200")
    engine, rows = Embedded(), 30_000_000
    table = RemoteTable(engine, engine.database.sql(f"FROM range({rows})"), "numbers")
    total = table.run(table.kept(table.frame).select(nw.col("c0").sum()))["c0"].to_pylist()
    assert total == [rows * (rows - 1) // 2]
    assert list((folder := engine.folder).glob("spilled/*"))
    del engine, table
    assert not folder.exists()
