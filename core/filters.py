"""A condition on one column. It is data, and never becomes code or SQL text."""

from dataclasses import dataclass
from typing import Literal

Operator = Literal["=", "!=", "<", "<=", ">", ">="]


@dataclass(frozen=True)
class Filter:
    """Keeps the rows that pass. With several values, `=` means any of them and `!=` none.

    Values are text, and are read as the column is: as numbers, dates or labels. "" stands for a blank.
    """

    column: str
    operator: Operator
    values: tuple[str, ...]
