"""The filter, the join, the count of users and the sum per user, as lazy dataframe expressions.

Nothing here knows which engine holds the rows. Columns have fixed names, so no name from a file gets in.
"""

import operator
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import narwhals as nw

from ..filters import Operator

Frame = nw.LazyFrame[Any]
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def passes(comparison: Operator, values: Sequence[Any], lists_blank: bool) -> nw.Expr:
    """Whether each "cell" passes a filter. A blank equals only a blank, and is in no range."""
    cell = nw.col("cell")
    if comparison in COMPARISONS:
        return COMPARISONS[comparison](cell, values[0]).fill_null(False)
    is_listed = cell.is_null() if lists_blank else cell.is_null() & ~cell.is_null()
    if values:
        is_listed = is_listed | cell.is_in(values).fill_null(False)
    return is_listed if comparison == "=" else ~is_listed


def memberships(rows: Frame) -> Frame:
    """A row for each "user" in each "group": their first "row", and their first "moment" if there is one."""
    return rows.group_by("user", "group").agg(nw.exclude("user", "group").min())


def with_their_users(events: Frame, users: Frame) -> Frame:
    return events.join(users, on="user", how="inner").drop("user")


def timing(window_days: int | None, by_day: bool) -> list[nw.Expr]:
    """Whether each event's "moment" is before its user "joined", or past the window. Undated ones count."""
    moment, joined = nw.col("moment"), nw.col("joined")
    if by_day:
        moment, joined = moment.dt.truncate("1d"), joined.dt.truncate("1d")
    found = [(moment < joined).fill_null(False).alias("is_early")]
    if window_days is not None:
        found.append((moment - joined >= timedelta(days=window_days)).fill_null(False).alias("is_late"))
    return found


def totals(rows: Frame, keys: Sequence[str]) -> Frame:
    """For each key, the "sum" and the "count" of "value", and whether "any" is not zero."""
    value = nw.col("value")
    return (
        rows.with_columns(any=value != 0)
        .group_by(*keys)
        .agg(
            value.sum().alias("sum"),
            value.count().alias("count"),
            nw.col("any").any(),
            # Asking for an order makes Arrow add on one thread, so that the last digits repeat.
            nw.col("row").first(order_by="row"),
        )
    )
