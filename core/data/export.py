"""Treated data for download: the user's own columns, with the flag and the treated value beside them."""

from __future__ import annotations

import codecs
import io
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ..arrays import Flags, Floats, Ints
from ..experiment import Experiment, Group
from . import cells, names
from .guesses import Roles
from .table import Table

Treated = Sequence[tuple[Flags, Floats]]
ROWS_AT_ONCE = 2**16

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

    def csv(self, flagged_only: bool, zipped_as: str | None) -> bytes:
        output = io.BytesIO()
        if zipped_as is None:
            self._write(output, flagged_only)
        else:
            with (
                zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=4) as archive,
                archive.open(zipped_as, "w", force_zip64=True) as member,
            ):
                self._write(member, flagged_only)
        cells.release_memory()
        return output.getvalue()

    def _write(self, output: IO[bytes], flagged_only: bool) -> None:
        output.write(codecs.BOM_UTF8)  # without it, Excel reads UTF-8 as a Windows code page
        for index, piece in enumerate(self._pieces(flagged_only, None)):
            columns = [_defused(column.combine_chunks()) for column in piece.columns]
            header = _defused(cells.strings(piece.column_names)).to_pylist()
            options = arrow_csv.WriteOptions(include_header=index == 0)
            arrow_csv.write_csv(pa.Table.from_arrays(columns, names=header), output, options)

    def _pieces(self, flagged_only: bool, limit: int | None) -> Iterator[pa.Table]:
        """The rows in the table's order, a slice at a time; or the `limit` farthest from their median."""
        groups = self.experiment.groups
        if limit is not None:
            places = [
                _farthest(group, np.flatnonzero(flags | (not flagged_only)), limit)
                for group, (flags, _) in zip(groups, self.treated, strict=True)
            ]
            distances = np.concatenate([_distances(*pair) for pair in zip(groups, places, strict=True)])
            yield self._piece(places, np.argsort(-distances, kind="stable")[:limit])
            return
        for start in range(0, self.table.size, ROWS_AT_ONCE):
            ends = np.array([start, start + ROWS_AT_ONCE], np.int32)
            places = [np.arange(*np.asarray(group.rows).searchsorted(ends)) for group in groups]
            if flagged_only:
                places = [own[flags[own]] for own, (flags, _) in zip(places, self.treated, strict=True)]
            yield self._piece(places, np.argsort(_gather([g.rows for g in groups], places), kind="stable"))

    def _piece(self, places: list[Ints], order: Ints) -> pa.Table:
        """The rows at these places in each group, put in this order."""
        groups, metric = self.experiment.groups, self.experiment.metric
        rows = _gather([group.rows for group in groups], places)[order]
        values = cells.to_arrow(_gather([group.values for group in groups], places)[order])
        flags, treated = (_gather(arrays, places)[order] for arrays in zip(*self.treated, strict=True))
        is_wide = self.roles.layout == "column-per-group"
        columns = [
            (name, values if name in self.roles.values else self.table.text(name, rows))
            for name in self.table.names
            if not (is_wide and name in self.roles.values)
        ]
        if self.roles.group is None and len(groups) > 1:
            codes = np.repeat(np.arange(len(groups)), list(map(len, places)))[order]
            columns.append(("group", cells.as_text(cells.coded([group.name for group in groups], codes))))
        if is_wide:
            columns.append((metric, values))
        columns.append(("is_outlier", cells.to_arrow(flags)))
        columns.append(
            (
                f"{metric}_treated",
                pc.if_else(
                    cells.to_arrow(np.isnan(treated)),
                    pa.nulls(len(rows), pa.float64()),
                    cells.to_arrow(treated),
                ),
            )
        )
        header = names.unique([name for name, _ in columns])
        return pa.Table.from_arrays([column for _, column in columns], names=list(header))


def _gather(arrays: Sequence[cells.Array | None], places: list[Ints]) -> cells.Array:
    return np.concatenate([np.asarray(array)[own] for array, own in zip(arrays, places, strict=True)])


def _distances(group: Group, places: Ints) -> Floats:
    return np.abs(group.values[places] - group.sample.median())


def _farthest(group: Group, places: Ints, limit: int) -> Ints:
    if len(places) <= limit:
        return places
    return places[np.argpartition(-_distances(group, places), limit)[:limit]]


def _defused(column: cells.Cells) -> cells.Cells:
    """An apostrophe in front keeps a formula as text."""
    if not pa.types.is_string(column.type):
        return column
    is_formula = cells.matches(column, FORMULA)
    if not is_formula.any():
        return column
    is_formula = is_formula & ~cells.matches(column, SIGNED_NUMBER)
    return pc.if_else(cells.to_arrow(is_formula), pc.binary_join_element_wise("'", column, ""), column)
