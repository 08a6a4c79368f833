"""A condition on one column. It is data, and never becomes code or SQL text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from .checks import check_choice
from .errors import InputError
from .formats import quoted

Operator = Literal["=", "!=", "<", "<=", ">", ">="]
SHOWN_VALUES = 5


@dataclass(frozen=True)
class Filter:
    """Keeps the rows that pass. With several values, `=` means any of them and `!=` none.

    Values are text, and are read as the column is: as numbers, dates or labels. "" stands for a blank.
    """

    column: str
    operator: Operator
    values: tuple[str, ...]

    def __post_init__(self) -> None:
        check_choice("A filter's operator", self.operator, get_args(Operator))
        is_several = isinstance(self.values, Iterable) and not isinstance(self.values, str)
        values = self.values if is_several else [self.values]
        object.__setattr__(self, "values", tuple("" if own is None else str(own).strip() for own in values))
        about = f"The filter on {quoted(str(self.column))}"
        if not self.values:
            raise InputError(f"{about} has no value.")
        if self.is_range and (len(self.values) > 1 or not self.values[0]):
            raise InputError(f"{about} needs one value after {self.operator}.")

    @property
    def is_range(self) -> bool:
        return self.operator not in ("=", "!=")

    @classmethod
    def parse(cls, text: str) -> Filter:
        """From "COLUMN OPERATOR VALUE", such as "country != US"."""
        found = re.fullmatch(r"(?s)(.+?)(!=|<=|>=|==?|<|>)(.*)", text.strip())
        if not found:
            raise InputError(
                f"{quoted(text)} is no filter. Give a column, one of = != < <= > >=, and a value."
            )
        column, operator, value = (_unquoted(part.strip()) for part in found.groups())
        return cls(column, operator.replace("==", "="), (value,))  # type: ignore[arg-type]

    def __str__(self) -> str:
        shown = ", ".join(value or "(blank)" for value in self.values[:SHOWN_VALUES])
        rest = len(self.values) - SHOWN_VALUES
        return f"{self.column} {self.operator} {shown}" + (f" and {rest:,} more" if rest > 0 else "")


def as_filters(given: Iterable[Filter | str] | Filter | str) -> tuple[Filter, ...]:
    several = [given] if isinstance(given, Filter | str) else given
    return tuple(own if isinstance(own, Filter) else Filter.parse(str(own)) for own in several)


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text
