"""Dates and segments."""

import pytest

from core import InputError
from core.data import Question
from tests.data.reading import read


def days(*cells: str, **options: bool) -> list[str]:
    dataset = read("date\tv\n" + "".join(f"{cell}\t{place}.5\n" for place, cell in enumerate(cells)))
    assert dataset.date_columns == ("date",)
    return dataset.dates("date", **options).astype(str).tolist()


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-25",
        "2024-03-25T23:59:01.5+02:00",
        "2024-03-25 10:00:00 UTC",
        "2024/3/25",
        "20240325",
        "25.03.2024",
        "25/03/24",
        "3/25/2024 1:05 PM",
        "25-Mar-24",
        "Monday, March 25th, 2024",
        "25. März 2024",
        "2024年3月25日",
        "45376",
        "45376.75",
        "1711360800",
        "1711360800123",
    ],
)
def test_date_spellings(cell):
    assert days(cell, "", cell) == ["2024-03-25", "NaT", "2024-03-25"]


def test_day_and_month_are_settled_by_the_column_or_asked():
    assert days("01/02/2024", "13/02/2024")[0] == "2024-02-01"
    assert days("01/02/2024", "01/13/2024")[0] == "2024-01-02"
    with pytest.raises(Question, match="--day-first or --no-day-first"):
        days("01/02/2024", "01/03/2024")
    assert days("01/02/2024", "01/03/2024", day_first=False) == ["2024-01-02", "2024-01-03"]


def test_a_cell_that_is_no_date_is_named():
    with pytest.raises(InputError, match=r'line 4 .* "2024-02-30"'):
        days("2024-02-01", "2024-02-02", "2024-02-30")


def test_segments():
    devices = ["phone", "Desktop", "", "Phone ", "desktop", "phone"] * 2
    rows = [f"{'AB'[row % 2]},{'xy'[row % 2]},{device},{row}.5" for row, device in enumerate(devices)]
    dataset = read("\n".join(["group,campaign,device,v", *rows]))
    assert dataset.segment_columns == ("device",)  # the campaign only restates the group
    labels, codes = dataset.segments("device")
    assert labels == ("Desktop", "phone", "(blank)")
    assert codes[dataset.experiment.groups[0].rows].tolist() == [1, 2, 0] * 2
