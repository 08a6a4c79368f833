"""Dates, labels, ids and profiles."""

from datetime import date

import pytest
from babel.dates import format_date

from core.errors import InputError, Question
from core.importing.delimited import BLOCK_BYTES
from tests.importing.building import table


def one_column(*cells, **choices):
    return table("x\tv\n" + "".join(f"{cell}\t{place}.5\n" for place, cell in enumerate(cells)), **choices)


def moments(*cells, **choices):
    return [moment and str(moment) for moment in one_column(*cells, **choices).moments("x").to_pylist()]


@pytest.mark.parametrize(
    ("cell", "time"),
    [
        ("2024-03-25", "00:00:00"),
        ("2024-03-25T23:59:01.5+02:00", "23:59:01.500000"),
        ("2024-03-25T20:30:00-08:00", "20:30:00"),
        ("2024-03-25 10:00:00 UTC", "10:00:00"),
        ("2024/3/25", "00:00:00"),
        ("20240325", "00:00:00"),
        ("25.03.2024 7:05", "07:05:00"),
        ("25/03/24", "00:00:00"),
        ("3/25/2024 1:05 PM", "13:05:00"),
        ("3/25/2024 12:05 AM", "00:05:00"),
        ("25-Mar-24", "00:00:00"),
        ("Monday, March 25th, 2024", "00:00:00"),
        ("25. Mär 2024", "00:00:00"),
        ("2024年3月25日", "00:00:00"),
        ("45376", "00:00:00"),
        ("45376.75", "18:00:00"),
        ("1711360800", "10:00:00"),
        ("1711360800125", "10:00:00.125000"),
        ("1711360800000000000", "10:00:00"),
    ],
)
def test_date_spellings(cell, time):
    assert moments(cell, "", cell) == [f"2024-03-25 {time}", None, f"2024-03-25 {time}"]
    assert one_column(cell, cell).profile("x").could_be_moments


@pytest.mark.parametrize("language", ["en", "de", "fr", "es", "pl", "ru"])
@pytest.mark.parametrize("month", ["MMM", "MMMM", "LLL", "LLLL"])
def test_month_names(language, month):
    days = [date(2024, number, 5) for number in range(1, 13)]
    found = one_column(*(format_date(day, f"d {month} y", language) for day in days))
    assert [moment.date() for moment in found.moments("x").to_pylist()] == days


def test_day_and_month_are_settled_by_the_column_or_asked():
    assert moments("01/02/2024", "13/02/2024")[0].startswith("2024-02-01")
    assert moments("01/02/2024", "01/13/2024")[0].startswith("2024-01-02")
    with pytest.raises(Question, match="--day-first or --no-day-first"):
        moments("01/02/2024", "01/03/2024")


def test_a_chosen_order_takes_effect_or_is_refused():
    assert moments("01/02/2024", day_first=True)[0].startswith("2024-02-01")
    assert moments("01.02.2024", day_first=False)[0].startswith("2024-01-02")
    with pytest.raises(InputError, match=r"month first: line 3 .*13/02"):
        moments("01/02/2024", "13/02/2024", day_first=False)


def test_a_cell_that_is_no_date_is_named():
    with pytest.raises(InputError, match=r'line 4 .* "2024-02-30"'):
        moments("2024-02-01", "2024-02-02", "2024-02-30")


def test_labels_take_their_commonest_spelling():
    cells = ["phone", "Phone ", "phone", "", "New  York", "new york.", "1.0", "1", "1", "None", "NA"]
    expected = ["phone"] * 3 + [None] + ["New York"] * 2 + ["1"] * 3 + ["None", "NA"]
    labels = one_column(*cells).labels("x")
    assert (labels.to_pylist(), len(labels.dictionary)) == (expected, 5)


@pytest.mark.parametrize(
    ("cells", "expected", "rounded"),
    [
        (["123", "123.0", " 123", "NULL"], [123, 123, 123, None], 0),
        (["007", "7"], ["007", "7"], 0),
        (
            ["10000000000000000001", "10000000000000000002"],
            ["10000000000000000001", "10000000000000000002"],
            0,
        ),
        (["1.23457E+18", "a1", "(not set)"], [None, "a1", None], 1),
    ],
)
def test_ids_keep_every_digit(cells, expected, rounded):
    found = one_column(*cells)
    assert (found.ids("x").to_pylist(), found.rounded_ids("x")) == (expected, rounded)


def test_cells_among_integers_stay_as_written():
    cells = ["5", "007", " 8", "9" * 19, "12", "13", "", "guest", "3000000000"]
    found = one_column(*cells)
    assert found.text("x").to_pylist() == found.text("x", range(9)).to_pylist() == cells


def test_a_long_file_keeps_its_late_long_id_its_blanks_and_its_repeated_header():
    ids = [str(number) for number in range(400_000)]
    amounts = [f"{number / 7:.3f}1" for number in range(400_000)]
    ids[390_000], amounts[250_000], amounts[399_999] = "123456789012", "", " 2.5"
    lines = [f"{own},{amount}" for own, amount in zip(ids, amounts, strict=True)]
    content = "\n".join(["id,amount", *lines[:300_000], "id,amount", *lines[300_000:]])
    assert len(content) > BLOCK_BYTES
    found = table(content)
    assert [(own.line, own.kind) for own in found.skipped] == [(300_002, "header")]
    assert found.ids("id").to_pylist() == list(map(int, ids))
    assert found.text("amount").to_pylist() == amounts
    assert found.is_blank("amount").nonzero()[0].tolist() == [250_000]
    assert not found.is_blank("id").any()


def test_codes_tell_cells_apart():
    first, other, blank, again = one_column("a", "b", "", "a", "a").codes("x", [0, 1, 2, 4])
    assert (first == again != other, blank) == (True, -1)


def test_profiles():
    found = table(
        "n,b,flag,day,word,none,took\n" + "1.5,0,yes,2024-03-01,a,,0:01:02\n2,1,no,2024-03-02,b,NA,0:00:09\n"
    )
    kinds = ["number", "number", "flag", "moment", "text", "empty", "number"]
    assert [found.profile(name).kind for name in found.names] == kinds
    assert [name for name in ("n", "b", "flag") if found.profile(name).is_binary] == ["b", "flag"]
    assert [name for name in found.names if found.profile(name).is_duration] == ["took"]


def test_a_profile_finds_the_few_filled_cells():
    assert table("g,v\n" + "A,\n" * 50_000 + "A,5\n").profile("v").kind == "number"
