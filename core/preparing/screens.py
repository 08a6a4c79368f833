"""What the filters do: take users out of the test, or only rows of what they did."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..filters import Filter
from ..guessing.design import Shape
from ..guessing.stack import Marks
from .filtering import is_of_orders, passing
from .rows import Reason


@dataclass(frozen=True, eq=False)
class Screen:
    filter: Filter
    passes: Marks
    removes_users: bool  # a filter on what users did leaves them in the test


@dataclass(frozen=True)
class Removal:
    """What a filter takes from each group, after those before it."""

    filter: Filter
    rows: tuple[int, ...]
    users: tuple[int | None, ...]  # None without a user column


class Sorted(Protocol):
    """Rows that are being sorted out, here or in their engine."""

    @property
    def used(self) -> Marks: ...

    def by_group(self, chosen: Marks, size: int) -> tuple[int, ...]: ...

    def leave_out(self, chosen: Marks, reason: Reason) -> None: ...


def screens_of(shape: Shape, idle_by: str | None) -> list[Screen]:
    """`idle_by` is a column that is blank for the users who did nothing, when they have rows."""
    stack, found = shape.tables.main.stack, []
    idle = stack.is_blank(idle_by) if idle_by else None
    for condition in shape.design.where:
        column = shape.tables.find(condition.column)
        passes = passing(condition, column)
        if shape.tables.is_event(column):
            found.append(Screen(condition, passes, False))
        elif idle is not None and stack.has(idle) and is_of_orders(column, idle):
            found.append(Screen(condition, passes | idle, False))
        else:
            found.append(Screen(condition, passes, True))
    return found


def removals_of(
    shape: Shape,
    screens: Sequence[Screen],
    main: Sorted,
    outcomes: Sorted,
    users_in: Callable[[Marks], Sequence[int]] | None,
    size: int,
) -> tuple[Removal, ...]:
    """Also leaves out the rows of the filters that keep their users. `users_in` is for ids that repeat."""
    found, left = [], None
    for screen in screens:
        if screen.removes_users:
            before = screen.passes | ~screen.passes if left is None else left
            left = before & screen.passes
            rows = main.by_group(before & ~screen.passes, size)
            lost = np.subtract(users_in(before), users_in(left)) if users_in else np.array(rows)
        else:
            removed = outcomes.used & ~screen.passes
            rows, lost = outcomes.by_group(removed, size), np.zeros(size, int)
            outcomes.leave_out(removed, Reason.FILTERED_OUT)
        users = tuple(int(own) if shape.column("unit") else None for own in lost)
        found.append(Removal(screen.filter, rows, users))
    return tuple(found)
