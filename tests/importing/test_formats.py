import gzip
import json

import pandas as pd
import pytest
import xlwt

from core.errors import InputError
from core.importing import Upload, read_files, read_table
from core.reading import Reading
from tests.importing.building import groups, numbers, table, tables, workbook, written, zipped

ROWS = [["group", "revenue"], ["A", 1.234], ["B", 950], ["A", 2.3456], ["B", 7]]
EXPECTED = {"A": [1.234, 2.3456], "B": [950, 7]}
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])
CSV = FRAME.to_csv(index=False).encode()


def old_workbook():
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for line, row in enumerate(ROWS):
        for place, cell in enumerate(row):
            sheet.write(line, place, cell)
    return written(book.save)


CLUTTER = [
    "__MACOSX/._a.csv",
    "README.txt",
    "LICENSE",
    "x/Thumbs.db",
    "desktop.ini",
    "_committed_1",
    "~$a.xlsx",
]
FORMATS = {
    "csv": lambda: CSV,
    "gzip": lambda: gzip.compress(CSV),
    "zipped folder": lambda: zipped({"./license_test.csv": CSV} | dict.fromkeys(CLUTTER, b"\0\5")),
    "gzip in a zip": lambda: zipped({"part-0.csv.gz": gzip.compress(CSV), "_SUCCESS": b""}),
    "xlsx": lambda: workbook(ROWS),
    "zipped xlsx": lambda: zipped({"book": workbook(ROWS)}),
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
    assert groups(table(FORMATS[kind]())) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_encodings(encoding):
    text = "variante;montant payé\nTémoin;12,5 €\nModifiée;1.200,00 €\nTémoin;3 €\nModifiée;4 €\n"
    found = table(text.encode(encoding))
    assert groups(found) == {"Témoin": [12.5, 3], "Modifiée": [1200, 4]}
    assert found.names == ("variante", "montant payé")
    assert text.encode(encoding).decode(found.encoding) == text


@pytest.mark.parametrize("sign", "£€")
@pytest.mark.parametrize("form", ["{sign}{value}", "{value} {sign}", "{sign} {value}", '"{sign}{value}"'])
@pytest.mark.parametrize("header", ["v", "variant,revenue", "Bucket,Amount"])
def test_a_windows_file_whose_only_high_byte_is_a_currency_sign(sign, form, header):
    values = [6.65, 18.21, 8.01, 140.5] * 5
    lines = [("A," if "," in header else "") + form.format(sign=sign, value=value) for value in values]
    found = table("\r\n".join([header, *lines]).encode("cp1252"))
    assert numbers(found) == values
    assert found.numbers(found.names[-1]).signs == {sign}


def test_the_encoding_can_be_changed_after_reading():
    source = read_table([Upload("a.csv", "grupa;przychód\nzółć;12,5\nkontrola;7\n".encode("cp1250"))])
    (found,) = source.tables(Reading(encoding="windows-1250"))
    assert (found.encoding, groups(found)) == ("windows-1250", {"zółć": [12.5], "kontrola": [7]})


def test_cyrillic_words_need_no_option():
    found = table("группа;выручка\nтест;12,5\nконтроль;7\n".encode("cp1251"))
    assert groups(found) == {"тест": [12.5], "контроль": [7]}


@pytest.mark.parametrize(
    ("content", "encoding", "cause"),
    [
        ("v\n£1".encode("cp1252"), "utf-8", "not utf-8 text"),
        (CSV, "utf-32", "not utf-32 text"),
        (CSV, "klingon", "no encoding"),
        (CSV, "zlib", "no encoding"),
        (FRAME.to_parquet(), "utf-8", "only to text files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_encoding_that_cannot_apply_is_refused(content, encoding, cause):
    source = read_table([Upload("a", content)])
    with pytest.raises(InputError, match=cause):
        source.tables(Reading(encoding=encoding))
    assert source.tables(Reading())[0].size


def test_the_first_accent_may_come_late():
    assert list(groups(table("group,v\n" + "A,1\n" * 80_000 + "Bé,2\n"))) == ["A", "Bé"]


def test_an_archive_gives_a_table_for_each_file():
    found = tables(zipped({"test.csv": b"v\n3\n4\n", "control.csv": b"v\n1\n2\n"}))
    assert [(each.file, each.upload, numbers(each)) for each in found] == [
        ("file1.csv/control.csv", "file1.csv", [1, 2]),
        ("file1.csv/test.csv", "file1.csv", [3, 4]),
    ]


def json_lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def test_json_fields_of_mixed_types():
    found = table(
        json_lines([{"g": "A", "v": 1.125}, {"g": "A", "v": "n/a"}, {"g": "B", "v": "4"}, {"g": "B"}])
    )
    assert numbers(found) == [1.125, None, 4, None]
    assert not found.numbers("v").unreadable.any()


@pytest.mark.parametrize("first", [5, 2**53, 10**19])
@pytest.mark.parametrize("late", [{}, {"id": 10**20 + 1, "extra": 1}])
def test_json_keeps_every_digit_and_the_day_as_written(first, late):
    records = [{"id": first + row, "at": {"time": "2026-03-01T20:30:00-08:00"}} for row in range(2000)]
    records[-1] |= late
    found = table(json_lines(records))
    assert found.ids("id").cast("string").to_pylist() == [str(record["id"]) for record in records]
    assert set(map(str, found.moments("at.time").to_pylist())) == {"2026-03-01 20:30:00"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n \n", "empty"),
        (b"group,revenue\n", "no rows"),
        (b"%PDF-1.7 ...", "a PDF"),
        (b"<!DOCTYPE html><html>", "web page"),
        (written(FRAME.to_stata), "Stata.*Export the data as CSV"),
        (written(lambda buffer: FRAME.to_stata(buffer, version=118)), "Stata"),
        (b"$FL2@(#) IBM SPSS STATISTICS", "SPSS"),
        (gzip.compress(b"X\n\0\0\0\3\0\4"), "R data"),
        (gzip.compress(b"RDX3\nX\n\0\0\0\3"), "R data"),
        (bytes(range(256)) * 9, "not a table"),
        (gzip.compress(CSV)[:-9], "damaged"),
        (gzip.compress(gzip.compress(gzip.compress(CSV))), "archives inside archives"),
        (workbook(ROWS)[:900], "damaged"),
        (workbook([]), "None of its sheets"),
        (FRAME.to_parquet()[:-20], "damaged"),
        (b'{"v": 1}\n{"v": \n', "Line 2 is not valid JSON"),
        (b'g,v\nA,1\nA,"2\nB,3\nB,4\n', "opens on line 3"),
        (b'g,v,note\nA,1,"a\nB,2,b\nA,3,"c\nB,4,d\n', "opens on line 2"),
        (b"g,v\nA,1,5\nA,2,5\nB,3,5\nB,4\n", "need quotes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_cause(content, cause):
    with pytest.raises(InputError, match=rf"file1\.csv.*{cause}"):
        table(content)


def test_files_on_disk(tmp_path):
    path = tmp_path / "data.csv"
    path.write_bytes(CSV)
    for given in (path, str(path), [path]):
        assert groups(read_files(given).tables()[0]) == EXPECTED
    assert read_files([path, path]).files == ("data.csv", "data.csv (2)")
    for unreadable in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="Cannot read"):
            read_files(unreadable)


@pytest.mark.parametrize(
    ("file", "group", "metric", "means"),
    [
        ("cookie_cats.csv", "version", "retention_7", [0.190201, 0.182000]),
        ("hillstrom.csv", "segment", "spend", [0.652789, 1.422617, 1.077202]),
        ("control_group.csv", "Campaign Name", "# of Purchase", [522.7931]),
        ("practicum_orders.csv", "group", "revenue", [7333.5781, 9230.875]),
        ("Website_Results.csv", "variant", "revenue", [9.10215, 3.3751805e11]),
        ("hw_bootstrap.csv", "experimentVariant", "value", [10.026867, 10.367236]),
        ("WA_Marketing-Campaign.csv", "Promotion", "Gross Sales", [580990.12, 473294.15, 553644.68]),
    ],
)
def test_public_data(public_data, file, group, metric, means):
    (found,) = read_files(public_data / file).tables()
    ours = [sum(values) / len(values) for values in groups(found, group, metric).values()]
    assert sorted(ours) == pytest.approx(sorted(means), rel=1e-5)


@pytest.mark.parametrize("header", ['"note","v"', '"no\nte","v"', "note,v"])
@pytest.mark.parametrize("note", ["plain", '"a\nb\nc\nd"'])
def test_line_breaks_in_cells_are_seen_across_blocks_whatever_the_header(header, note):
    found = table(f"{header}\n" + "first,1\n" * 50_000 + f"{note},2\n" * 250_000)
    assert found.size == 300_000 and sum(numbers(found)) == 550_000
