"""Dates and times in any usual spelling, as they were written: a time zone changes nothing."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Flags, Floats
from ..errors import InputError, Question
from . import cells, spellings

MOMENT = pa.timestamp("us")
WITH_TIME = (
    r"(?s)^(?P<day>.*?)(?:(?:T|,?\s+(?:at )?)(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})"
    r"(?::(?P<second>[0-9]{2}(?:[.,][0-9]+)?))?"
    r"[\s\xa0 ]?(?P<half>[AaPp][Mm])?(?: ?[A-Z]{1,4})?(?: ?[-+][0-9:]+)?)?$"
)
SERIAL = r"[2-6][0-9]{4}(?:[.,][0-9]+)?"  # a spreadsheet's days since 30 December 1899
SERIAL_OF_1970 = 25569
UNIX_TIME = r"[12][0-9]{9}(?:[0-9]{3}){0,3}(?:\.[0-9]+)?|1\.[0-9]+e\+(?:12|15|18)"
YEAR_FIRST = (
    r"([0-9]{4})[-/.年] ?([0-9]{1,2})[-/.月] ?([0-9]{1,2})[日.]?"
    r"|((?:19|20)[0-9]{2})([01][0-9])([0-3][0-9])"
)
YEAR_LAST = r"([0-9]{1,2})[-/.] ?([0-9]{1,2})[-/.] ?([0-9]{4}|[0-9]{2})"
MONTH_LANGUAGES = ("ru", "pl", "nl", "it", "pt", "es", "fr", "de", "en")  # the last wins a shared spelling
MOST_DAYS = 50_000
DAY_SECONDS = 86_400


def is_moment(cell: str) -> bool:
    if len(cell) > 80:
        return False
    day = re.sub(WITH_TIME, r"\g<day>", cell)
    return bool(re.fullmatch(f"{SERIAL}|{UNIX_TIME}", cell) or _day(day, True) or _day(day, False))


def read_moments(column: pa.Array, day_first: bool | None, describe: Callable[[str, Flags], str]) -> pa.Array:
    """`describe` words a trouble with the column, citing the first of the flagged cells."""
    if pa.types.is_temporal(column.type):
        return column.cast(MOMENT, safe=False)
    text = cells.spellings(column)
    with suppress(pa.ArrowInvalid):  # ISO 8601, in no zone
        return cells.spread(column, cells.converted(text, MOMENT))
    with suppress(pa.ArrowInvalid):  # or in UTC
        return cells.spread(column, cells.converted(pc.ascii_rtrim(text, " UTCZ"), MOMENT))
    parts = [_day_and_seconds(cells.trimmed(part)) for part in cells.slices(text)]
    days = pa.chunked_array([day for day, _ in parts]).combine_chunks()

    def cite(trouble: str, chosen: list[bool]) -> str:
        return describe(trouble, cells.spread(column, cells.spread(days, np.array(chosen))))

    if len(days.dictionary) > MOST_DAYS:
        raise InputError(f"{cite('does not hold dates', [True] * len(days.dictionary))}.")
    midnights = pa.array(_days(days.dictionary.to_pylist(), day_first, cite), pa.date32()).cast(MOMENT)
    since_midnight = np.round(np.concatenate([seconds for _, seconds in parts]) * 1e6).astype(
        "timedelta64[us]"
    )
    return cells.spread(column, pc.add(midnights.take(days.indices), pa.array(since_midnight)))


def _day_and_seconds(text: pa.Array) -> tuple[pa.DictionaryArray, Floats]:
    """Without their times, the days have few spellings to parse. A count from an epoch is all seconds."""
    is_serial, is_unix = cells.matches(text, SERIAL), cells.matches(text, UNIX_TIME)
    day, seconds = pc.if_else(is_serial | is_unix, "1970-01-01", text), np.zeros(len(text))
    if cells.contains(day, ":"):
        day, hour, minute, second, half = pc.extract_regex(day, WITH_TIME).flatten()
        hours = _floats(hour)
        hours = np.where(pc.equal(half, ""), hours, hours % 12 + 12 * cells.matches(half, "[Pp]."))
        seconds = (hours * 60 + _floats(minute)) * 60 + _floats(second)
    seconds[is_serial] = np.round((_floats(text.filter(is_serial)) - SERIAL_OF_1970) * DAY_SECONDS, 3)
    unix = _floats(text.filter(is_unix))
    seconds[is_unix] = unix / 1000 ** (np.log10(unix) // 3 - 3)  # seconds, or a finer unit
    return day.dictionary_encode(), seconds


def _floats(text: pa.Array) -> Floats:
    return np.asarray(pc.replace_substring(pc.utf8_lpad(text, 1, "0"), ",", ".").cast(pa.float64()))


def _days(
    texts: list[str], day_first: bool | None, cite: Callable[[str, list[bool]], str]
) -> list[date | None]:
    readings = {order: [_day(text, order) for text in texts] for order in (True, False)}
    advice = "" if day_first is None else f" with the {'day' if day_first else 'month'} first"
    if day_first is None:
        failures = {order: reading.count(None) for order, reading in readings.items()}
        day_first = failures[True] <= failures[False]
        # With full stops, the day always leads.
        is_open = [a != b and "." not in text for text, a, b in zip(texts, *readings.values(), strict=True)]
        if failures[True] == failures[False] and any(is_open):
            raise Question(
                f"{cite('has dates that can be read in two ways', is_open)}. Which comes first?",
                "day_first",
                {True: "The day: 01/02 is 1 February", False: "The month: 01/02 is 2 January"},
            )
    days = readings[day_first]
    is_bad = [day is None and not spellings.is_missing(text) for text, day in zip(texts, days, strict=True)]
    if any(is_bad):
        raise InputError(f"{cite(f'holds something that is no date{advice}', is_bad)}.")
    return days


def _day(text: str, day_first: bool) -> date | None:
    with suppress(ValueError):
        if found := re.fullmatch(YEAR_FIRST, text):
            return date(*(int(part) for part in found.groups() if part))
        if found := re.fullmatch(YEAR_LAST, text):
            first, second, year = map(int, found.groups())
            return date(_full_year(year), *((second, first) if day_first else (first, second)))
        return _day_of_named_month(text)
    return None


def _day_of_named_month(text: str) -> date | None:
    """Such as "5 Mar 2024", "05-mar-24", "Tuesday, March 5th, 2024" or "5. März 2024"."""
    numbers = re.findall(r"[0-9]+", text)
    if len(numbers) != 2 or len(text) > 40 or not re.search(r"[^\W\d_]{3}", text):
        return None
    months = [_months()[word] for word in re.findall(r"[^\W\d_]+", text.casefold()) if word in _months()]
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    is_whole = months and len(year) in (2, 4) and len(day) <= 2
    return date(_full_year(int(year)), months[-1], int(day)) if is_whole else None


def _full_year(year: int) -> int:
    return year if year > 99 else year + (2000 if year < 69 else 1900)  # as POSIX strptime does


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {"sept": 9, "mrz": 3} | {
        name.casefold().rstrip("."): number
        for language in MONTH_LANGUAGES
        for width in ("abbreviated", "wide")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, language).items()
    }
