"""What a column holds, judged from a sample of its values."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from . import dates, spellings

Kind = Literal["number", "flag", "moment", "text", "empty"]


@dataclass(frozen=True, eq=False)
class Profile:
    sample: Counter[str]  # filled cells from all over the column, trimmed
    is_stored: bool = False  # whether it is the text of typed values, where 1.234 is no whole number

    @cached_property
    def present(self) -> dict[str, int]:
        """The sample without "NA" and its like."""
        return {cell: count for cell, count in self.sample.items() if not spellings.is_missing(cell)}

    @cached_property
    def kind(self) -> Kind:
        """A column of 0 and 1 is "number"; one of yes and no is "flag". Both are binary."""
        if not self.present:
            return "empty"
        if self._mostly(spellings.is_truth):
            return "flag"
        if self._mostly(lambda cell: spellings.is_number(cell) or spellings.is_truth(cell)):
            return "number"
        return "moment" if self.could_be_moments else "text"

    @cached_property
    def could_be_moments(self) -> bool:
        """Also true of numbers that fit a date: 20240325, a spreadsheet's 45376, or a Unix time."""
        return self._mostly(lambda cell: dates.is_moment(cell))

    @cached_property
    def is_duration(self) -> bool:
        """Such numbers, written as 14:30:00, could also be times of day."""
        return self._mostly(lambda cell: re.fullmatch(spellings.DURATION, cell))

    @cached_property
    def is_whole(self) -> bool:
        pattern = r"[0-9]+(?:[.,]0+)?" + ("" if self.is_stored else r"|[0-9]{1,3}(?:[.,'\s][0-9]{3})+")
        return self._mostly(lambda cell: re.fullmatch(pattern, cell))

    @cached_property
    def is_binary(self) -> bool:
        return all(
            re.fullmatch(r"[01](?:[.,]0+)?", cell) or spellings.is_truth(cell) for cell in self.present
        )

    def _mostly(self, test: Callable[[str], object]) -> bool:
        some = list(self.present.items())[:100]
        return 2 * sum(count for cell, count in some if test(cell)) > sum(count for _, count in some)
