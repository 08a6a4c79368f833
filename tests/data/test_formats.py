import gzip
import io
import json
import zipfile
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import xlwt
from pyarrow import parquet

from core import InputError
from core.data import Question, Upload, limits, load, read_files, read_table
from tests.data.reading import read, values

ROWS = [["group", "revenue"], ["A", 1.234], ["B", 950], ["A", 2.345], ["B", 7]]
EXPECTED = {"A": [1.234, 2.345], "B": [950, 7]}
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])
CSV = FRAME.to_csv(index=False).encode()


def written(write) -> bytes:
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def zipped(**members: bytes) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(hidden: str = "", **sheets: list[list]) -> bytes:
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == hidden else "visible"
        for row in rows:
            sheet.append(row)
    return written(book.save)


def old_workbook() -> bytes:
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for line, row in enumerate(ROWS):
        for place, cell in enumerate(row):
            sheet.write(line, place, cell)
    return written(book.save)


FORMATS = {
    "csv": lambda: CSV,
    "gzip": lambda: gzip.compress(CSV),
    "zip": lambda: zipped(**{"data.csv": CSV, "__MACOSX/._data.csv": b"\0\5", "README.txt": b"Hello"}),
    "xlsx": lambda: workbook(data=ROWS),
    "zipped xlsx": lambda: zipped(book=workbook(data=ROWS)),
    "xls": old_workbook,
    "ods": lambda: written(lambda buffer: FRAME.to_excel(buffer, engine="odf", index=False)),
    "parquet": lambda: FRAME.to_parquet(),
    "categorical parquet": lambda: FRAME.astype({"group": "category"}).to_parquet(),
    "json lines": lambda: FRAME.to_json(orient="records", lines=True),
    "json lines with gaps": lambda: FRAME.to_json(orient="records", lines=True).replace("\n", "\r\n\r\n"),
    "json list": lambda: FRAME.to_json(orient="records", indent=2),
}


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_values(kind):
    assert values(read(FORMATS[kind]())) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_encodings(encoding):
    text = "variante;montant payé\nTémoin;12,5 €\nModifiée;1.200,00 €\nTémoin;3 €\nModifiée;4 €\n"
    dataset = read(text.encode(encoding))
    assert values(dataset) == {"Témoin": [12.5, 3], "Modifiée": [1200, 4]}
    assert dataset.experiment.metric == "montant payé"


def test_a_cyrillic_code_page():
    text = "группа;выручка\nтест;12,5\nконтроль;7\nтест;3\nконтроль;4\n"
    assert list(values(read(text.encode("cp1251"))).items()) == [("контроль", [7, 4]), ("тест", [12.5, 3])]


def test_the_first_accent_may_come_late():
    text = "group,v\n" + "A,1\n" * 80_000 + "Bé,2\n"
    assert list(values(read(text))) == ["A", "Bé"]


def test_a_sheet_per_group_ignores_notes_and_hidden_sheets():
    content = workbook(
        "Old",
        Notes=[["Read me"], ["Nothing here"]],
        Variant=[["Report"], [], ["spend"], [3], [4]],
        Control=[["Spend"], [1], ["#DIV/0!"], [2]],
        Old=[["spend"], [99]],
    )
    dataset = read(content)
    assert list(values(dataset).items()) == [("Control", [1, 2]), ("Variant", [3, 4])]
    assert (
        str(dataset.tallies[0].unreadable_cells[0]) == 'line 3 of private1.csv, sheet "Control" ("#DIV/0!")'
    )


def test_unlike_sheets_are_a_question():
    content = workbook(raw=ROWS, summary=[["what", "figure", "n"], ["mean", 3, 4]])
    with pytest.raises(Question, match="--sheet") as caught:
        read(content)
    assert caught.value.options == ("raw", "summary")
    assert values(read(content, sheet="RAW")) == EXPECTED


def test_an_archive_with_a_file_per_group_puts_the_control_first():
    content = zipped(**{"b_new.csv": b"v\n3\n4\n", "control.csv": b"v\n1\n2\n"})
    assert values(read(content)) == {"Control": [1, 2], "Test": [3, 4]}


