"""Dates in any usual spelling. A time of day is dropped: the day is the one that was written."""

from __future__ import annotations

import re
from datetime import date, timedelta
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import InputError, Question
from ..formats import quoted
from . import cells, spellings
from .sheet import Sheet

Dates = NDArray[np.datetime64]

TIME = (
    r"(?:T|,? +(?:at )?)[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?"
    r"(?:\s?[AaPp][Mm])?(?: ?[A-Z]{1,4})?(?: ?[-+][0-9:]+)?"
)
UNIX_TIME = r"[12][0-9]{9}(?:[0-9]{3}){0,3}(?:\.[0-9]+)?"
YEAR_FIRST = (
    r"([0-9]{4})[-/.年] ?([0-9]{1,2})[-/.月] ?([0-9]{1,2})[日.]?"
    r"|((?:19|20)[0-9]{2})([01][0-9])([0-3][0-9])"
)
YEAR_LAST = r"([0-9]{1,2})[-/.] ?([0-9]{1,2})[-/.] ?([0-9]{4}|[0-9]{2})"
MONTH_LANGUAGES = ("ru", "pl", "nl", "it", "pt", "es", "fr", "de", "en")  # the last wins a shared spelling
EXCEL_EPOCH, UNIX_EPOCH = date(1899, 12, 30), date(1970, 1, 1)
MOST_DAYS = 50_000


def is_date(cell: str, named_as_date: bool) -> bool:
    """Plain numbers are days or seconds since an epoch only under a name that says so."""
    if spellings.is_number(cell) and not named_as_date:
        return False
    text = re.sub(TIME, "", cell)
    return any(_parse(text, day_first) for day_first in (True, False))


def read_dates(sheet: Sheet, name: str, day_first: bool | None) -> Dates:
    days = _days_as_written(sheet.column(name))
    if len(days.dictionary) > MOST_DAYS:
        raise InputError(f"The column {quoted(name)} does not hold dates.")
    return _read_sheet(sheet, name, days, day_first)


def _days_as_written(column: cells.Cells) -> cells.Cells:
    """Dictionary-encoded text without the time of day, which leaves few spellings to parse."""
    days = pa.chunked_array(map(_without_time, cells.slices(column))).dictionary_encode().combine_chunks()
    return days.take(column.indices) if cells.is_coded(column) else days


def _without_time(text: cells.Cells) -> cells.Cells:
    if cells.matches(text, "|[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ].*)?").all():
        return pc.utf8_slice_codeunits(text, 0, 10)
    is_unix = cells.matches(text, UNIX_TIME)
    if is_unix.any():  # seconds, or a finer unit: the first ten digits are the seconds
        seconds = pc.if_else(cells.to_arrow(is_unix), pc.utf8_slice_codeunits(text, 0, 10), "0")
        days = seconds.cast(pa.int64()).cast(pa.timestamp("s")).cast(pa.date32()).cast(pa.string())
        text = pc.if_else(cells.to_arrow(is_unix), days, text)
    return pc.replace_substring_regex(
        pc.replace_substring_regex(text, TIME, ""), r"^([0-9]{5})[.,][0-9]+$", r"\1"
    )


def _read_sheet(sheet: Sheet, name: str, days: cells.Cells, day_first: bool | None) -> Dates:
    texts, codes = days.dictionary.to_pylist(), cells.to_numpy(days.indices)
    readings = {order: [_parse(text, order) for text in texts] for order in (True, False)}
    failures = {order: reading.count(None) for order, reading in readings.items()}

    def example(index: int) -> str:
        return f"line {sheet.lines[(codes == index).argmax()]} of {sheet.title} has {quoted(texts[index])}"

    if failures[True] != failures[False]:
        day_first = failures[True] < failures[False]
    elif day_first is None:
        differing = [index for index in range(len(texts)) if readings[True][index] != readings[False][index]]
        if any("." not in texts[index] for index in differing):  # with full stops, the day always leads
            raise Question(
                f"The dates in {quoted(name)} can be read in two ways: {example(differing[0])}. "
                "Which comes first?",
                "day_first",
                {True: "The day: 01/02 is 1 February", False: "The month: 01/02 is 2 January"},
            )
        day_first = True
    for index, (text, day) in enumerate(zip(texts, readings[day_first], strict=True)):
        if day is None and not spellings.is_missing(text):
            raise InputError(f"The column {quoted(name)} holds something that is no date: {example(index)}.")
    return np.array(readings[day_first], dtype="datetime64[D]")[codes]


def _parse(text: str, day_first: bool) -> date | None:
    try:
        if found := re.fullmatch(YEAR_FIRST, text):
            return date(*(int(part) for part in found.groups() if part))
        if found := re.fullmatch(YEAR_LAST, text):
            first, second, year = map(int, found.groups())
            return date(_full_year(year), *((second, first) if day_first else (first, second)))
        if re.fullmatch(r"[2-6][0-9]{4}(?:[.,][0-9]+)?", text):
            return EXCEL_EPOCH + timedelta(int(text[:5]))
        if re.fullmatch(UNIX_TIME, text):
            return UNIX_EPOCH + timedelta(seconds=int(text[:10]))
        return _parse_named_month(text)
    except ValueError:
        return None


def _parse_named_month(text: str) -> date | None:
    """Such as "5 Mar 2024", "05-mar-24", "Tuesday, March 5th, 2024" or "5. März 2024"."""
    numbers = re.findall(r"[0-9]+", text)
    if len(numbers) != 2 or len(text) > 40 or not re.search(r"[^\W\d_]{3}", text):
        return None
    months = [_months()[word] for word in re.findall(r"[^\W\d_]+", text.casefold()) if word in _months()]
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return date(_full_year(int(year)), months[-1], int(day)) if months and len(year) in (2, 4) else None


def _full_year(year: int) -> int:
    return year if year > 99 else year + (2000 if year < 69 else 1900)  # as POSIX strptime does


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {"sept": 9} | {
        name.casefold().rstrip("."): number
        for language in MONTH_LANGUAGES
        for width in ("abbreviated", "wide")
        for number, name in get_month_names(width, locale=language).items()
    }
