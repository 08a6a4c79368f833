"""Caps on input, and the memory that one source may take. Past either, reading stops at once."""

import math
import os
from dataclasses import dataclass

from ..errors import InputError

MEGABYTE = 2**20
FILE_BYTES = 500 * MEGABYTE
SHEET_CELLS = 5_000_000
ROWS = 25_000_000
COLUMNS = 1_000
FILES = 100
SKIPPED_LINES = 100_000

ANALYSIS_BYTES_PER_ROW = 80  # values, their sorted copy, groups, users and the work on them, at the peak
MEMORY_VARIABLE = "TRIMTAB_MEMORY_MB"
SMALLER = "Export only the rows and columns you need, or a frequency table (group, value, count)."


class TooLarge(InputError):
    """The data is too large to be held in memory."""


@dataclass
class Budget:
    limit: float
    advice: str = SMALLER
    held: int = 0  # bytes
    rows: int = 0  # of the tables so far, which are yet to be analysed

    @classmethod
    def of(cls, memory: int | None, file_bytes: int) -> Budget:
        """By default a large file may take much memory, but a small one cannot unfold into gigabytes."""
        if memory is not None:
            return cls(memory)
        advice = f"{SMALLER} Or allow more: set {MEMORY_VARIABLE} to the megabytes that it may take."
        setting = os.environ.get(MEMORY_VARIABLE)
        if not setting:
            return cls(max(1200 * MEGABYTE, 20 * file_bytes), advice)
        if not setting.isdecimal():
            raise InputError(f"{MEMORY_VARIABLE} must be a whole number of megabytes.")
        return cls(int(setting) * MEGABYTE, advice)

    @property
    def left(self) -> float:
        return self.limit - self.held

    def check(self, size: float) -> None:
        """Call this before allocating."""
        if size > self.left:
            needed, limit = math.ceil((self.held + size) / MEGABYTE), int(max(self.limit, 0) / MEGABYTE)
            raise TooLarge(
                f"It needs {needed:,} MB of memory or more, and {limit:,} MB is available. {self.advice}"
            )

    def hold(self, size: int, rows: int = 0) -> None:
        self.check(size + (self.rows + rows) * ANALYSIS_BYTES_PER_ROW)
        self.held += size
        self.rows += rows

    def check_table(self, rows: int, columns: int, size: int) -> None:
        """For a table that will take `size` bytes, and then be analysed."""
        check_count(rows, ROWS, "rows", TooLarge)
        check_count(columns, COLUMNS, "columns")
        self.check(size + (self.rows + rows) * ANALYSIS_BYTES_PER_ROW)


def check_count(count: int, limit: int, what: str, error: type[InputError] = InputError) -> None:
    if count > limit:
        raise error(f"It has more than {limit:,} {what}, which is the limit. {SMALLER}")


def check_size(size: int, state: str = "") -> None:
    if size > FILE_BYTES:
        raise TooLarge(f"It is over the limit of {FILE_BYTES // MEGABYTE} MB{state}. {SMALLER}")
