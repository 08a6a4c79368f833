"""Writes tables that were read from text as Parquet, so that no query has to parse them again."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from ..errors import InputError
from ..formats import listing, quoted
from ..importing import Table, cells
from ..importing.profiles import Kind
from .embedded import Embedded
from .parquet_files import check_same_columns

EXACT_IN_A_FLOAT = 2**53
EXPECTED = {"number": "numbers", "flag": "yes or no"}


class Staging:
    """A column's kind is that of its first filled cells. A later cell of another kind is a fault."""

    def __init__(self, engine: Embedded) -> None:
        self._engine = engine
        self.paths: list[Path] = []
        self.names: tuple[str, ...] = ()
        self.faults: dict[str, InputError] = {}
        self._first = ""
        self._kinds: dict[str, Kind] = {}
        self._seen: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))

    def add(self, table: Table, constants: dict[str, str | None]) -> None:
        """`constants` are further columns, which a part's path gives."""
        columns = {name: self._column(table, name) for name in table.names}
        columns |= {
            name: pa.repeat(pa.scalar(own, pa.string()), table.size) for name, own in constants.items()
        }
        if not self.paths:
            self.names, self._first = tuple(columns), table.title
        check_same_columns(self._first, self.names, table.title, list(columns))
        self.paths.append(self._engine.folder / f"piece{next(self._engine.numbers)}.parquet")
        parquet.write_table(pa.table({name: columns[name] for name in self.names}), self.paths[-1])

    def _column(self, table: Table, name: str) -> pa.Array:
        if self._kinds.get(name, "empty") == "empty":
            profile = table.profile(name)
            self._kinds[name] = "text" if profile.kind == "flag" and not profile.is_binary else profile.kind
        kind = self._kinds[name]
        if kind == "text":
            text = cells.trimmed(table.text(name))
            return pc.if_else(pc.equal(text, ""), None, text)
        if kind == "empty" or name in self.faults:
            return pa.nulls(table.size)
        try:
            return table.moments(name) if kind == "moment" else self._numbers(table, name, kind)
        except InputError as fault:
            self.faults[name] = fault.with_traceback(None)
            return pa.nulls(table.size)

    def _numbers(self, table: Table, name: str, kind: Kind) -> pa.Array:
        found = table.numbers(name)
        values = np.asarray(found.values)
        is_blank = np.isnan(values)
        is_odd = (
            found.unreadable | ~(is_blank | np.isin(values, (0, 1))) if kind == "flag" else found.unreadable
        )
        if is_odd.any():
            row = int(is_odd.argmax())
            cell = quoted(table.text(name, np.array([row]))[0].as_py())
            raise InputError(
                f"The column {quoted(name)} holds {EXPECTED[kind]}, but {table.place(row)} "
                f"of {table.title} has {cell}. In a file this large, correct or blank such a cell."
            )
        self._expect_one(name, "decimal marks", {found.mark} if found.mark else set())
        self._expect_one(name, "currencies", set(found.signs) - {"", "%"})
        present = values[~is_blank]
        if kind == "flag":
            return found.values.cast(pa.bool_())
        if not (np.isfinite(present).all() and (present == np.trunc(present)).all()):
            self._expect_one(name, "kinds of number", {"fractions"})
            return found.values
        if np.abs(present).max(initial=0) < EXACT_IN_A_FLOAT and not _has_leading_zeros(table, name):
            return found.values.cast(pa.int64())
        self._expect_one(name, "kinds of number", {"ids, which are very long or start with 0"})
        return table.ids(name)

    def _expect_one(self, name: str, what: str, found: set[str]) -> None:
        seen = self._seen[name][what]
        seen.update(found)
        if len(seen) > 1:
            raise InputError(f"The column {quoted(name)} mixes {what}: {listing(sorted(seen))}.")


def _has_leading_zeros(table: Table, name: str) -> bool:
    text = table.text(name)
    return bool(cells.matches(text.filter(pc.starts_with(text, "0")), "0[0-9]+").any())
