"""Caps on input, each set above real use. Past one, reading stops at once."""

from ..errors import InputError

MEGABYTE = 2**20
UPLOAD_BYTES = 200 * MEGABYTE
UNPACKED_BYTES = 500 * MEGABYTE  # also the cap on a file that the command reads from disk
WORKBOOK_CELLS = 5_000_000
ROWS = 25_000_000
COLUMNS = 1_000
GROUPS = 20
SEGMENTS = 12
TOTAL_COUNT = 10**15  # floats count exactly up to about 9e15

SMALLER = "Export only the columns you need, or a frequency table (group, value, count)."


def check_size(size: int, limit: int, state: str = "") -> None:
    if size > limit:
        raise InputError(f"It is over the limit of {limit // MEGABYTE} MB{state}. {SMALLER}")


def check_unpacked(size: int) -> None:
    check_size(size, UNPACKED_BYTES, " once unpacked")


def check_rows(count: int) -> None:
    if count > ROWS:
        raise InputError(f"It has more than {ROWS:,} rows, which is the limit. {SMALLER}")


def check_sheet(rows: int, columns: int) -> None:
    if rows * columns > WORKBOOK_CELLS:
        raise InputError(
            f"A sheet spans {rows:,} rows and {columns:,} columns; the limit is {WORKBOOK_CELLS:,} cells. "
            "Delete any stray cells far from the data, or save it as CSV."
        )
    check_columns(columns)


def check_columns(count: int) -> None:
    if count > COLUMNS:
        raise InputError(f"It has more than {COLUMNS:,} columns, which is the limit. {SMALLER}")


def check_groups(count: int, what: str) -> None:
    if count > GROUPS:
        raise InputError(f"There are {count:,} {what}, and the limit is {GROUPS} groups.")