def test_warehouse_types():
    table = pa.table(
        {
            "user_id": [b"\xff\x01", b"\xff\x02", b"\xff\x03", b"\xff\x04"],
            "test": [{"arm": arm} for arm in ("A", "B", None, "B")],
            "revenue": [Decimal("1.200"), Decimal("3.500"), Decimal("1.000"), None],
            "paid": [True, False, None, True],
            "tags": [[1], [], [2], None],
        }
    )
    dataset = read(written(lambda buffer: parquet.write_table(table, buffer)))
    assert values(dataset) == {"A": [1.2], "B": [3.5]}
    assert values(dataset.with_metric("paid")) == {"A": [1], "B": [0, 1]}


def test_json_fields_of_mixed_types():
    records = [
        {"group": "A", "v": 1.125},
        {"group": "A", "v": "n/a"},
        {"group": "B", "v": "4"},
        {"group": "B"},
    ]
    dataset = read("\n".join(map(json.dumps, records)))
    assert values(dataset) == {"A": [1.125], "B": [4]}
    assert [tally.missing for tally in dataset.tallies] == [1, 1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("1,5\n2,25", [1.5, 2.25]), ("1, 2, 4.5", [1, 2, 4.5]), ("1\t2\t4,5\n", [1, 2, 4.5]), ("7", [7])],
)
def test_pasted_values(text, expected):
    assert values(load(read_table([Upload("pasted", text.encode(), pasted=True)]))) == {"Sample": expected}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n \n", "empty"),
        (b"group,revenue\n", "no rows"),
        (b"%PDF-1.7 ...", "a PDF"),
        (b"<!DOCTYPE html><html>", "web page"),
        (bytes(range(256)) * 9, "not a table"),
        (gzip.compress(CSV)[:-9], "damaged"),
        (workbook(data=ROWS)[:900], "damaged"),
        (FRAME.to_parquet()[:-20], "damaged"),
        (b'{"v": 1}\n{"v": \n', "Line 2 is not valid JSON"),
        (b'g,v\nA,1\nA,"2\nB,3\nB,4\n', "opens on line 3"),
        (b"g,v\nA,1,5\nA,2,5\nB,3,5\nB,4\n", "need quotes"),
        (b"1,5\n2,25\n", "one number or two columns"),
        (b"g,v\nA,x\nB,y\n", "No column holds numbers"),
        (b"g,v\nA,1\nA,inf\nB,3\n", "infinite value on line 3"),
        (b"g,v\nA,1\nA,2\nB,\nB,\n", '"B" has no values'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped(data=content)])
def test_the_unpacked_size_is_capped(monkeypatch, pack):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MEGABYTE)
    with pytest.raises(InputError, match="1 MB once unpacked"):
        read(pack(b"1\n" * limits.MEGABYTE))


def test_other_limits(monkeypatch):
    with pytest.raises(InputError, match="1,000 columns"):
        read(("a," * 1000 + "a\n") + ("1," * 1000 + "1\n"))
    with pytest.raises(InputError, match="more than 20 different labels"):
        read("group,v\n" + "".join(f"g{number % 21},{number}.5\n" for number in range(63)))
    with pytest.raises(InputError, match="limit is 20 groups"):
        read(*["v\n1\n"] * 21)
    monkeypatch.setattr(limits, "UPLOAD_BYTES", limits.MEGABYTE)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read(b"1\n" * limits.MEGABYTE)


def test_a_stray_cell_far_from_the_data_is_refused():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["AB1000000"] = 1, "stray"
    with pytest.raises(InputError, match="1,000,000 rows and 28 columns"):
        read(written(book.save))


def test_rows_are_capped(monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 3)
    for content in (CSV, FRAME.to_parquet()):
        with pytest.raises(InputError, match="more than 3 rows"):
            read(content)


def test_files_on_disk(tmp_path):
    (tmp_path / "data.csv").write_bytes(CSV)
    assert values(load(read_files([tmp_path / "data.csv"]))) == EXPECTED
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="Cannot read"):
            read_files([path])
