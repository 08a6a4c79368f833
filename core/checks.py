"""Checks on settings, which may come from a caller, the command line or a link."""

import math
from collections.abc import Collection
from numbers import Real

from .errors import InputError


def check_number(name: str, value: object, low: float, high: float, *, whole: bool = False) -> None:
    if isinstance(value, Real) and not isinstance(value, bool):
        amount = float(value)
        if low <= amount <= high and not (whole and amount != int(amount)):
            return
    span = f" from {low:,.10g} to {high:,.10g}" if math.isfinite(high) else ""
    raise InputError(f"{name} must be a {'whole ' if whole else ''}number{span}, not {value!r}.")


def check_choice(name: str, value: object, options: Collection[str]) -> None:
    if not isinstance(value, str) or value not in options:
        raise InputError(f"{name} must be one of {', '.join(options)}, not {value!r}.")
