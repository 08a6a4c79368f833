"""What became of every row."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..arrays import Ints
from ..formats import counted, number, percent, quoted
from .table import Sheet, Table

EXAMPLE_CELLS = 5


@dataclass(frozen=True)
class Cell:
    place: str  # "line 7"
    text: str

    def __str__(self) -> str:
        return f"{self.place} ({quoted(self.text)})" if self.text else self.place


@dataclass(frozen=True)
class Tally:
    """One group's rows: read = used + missing + unreadable + left out. A frequency table's are its counts."""

    group: str
    source: str
    read: int
    used: int
    missing: int
    unreadable: int
    left_out: int  # the rows of users seen in several groups
    zeroed: int  # blanks counted as zero, which are among the used
    mean: float
    missing_cells: tuple[Cell, ...]
    unreadable_cells: tuple[Cell, ...]

    def __str__(self) -> str:
        name = self.group if self.source == self.group else f"{self.group} ({self.source})"
        line = f"{name}: {self.read:,} read, {self.used:,} used, "
        line += f"{self.missing:,} missing, {self.unreadable:,} unreadable"
        if self.left_out:
            line += f", {self.left_out:,} left out"
        return line + (f", {counted(self.zeroed, 'blank')} counted as zero" if self.zeroed else "")

    def examples(self) -> list[str]:
        kinds = (
            ("Missing", self.missing, self.missing_cells),
            ("Unreadable", self.unreadable, self.unreadable_cells),
        )
        return [
            f"{kind} in {self.group}: {', '.join(map(str, found))}"
            + " and more" * (len(found) == EXAMPLE_CELLS < count)
            for kind, count, found in kinds
            if found
        ]


def tally_table(tallies: Sequence[Tally], is_rate: bool) -> list[dict[str, str]]:
    """The tallies as text, a row for each group. Columns with nothing to say are left out."""
    columns = {"Group": [tally.group for tally in tallies]}
    if any(tally.source != tally.group for tally in tallies):
        columns["File"] = [tally.source for tally in tallies]
    for field in ("read", "used", "missing", "unreadable", "left_out"):
        if field != "left_out" or any(tally.left_out for tally in tallies):
            columns[field.replace("_", " ").capitalize()] = [
                f"{getattr(tally, field):,}" for tally in tallies
            ]
    columns["Mean"] = [(percent if is_rate else number)(tally.mean, 4) for tally in tallies]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def example_cells(table: Table, column: str, rows: Ints) -> tuple[Cell, ...]:
    rows = rows[:EXAMPLE_CELLS]
    texts = table.text(column, rows).to_pylist()
    return tuple(Cell(table.place(row), text.strip()) for row, text in zip(rows, texts, strict=True))


def skipped_lines(table: Table) -> list[str]:
    """The lines and sheets that were not taken for data."""
    notes = []
    for sheet in table.sheets:
        kinds = {
            "Skipped above the header": sheet.titles,
            "Skipped as totals, notes or repeats of the header": sheet.asides,
            "More cells than the header, so unreadable": sheet.lines[sheet.overlong],
        }
        where = f" of {sheet.title}" if len(table.sheets) > 1 else ""
        notes += [f"{kind}: {_lines(lines)}{where}" for kind, lines in kinds.items() if len(lines)]
    used = set(map(_identity, table.sheets))
    return notes + [f"Not used: {sheet.title}" for sheet in table.as_read if _identity(sheet) not in used]


def _identity(sheet: Sheet) -> tuple[str, str | None]:
    return sheet.file, sheet.name


def _lines(lines: Ints) -> str:
    rest = f" and {len(lines) - EXAMPLE_CELLS:,} more" if len(lines) > EXAMPLE_CELLS else ""
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:EXAMPLE_CELLS]))}{rest}"
