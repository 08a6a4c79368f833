"""Who was assigned to each group, and whether that looks sound."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from .notices import Notice

CheckName = Literal["split", "steady_split", "shared_users", "repeated_rows"]
Status = Literal["passed", "failed", "not_checked"]


@dataclass(frozen=True)
class Check:
    name: CheckName
    status: Status


@dataclass(frozen=True)
class Assignment:
    """It goes into links, so it holds no cell, id, filter value or file name."""

    users: tuple[int, ...] | None = None  # in each group, control first; None unless every user is known
    checks: tuple[Check, ...] = ()
    is_broken: bool = False  # a failed check leaves no result to be trusted
    lacks_visitors: bool = False  # only buyers are known, so no decision can follow
    first_day: date | None = None
    last_day: date | None = None
    filtered: tuple[str, ...] = ()  # the columns that filters act on
    notices: tuple[Notice, ...] = ()
