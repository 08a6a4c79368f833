"""Reads a filter's values as its column is read, and finds the rows that pass."""

import math
import re
from datetime import datetime
from typing import Any, Literal

import narwhals as nw

from ..errors import InputError
from ..filters import Filter
from ..formats import listing, quoted
from ..guessing import words
from ..guessing.columns import Column
from ..guessing.stack import Marks, label_key
from . import expressions
from .collecting import collect, frame

FilterKind = Literal["number", "date", "label"]
TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def filter_kind(column: Column) -> FilterKind:
    if column.is_date:
        return "date"
    return "number" if column.kind == "number" and not (column.is_binary or _holds_ids(column)) else "label"


def _holds_ids(column: Column) -> bool:
    is_varied = column.labels is None and (column.kind == "text" or column.looks_like_id)
    return words.is_user(column.title) or (words.is_id(column.title) and column.labels is None) or is_varied


def passing(condition: Filter, column: Column) -> Marks:
    cells, values = _typed(condition, column, [value for value in condition.values if value])
    cell = cells if column.stack.is_remote else nw.col("cell")
    test = expressions.passes(cell, condition.operator, values, "" in condition.values)
    return test if column.stack.is_remote else collect(frame(cell=cells).select(passes=test))["passes"]


def _typed(condition: Filter, column: Column, values: list[str]) -> tuple[Any, list[Any]]:
    stack, name = column.stack, column.name
    if column.is_date:
        moments = [_moment(value, column) for value in values]
        if any(":" in value for value in values):
            return stack.moment_cells(name), moments
        return stack.moment_cells(name, by_day=True), [moment.date() for moment in moments]
    if condition.is_range and not column.is_number:
        raise InputError(f"{quoted(name)} holds neither numbers nor dates, so filter it with = or !=.")
    if _holds_ids(column) and not condition.is_range:
        spellings = {own for value in values for own in (value, value.removesuffix(".0"))}
        return stack.id_cells(name, as_text=True), sorted(spellings)
    is_numeric = all(_number(value) is not None for value in values)
    if column.is_number and (is_numeric or condition.is_range or column.labels is None):
        if not is_numeric:
            raise InputError(f"{quoted(name)} holds numbers, such as 1200.5, and not {listing(values)}.")
        return stack.number_cells(name), [_number(value) for value in values]
    labels = stack.labels(name)
    wanted = set(map(label_key, values))
    codes = [code for code, label in enumerate(labels.names) if label_key(label) in wanted]
    if not codes and condition.operator == "=" and "" not in condition.values:
        raise InputError(f"No row has {listing(values)} in {quoted(name)}. It has {listing(labels.names)}.")
    return stack.label_cells(name), [*codes, -1] if "" in condition.values else codes


def _number(text: str) -> float | None:
    try:
        value = TRUTHS[text.lower()] if text.lower() in TRUTHS else float(text.removesuffix("%"))
    except ValueError:
        return None
    return None if math.isnan(value) else value / 100 if text.endswith("%") else value


def _moment(text: str, column: Column) -> datetime:
    try:
        if re.match(r"\d{4}", text):
            return datetime.fromisoformat(text).replace(tzinfo=None)
    except ValueError:
        pass
    raise InputError(f"{quoted(column.name)} holds dates. Give one as 2025-03-31, not as {quoted(text)}.")


def is_of_orders(column: Column, idle: Marks) -> bool:
    """Whether the column says nothing about the users who did nothing, in a left join."""
    stack = column.stack
    if not stack.has(idle & ~stack.is_blank(column.name)):
        return True
    return column.is_money and not stack.has(idle & stack.has_amount(column.name))
