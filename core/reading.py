"""How to turn a file into a table, where the file itself leaves that open."""

from dataclasses import dataclass
from typing import Literal

DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True, kw_only=True)
class Reading:
    """None leaves a choice to the evidence in the file."""

    header: bool | None = None  # whether the first row holds the column names
    encoding: str | None = None
    decimal: DecimalMark | None = None
    day_first: bool | None = None
    # Lines that are data, although they look like totals or notes: 7 in any file, or "test.csv:7" in one.
    keep_lines: tuple[int | str, ...] = ()
