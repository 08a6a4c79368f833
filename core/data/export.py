"""Treated data for download: the user's own columns, with the flag and the treated value beside them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ..arrays import Flags, Floats, Ints
from ..experiment import Experiment
from . import cells, names
from .guesses import Roles
from .table import Table

Treated = Sequence[tuple[Flags, Floats]]

# What a spreadsheet would run (OWASP, "CSV Injection"). A signed number is safe, and must stay a number.
FORMULA = r"(?s)\s*[-+=@].*|[\t\r].*"
SIGNED_NUMBER = r"\s*[-+][$£€]?[0-9.,\s]*(?:[eE][-+]?[0-9]+)?\s*[%€]?"


@dataclass(frozen=True, eq=False)
class Export:
    table: Table
    roles: Roles
    experiment: Experiment
    treated: Treated

    def arrow(self, flagged_only: bool, limit: int | None) -> pa.Table:
        return pa.concat_tables(self._pieces(flagged_only, limit))

    def csv(self, flagged_only: bool) -> bytes:
        sink = pa.BufferOutputStream()
        sink.write("\ufeff".encode())  # without the mark, Excel reads UTF-8 as a Windows code page
        for index, piece in enumerate(self._pieces(flagged_only, None)):
            columns = [_defused(column.combine_chunks()) for column in piece.columns]
            header = _defused(cells.strings(piece.column_names)).to_pylist()
            options = arrow_csv.WriteOptions(include_header=index == 0)
            arrow_csv.write_csv(pa.Table.from_arrays(columns, names=header), sink, options)
        return bytes(sink.getvalue())

    def _pieces(self, flagged_only: bool, limit: int | None) -> Iterator[pa.Table]:
        """Rows in the table's order or, under a limit, farthest from their group's median first."""
        groups = self.experiment.groups
        chosen = [
            self._choose(index, flags if flagged_only else None, limit)
            for index, (flags, _) in enumerate(self.treated)
        ]

        def gather(arrays: Sequence[cells.Array | None]) -> cells.Array:
            return np.concatenate([np.asarray(array)[own] for array, own in zip(arrays, chosen, strict=True)])

        rows, values = gather([group.rows for group in groups]), gather([group.values for group in groups])
        flags, treated = (gather([pair[part] for pair in self.treated]) for part in (0, 1))
        codes = gather(
            [np.broadcast_to(np.int8(code), len(group.values)) for code, group in enumerate(groups)]
        )
        if limit is None:
            order = np.argsort(rows, kind="stable")
        else:
            medians = np.array([group.sample.median() for group in groups])
            order = np.argsort(-np.abs(values - medians[codes]), kind="stable")[:limit]
        for start in range(0, max(len(order), 1), cells.SLICE):
            part = order[start : start + cells.SLICE]
            yield self._piece(rows[part], codes[part], values[part], flags[part], treated[part])

    def _choose(self, index: int, flags: Flags | None, limit: int | None) -> Ints | slice:
        group = self.experiment.groups[index]
        if limit is None:
            return slice(None) if flags is None else np.flatnonzero(flags)
        places = np.arange(len(group.values)) if flags is None else np.flatnonzero(flags)
        if len(places) <= limit:
            return places
        return places[np.argpartition(-np.abs(group.values[places] - group.sample.median()), limit)[:limit]]

    def _piece(self, rows: Ints, codes: Ints, values: Floats, flags: Flags, treated: Floats) -> pa.Table:
        metric = self.experiment.metric
        own = {
            name: self.table.text(name, rows)
            for name in self.table.names
            if name not in self.roles.values[1:]
        }
        added = []
        if self.roles.group is None and len(self.experiment.groups) > 1:
            added.append(
                ("group", cells.as_text(cells.coded([group.name for group in self.experiment.groups], codes)))
            )
        if self.roles.layout == "column-per-group":
            del own[self.roles.values[0]]
            added.append((metric, cells.to_arrow(values)))
        else:
            own[self.roles.values[0]] = cells.to_arrow(values)
        added += [
            ("is_outlier", cells.to_arrow(flags)),
            (f"{metric}_treated", pa.array(treated, from_pandas=True)),
        ]
        header = names.unique([*own, *(name for name, _ in added)])
        return pa.Table.from_arrays([*own.values(), *(column for _, column in added)], names=list(header))


def _defused(column: cells.Cells) -> cells.Cells:
    """An apostrophe in front keeps a formula as text."""
    if not pa.types.is_string(column.type):
        return column
    is_formula = cells.matches(column, FORMULA)
    if not is_formula.any():
        return column
    is_formula = is_formula & ~cells.matches(column, SIGNED_NUMBER)
    return pc.if_else(cells.to_arrow(is_formula), pc.binary_join_element_wise("'", column, ""), column)
