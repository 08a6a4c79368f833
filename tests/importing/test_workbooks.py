import os
import shutil
import subprocess
from datetime import datetime, time, timedelta

import pytest
from openpyxl.styles import Font

from core.errors import InputError, Question
from tests.importing.building import groups, numbers, skipped, table, tables, workbook

ROWS = [["group", "v"], ["A", 1.234], ["A", 2], ["B", 3], ["B", 4]]
EXPECTED = {"A": [1.234, 2], "B": [3, 4]}


def test_each_visible_sheet_with_rows_is_a_table():
    def more(sheet):
        sheet.parent.create_sheet("Blank")
        for row in (["Report"], [], ["spend"], [1], ["#DIV/0!"]):
            (sheet.parent["Second"] if row != ["Report"] else sheet.parent.create_sheet("Second")).append(row)

    first, second = tables(workbook(ROWS, more))
    assert (groups(first), second.title) == (EXPECTED, 'file1.csv, sheet "Second"')
    assert (second.numbers("spend").unreadable.tolist(), second.text("spend")[1].as_py()) == (
        [False, True],
        "#DIV/0!",
    )
    assert (second.place(1), skipped(second)) == ("line 5", {1: "title"})


def test_empty_formatted_cells_and_hidden_sheets_count_for_nothing():
    def clutter(sheet):
        sheet["CL1048576"].font = Font(bold=True)
        hidden = sheet.parent.create_sheet("Old")
        hidden.sheet_state = "hidden"
        hidden["A1"] = hidden["CL1048576"] = 1

    assert groups(table(workbook(ROWS, clutter))) == EXPECTED


def test_durations_are_seconds():
    rows = [["took"], [timedelta(seconds=135.5)], [time(0, 2, 34)], [timedelta(days=2, seconds=1)]]
    assert numbers(table(workbook(rows))) == [135.5, 154, 172_801]


def test_a_duration_out_of_range_is_refused():
    def as_duration(sheet):
        sheet["B2"].number_format = "[h]:mm:ss"

    with pytest.raises(InputError, match="duration"):
        table(workbook([["g", "took"], ["A", 1e10]], as_duration))


def test_stored_numbers_have_no_decimal_mark_but_text_beside_them_does():
    content = workbook([["v"], [1.234], [12.5], ["1.200"]])
    with pytest.raises(Question):
        numbers(table(content))
    assert numbers(table(content, decimal="comma")) == [1.234, 12.5, 1200]


def merged_report():
    rows = [["Checkout test"], [], ["group", "day", "took", "v"]]
    rows += [
        [arm, datetime(2026, 3, 1, 20, 30), timedelta(seconds=95), f"=1.234*{n}"]
        for n, arm in enumerate(["A", None, "B", None], 1)
    ]

    def merge(sheet):
        for cells in ("A1:D1", "A4:A5", "A6:A7"):
            sheet.merge_cells(cells)

    return workbook([*rows, ["Total", None, None, "=SUM(D4:D7)"]], merge)


def test_merged_cells_fill_down():
    found = table(merged_report())
    assert found.labels("group").to_pylist() == list("AABB")


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_a_workbook_saved_by_libreoffice(kind, tmp_path, tmp_path_factory):
    if not shutil.which("soffice") and os.environ.get("CI") != "true":
        pytest.skip("LibreOffice is not installed")
    (tmp_path / "report.xlsx").write_bytes(merged_report())
    profile = f"-env:UserInstallation={(tmp_path_factory.getbasetemp() / 'office').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", "saved", "report.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    found = table((tmp_path / "saved" / f"report.{kind}").read_bytes())
    assert groups(found) == {"A": [1.234, 2.468], "B": [3.702, 4.936]}
    assert numbers(found, "took") == [95] * 4
    assert found.moments("day").to_pylist() == [datetime(2026, 3, 1, 20, 30)] * 4
    assert skipped(found) == {1: "title", 8: "total"}
