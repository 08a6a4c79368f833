"""Excel and OpenDocument workbooks."""

from __future__ import annotations

import io
import re
from dataclasses import replace
from typing import TYPE_CHECKING
from zipfile import ZipFile

import numpy as np

from ..errors import InputError
from . import cells, framing, limits, spellings
from .sheet import Sheet

if TYPE_CHECKING:
    from python_calamine import CalamineSheet


def check_stated_sizes(archive: ZipFile) -> None:
    """An xlsx sheet opens with its extent. Calamine fills all of that in memory, even for one stray cell."""
    for name in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            with archive.open(name) as sheet:
                corner = re.search(rb'dimension ref="[A-Z0-9]+:([A-Z]{1,3})([0-9]{1,9})"', sheet.read(4096))
            if corner:
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
                limits.check_sheet(int(corner[2]), columns)


def read_workbook(file: str, content: bytes) -> list[Sheet]:
    """The visible sheets that hold rows."""
    import python_calamine as calamine

    sheets = []
    try:
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            for about in book.sheets_metadata:
                is_visible = about.visible == calamine.SheetVisibleEnum.Visible
                if is_visible and about.typ == calamine.SheetTypeEnum.WorkSheet:
                    sheets += _read_sheet(file, book.get_sheet_by_name(about.name, load_merged_cells=False))
    except calamine.PasswordError:
        raise InputError("It is protected by a password. Save a copy without one.") from None
    except calamine.CalamineError as error:
        raise InputError("It is not a workbook that can be read, or it is damaged.") from error
    if not sheets:
        raise InputError("None of its sheets has rows of data.")
    return sheets


def _read_sheet(file: str, source: CalamineSheet) -> list[Sheet]:
    limits.check_sheet(source.height, source.width)
    if source.start is None:
        return []
    rows = source.to_python(preserve_errors=True)
    head = [[cell_text(cell) for cell in row] for row in rows[: framing.SAMPLE_ROWS]]
    try:
        frame = framing.find_frame(head)
        columns = tuple(
            cells.strings(list(map(cell_text, part))) for part in zip(*rows[frame.start :], strict=True)
        )
        lines = np.arange(len(rows), dtype=np.int32) + np.int32(source.start[0] + 1)
        above = frame.start if frame.header is None else frame.header
        header = None if frame.header is None else tuple(head[frame.header])
        sheet = Sheet(file, header, columns, lines[frame.start :], np.zeros(len(rows) - frame.start, bool))
        titles = lines[[index for index in range(above) if any(head[index])]]
        return [framing.tidy(replace(sheet, name=source.name, header_line=lines[above], titles=titles))]
    except InputError:  # no rows: a cover sheet, or a blank one
        return []


def cell_text(cell: object) -> str:
    """A stored value as text. One column may hold numbers, words, dates and errors."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return spellings.unmistakable(repr(cell).removesuffix(".0"))
    return "" if cell is None else str(getattr(cell, "value", cell))  # an error's value reads "#DIV/0!"
