"""A report as nested lists, and back. Unpacking trusts nothing: every value is checked against its type."""

import math
import types
import typing
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any, Literal

from ..formats import kept
from ..inference.effect import Effect
from ..inference.settings import Settings
from ..outliers.rules import RULES, Rule
from ..report.summary import Bins
from ..studies.methods import Method

LONGEST_LIST = 400
LONGEST_TEXT = 4000
LARGEST_NUMBER = 1e200
MOST_VALUES = 10**18


def pack(value: Any, *, exact: bool = False) -> Any:
    """A dataclass becomes the list of its fields. Figures are rounded; settings and the axis are not."""
    if isinstance(value, Method):
        value = replace(value, effects=tuple(map(_interval_only, value.effects)))
    if isinstance(value, float) and math.isnan(value):
        return None
    if is_dataclass(value):
        exact = isinstance(value, Rule | Settings | Bins)
        packed = [pack(getattr(value, each.name), exact=exact) for each in fields(value)]
        return [value.name, *packed] if isinstance(value, Rule) else packed
    if isinstance(value, tuple):
        return [pack(item, exact=exact) for item in value]
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, float):
        rounded = float(value) if exact else kept(value)
        return int(rounded) if rounded.is_integer() and abs(rounded) < 1e9 else rounded
    return value


def _interval_only(full: Effect) -> Effect:
    return Effect(
        difference=full.difference, ci_low=full.ci_low, ci_high=full.ci_high, significant=full.significant
    )


def unpack(kind: Any, packed: Any) -> Any:
    """Raises ValueError or TypeError for anything that `pack` could not have made from a `kind`."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return None if packed is None else unpack(arguments[0], packed)
    if origin is Literal:
        return arguments[arguments.index(packed)]
    if isinstance(packed, list) and len(packed) <= LONGEST_LIST:
        if origin is tuple:
            return tuple(unpack(arguments[0], item) for item in packed)
        if kind is Rule and packed and packed[0] in RULES:
            kind, packed = RULES[packed[0]], packed[1:]
        if kind is not Rule and (hints := _field_types(kind)) is not None and len(packed) <= len(hints):
            # Fields added after a link was made are missing from its end, and take their defaults.
            given = zip(hints, packed, strict=False)
            return kind(
                **{
                    name: unpack(hint, item)
                    for (name, hint), item in given
                    if not (item is None and hint is float)
                }
            )
    if kind is float and type(packed) in (int, float) and abs(packed) <= LARGEST_NUMBER:
        return float(packed)
    if kind in (int, bool) and type(packed) is int and 0 <= packed <= (MOST_VALUES if kind is int else 1):
        return kind(packed)
    if kind is str and isinstance(packed, str) and len(packed) <= LONGEST_TEXT:
        return packed.encode().decode()  # fails on half a surrogate pair
    raise ValueError(f"not a packed {kind}")


@cache
def _field_types(kind: Any) -> list[tuple[str, Any]] | None:
    if not is_dataclass(kind):
        return None
    hints = typing.get_type_hints(kind)
    return [(each.name, hints[each.name]) for each in fields(kind)]
