"""What becomes of each row of a remote table, as conditions that its engine applies."""

from dataclasses import dataclass, field, replace
from typing import Any

import narwhals as nw
import numpy as np

from ..arrays import Moments
from ..guessing.remote import Found, RemoteStack
from ..preparing.expressions import Frame
from ..preparing.rows import Reason, Rows

GROUP, USER, MOMENT, JOINED = nw.col("group"), nw.col("user"), nw.col("moment"), nw.col("joined")


@dataclass(eq=False)
class LazyRows:
    """Beside its cells, each row of `frame` has a "group", and maybe a "user", a "moment" and a "joined"."""

    stack: RemoteStack
    frame: Frame
    is_dated: bool
    tests: tuple[tuple[nw.Expr, Reason], ...] = ()
    gone: list[Rows] = field(default_factory=list)  # the rows that were counted, and taken out of the frame

    def copy(self) -> LazyRows:
        return replace(self, gone=list(self.gone))

    def leave_out(self, chosen: nw.Expr, reason: Reason) -> None:
        """The first reason found is the one that is kept."""
        self.tests += ((chosen, reason),)

    @property
    def reason(self) -> nw.Expr:
        found: Any = nw
        for chosen, reason in self.tests:
            found = found.when(chosen).then(int(reason))
        return found.otherwise(0) if self.tests else GROUP * 0

    @property
    def used(self) -> nw.Expr:
        found = GROUP >= 0
        for chosen, _ in self.tests:
            found = found & ~chosen
        return found

    def in_use(self) -> Frame:
        return self.frame.filter(self.used) if self.tests else self.frame

    def by_group(self, chosen: nw.Expr, size: int) -> tuple[int, ...]:
        return totals_by_group(self.stack.counted(self.frame.filter(chosen), group=GROUP), size)

    def counted(self, **keys: nw.Expr) -> tuple[Rows, Found]:
        """An entry for each group, reason and day, and the further keys of those still in the frame."""
        found = self.stack.counted(
            self.frame, group=GROUP, reason=self.reason, **day_key(self.is_dated), **keys
        )
        return together([entries(self.stack, found), *self.gone]), found


def day_key(is_dated: bool, moment: nw.Expr = MOMENT) -> dict[str, nw.Expr]:
    return {"day": moment.cast(nw.Date)} if is_dated else {}


def as_moments(days: np.ndarray) -> Moments:
    return days.astype("datetime64[us]")


def totals_by_group(found: Found, size: int, column: str = "rows") -> tuple[int, ...]:
    totals = np.bincount(found["group"].astype(int) + 1, found[column].astype(float), size + 1)
    return tuple(map(int, totals[1:]))


def entries(stack: RemoteStack, found: Found, reason: Reason = Reason.USED) -> Rows:
    """Counted rows, as a frequency table has them."""
    counts = found["rows"].astype(np.int64)
    reasons = found.get("reason", np.full(len(counts), reason)).astype(np.int8)
    moments = as_moments(found["day"]) if "day" in found else None
    return Rows(stack, found["group"].astype(np.int8), reasons, counts=counts, moments=moments)


def chosen_of(rows: Rows, chosen: np.ndarray) -> Rows:
    assert rows.counts is not None
    moments = None if rows.moments is None else rows.moments[chosen]
    return Rows(rows.stack, rows.groups[chosen], rows.reasons[chosen], None, rows.counts[chosen], moments)


def together(several: list[Rows]) -> Rows:
    """Dated if the first are."""

    def joined(name: str) -> Any:
        return np.concatenate([getattr(own, name) for own in several])

    undated = np.datetime64("NaT", "us")
    days = [np.full(len(own.groups), undated) if own.moments is None else own.moments for own in several]
    moments = None if several[0].moments is None else np.concatenate(days)
    return Rows(several[0].stack, joined("groups"), joined("reasons"), None, joined("counts"), moments)
