"""A program: a workbook in, a line of JSON for each visible sheet out. Its arguments cap memory and cells."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import time, timedelta
from io import BytesIO
from typing import IO, Any
from xml.etree import ElementTree
from zipfile import ZipFile

import python_calamine as calamine

Span = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first and last cell
ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
INTERPRETER_BYTES = 20 * 2**20


def cell_text(cell: object) -> str:
    """One column may hold numbers, words, dates and errors, so every cell leaves as text."""
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return f"{text}0" if re.fullmatch(r"-?[0-9]{1,3}\.[0-9]{3}", text) else text  # 1.234 is no thousand
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        return f"{'-' if cell.days < 0 else ''}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return cell.isoformat() if isinstance(cell, time) else str(getattr(cell, "value", cell))


def columns_of(sheet: calamine.CalamineSheet, merged: Iterable[Span]) -> list[list[str]]:
    columns = [
        list(map(cell_text, cells)) for cells in zip(*sheet.to_python(preserve_errors=True), strict=True)
    ]
    top, left = sheet.start or (0, 0)
    for (first, place), (last, _) in merged:
        if first >= top and 0 <= place - left < len(columns):
            column, span = columns[place - left], slice(first - top, last - top + 1)
            column[span] = column[span][:1] * len(column[span])
    return columns


def merged_in_ods(xml: IO[bytes]) -> dict[str, list[Span]]:
    """Calamine gives these only for Excel's formats."""
    merged: dict[str, list[Span]] = defaultdict(list)
    name, row, next_row, place = "", 0, 0, 0
    for _, tag in ElementTree.iterparse(xml, ["start"]):
        if tag.tag == f"{ODS}table":
            name, next_row = tag.get(f"{ODS}name"), 0
        elif tag.tag == f"{ODS}table-row":
            row, next_row, place = next_row, next_row + int(tag.get(f"{ODS}number-rows-repeated", 1)), 0
        elif tag.tag.endswith("table-cell"):
            if (rows := int(tag.get(f"{ODS}number-rows-spanned", 1))) > 1:
                merged[name].append(((row, place), (row + rows - 1, place)))
            place += int(tag.get(f"{ODS}number-columns-repeated", 1))
        tag.clear()
    return merged


def sheets(content: bytes, most_cells: int) -> Iterator[dict[str, Any]]:
    book = calamine.CalamineWorkbook.from_filelike(BytesIO(content))
    archive = ZipFile(BytesIO(content)) if content.startswith(b"PK") else None
    merged = (
        merged_in_ods(archive.open("content.xml"))
        if archive and "content.xml" in archive.namelist()
        else None
    )
    for about in book.sheets_metadata:
        if (
            about.visible == calamine.SheetVisibleEnum.Visible
            and about.typ == calamine.SheetTypeEnum.WorkSheet
        ):
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=merged is None)
            if sheet.height * sheet.width > most_cells:
                yield {"refusal": "span"}
            elif sheet.start is not None:
                columns = columns_of(
                    sheet, sheet.merged_cell_ranges if merged is None else merged[about.name]
                )
                yield {"name": about.name, "line": sheet.start[0] + 1, "columns": columns}


def main(memory: int, most_cells: int) -> None:
    if sys.platform == "linux":  # other systems do not enforce the cap
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # a lower cap is already in force
            resource.setrlimit(resource.RLIMIT_DATA, (memory + INTERPRETER_BYTES,) * 2)
    try:
        found = list(
            sheets(sys.stdin.buffer.read(), most_cells)
        )  # all at once, so that the cap covers the sum
    except calamine.PasswordError:
        found = [{"refusal": "password"}]
    except OverflowError, ValueError:
        found = [{"refusal": "range"}]
    for sheet in found:
        print(json.dumps(sheet))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
