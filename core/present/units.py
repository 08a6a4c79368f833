"""A metric's figures as text."""

import math
from dataclasses import dataclass

from ..formats import KEPT_DIGITS, WORDS_FROM, kept, number, percent
from ..inference.effect import Effect


@dataclass(frozen=True)
class Units:
    """Rates are written as percentages, and their differences in points."""

    is_rate: bool = False
    currency: str | None = None

    def level(self, value: float, digits: int = 4) -> str:
        return percent(value, digits) if self.is_rate else self._priced(number(value, digits))

    def levels(self, first: float, second: float) -> tuple[str, str]:
        """With enough digits to tell the two apart."""
        pairs = [
            (self.level(first, digits), self.level(second, digits)) for digits in range(4, KEPT_DIGITS + 1)
        ]
        return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])

    def change(self, value: float, digits: int = 3) -> str:
        return self._with_unit(self._signed(value, digits))

    def between(self, low: float, high: float, digits: int = 3) -> str:
        start, end = (self._signed(each, digits, _words_from(low, high)) for each in (low, high))
        return f"{start} to {self._with_unit(end)}"

    def inside(self, value: float, low: float, high: float, digits: int = 3) -> str:
        """An estimate, written as the ends of its range are."""
        return self._with_unit(self._signed(value, digits, _words_from(low, high)))

    def interval(self, effect: Effect) -> str:
        return self.between(effect.ci_low, effect.ci_high)

    def _signed(self, value: float, digits: int, words_from: float = WORDS_FROM) -> str:
        if self.is_rate:
            return percent(value, signed=True).removesuffix("%")
        return self._priced(number(value, digits, signed=True, words_from=words_from))

    def _with_unit(self, text: str) -> str:
        return f"{text} points" if self.is_rate else text

    def _priced(self, text: str) -> str:
        if not self.currency:
            return text
        if self.currency.rstrip(".").isalpha():
            return f"{text} {self.currency}"
        amount = text.lstrip("+−")
        return f"{text.removesuffix(amount)}{self.currency}{amount}"


def _words_from(low: float, high: float) -> float:
    # In "−6 to +1 trillion" the word would seem to hold for both ends, so both get one or neither does.
    return 1e6 if all(abs(kept(end)) >= 1e6 for end in (low, high) if end) else math.inf


def lift(value: float | None) -> str:
    if value is None:
        return "undefined"
    return percent(value, signed=True) if abs(value) < 100 else f"{number(value, 3, signed=True)} times"


def lift_interval(effect: Effect) -> str | None:
    """None where the lift has no bounds, or where they would tell another story than the difference's."""
    low, high = effect.lift_low, effect.lift_high
    if low is None or high is None or (low > 0 or high < 0) != effect.excludes_zero:
        return None
    return f"{lift(low)} to {lift(high)}"
