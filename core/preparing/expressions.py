"""The filter, the join, the count of users and the sum per user, as lazy dataframe expressions.

Nothing here knows which engine holds the rows. Columns have fixed names, so no name from a file gets in.
"""

import operator
from collections.abc import Sequence
from typing import Any

import narwhals as nw

from ..filters import Operator
from .rows import Reason

Frame = nw.LazyFrame[Any]
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def passes(cell: nw.Expr, comparison: Operator, values: Sequence[Any], lists_blank: bool) -> nw.Expr:
    """Whether each cell passes a filter. A blank equals only a blank, and is in no range."""
    if comparison in COMPARISONS:
        return COMPARISONS[comparison](cell, values[0]).fill_null(False)
    is_listed = cell.is_null() if lists_blank else cell.is_null() & ~cell.is_null()
    if values:
        is_listed = is_listed | cell.is_in(values).fill_null(False)
    return is_listed if comparison == "=" else ~is_listed


def memberships(rows: Frame) -> Frame:
    """A row for each "user" in each "group": the least of each other column, such as the first "moment"."""
    others = [nw.col(name).min() for name in rows.collect_schema().names() if name not in ("user", "group")]
    return rows.group_by("user", "group").agg(others) if others else rows.unique()


def with_their_users(events: Frame, users: Frame, has_fewer_events: bool = False) -> Frame:
    """Arrow has no planner: it makes its hash table of the right side, which should be the smaller."""
    left, right = (users, events) if has_fewer_events else (events, users)
    return left.join(right, on="user", how="inner")


def timing(window_days: int | None, by_day: bool) -> dict[Reason, nw.Expr]:
    """Whether each event's "moment" is before its user "joined", or past the window. Undated ones count."""
    moment, joined = nw.col("moment"), nw.col("joined")
    if by_day:
        moment, joined = moment.dt.truncate("1d"), joined.dt.truncate("1d")
    found = {Reason.BEFORE_THE_USER_JOINED: moment < joined}
    if window_days is not None:
        found[Reason.AFTER_THE_WINDOW] = moment >= joined.dt.offset_by(f"{window_days}d")
    return {reason: test.fill_null(False) for reason, test in found.items()}


def totals[AnyFrame: (Frame, nw.DataFrame[Any])](rows: AnyFrame, keys: Sequence[str]) -> AnyFrame:
    """For each key, the "sum" and the "count" of "value", and whether "any" is not zero."""
    value = nw.col("value")
    # Asking for a first row makes Arrow add on one thread, so that the last digits repeat.
    in_order: list[nw.Expr] = [nw.col("any").first().alias("first")] if isinstance(rows, nw.DataFrame) else []
    return (
        rows.with_columns(any=value != 0)
        .group_by(*keys)
        .agg(value.sum().alias("sum"), value.count().alias("count"), nw.col("any").any(), *in_order)
        .select(*keys, "sum", "count", "any")
    )
