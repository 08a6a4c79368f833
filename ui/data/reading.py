"""How the bytes became a table, and how to read them another way."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from core.data import Dataset
from core.formats import counted, listed
from core.importing import Table
from core.spec import LAYOUTS, NO_COLUMN

from .. import controls, loading
from ..text import literal
from . import choices

ENCODINGS = {
    "ascii": "Plain ASCII",
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "windows-1252": "Western European (Windows-1252)",
    "windows-1250": "Central European (Windows-1250)",
    "windows-1251": "Cyrillic (Windows-1251)",
    "windows-1253": "Greek (Windows-1253)",
    "windows-1254": "Turkish (Windows-1254)",
    "windows-1255": "Hebrew (Windows-1255)",
    "windows-1256": "Arabic (Windows-1256)",
    "windows-1257": "Baltic (Windows-1257)",
    "mac-roman": "Western European (Mac)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB 18030)",
    "big5": "Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
}
DECIMALS = {"point": "Point (1,200.50)", "comma": "Comma (1.200,50)"}
DAY_ORDERS = {True: "Day first: 03/04 is 3 April", False: "Month first: 03/04 is March 4"}
ROWS = {"users": "A user, buyer or not", "orders": "An order or a buyer", "days": "A day"}
MOST_SKIPPED_SHOWN = 30


def _encodings(tables: Sequence[Table]) -> list[str]:
    return list(dict.fromkeys(table.encoding for table in tables if table.encoding))


def summary(loaded: Dataset) -> str:
    """Empty for a typed table, which leaves nothing open."""
    encodings = [ENCODINGS.get(name, name) for name in _encodings(loaded.used_tables)]
    if not encodings or loaded.example:
        return ""
    return f"Encoding: {listed(encodings)}. Decimal mark: {loaded.decimal or 'none in this metric'}."


def show(loaded: Dataset) -> None:
    with st.grid(3, min_column_width=220):
        if not loaded.is_remote:
            of_text(loaded.tables, loaded.decimal)
        if loaded.layouts[1:]:
            choices.select("Layout", "layout", {name: LAYOUTS[name] for name in loaded.layouts})
        if loaded.sheet_names[1:]:
            choices.select("Sheet", "sheet", loaded.sheet_names)
        about = "Unequal groups point to a broken test only when every user has a row."
        choices.select("Each row is", "rows_are", ROWS, about)
        if loaded.count_columns and not loaded.has_repeat_users:
            about = "In a frequency table, the column that says how many times each value occurs."
            choices.select(
                "Count column", "count", choices.or_none(loaded.count_columns), about, shown=NO_COLUMN
            )
        if loaded.date_columns:
            choices.select("Date column", "date", choices.or_none(loaded.date_columns), shown=NO_COLUMN)
        if loaded.date_columns and not loaded.is_remote:
            choices.select("Dates such as 03/04", "day_first", DAY_ORDERS)
    if loaded.spec.total_row is not None:
        choices.toggle("The last row is a total", "total_row")
    if not (loaded.example or loaded.is_remote):
        of_lines(loaded.tables)


def of_text(tables: Sequence[Table], decimal: str | None) -> None:
    if found := _encodings(tables):
        choices.select("Encoding", "encoding", ENCODINGS, shown=found[0])
    choices.select("Decimal mark", "decimal", DECIMALS, shown=decimal)


def of_lines(tables: Sequence[Table]) -> None:
    choices.toggle(
        "The first row holds the column names", "header", any(table.has_header for table in tables)
    )
    kept = loading.current().spec.keep_lines
    skipped = [(table, line) for table in tables for line in table.skipped]
    if skipped:
        st.markdown(f"**{counted(len(skipped), 'line')} not taken for data**")
    for place, (table, line) in enumerate(skipped[:MOST_SKIPPED_SHOWN]):
        with st.container(horizontal=True, vertical_alignment="center"):
            keep = partial(loading.choose, keep_lines=(*kept, line.key))
            st.button("It is data", **controls.action(f"keep-line-{place}", keep))
            st.text(f"{table.title}, line {line.line} ({line.kind}): {line.text}")
    if skipped[MOST_SKIPPED_SHOWN:]:
        lines = ", ".join(str(line.line) for _, line in skipped[MOST_SKIPPED_SHOWN:])
        st.caption(f"The other lines: {literal(lines)}.")
        keep = partial(
            loading.choose, keep_lines=(*kept, *(line.key for _, line in skipped[MOST_SKIPPED_SHOWN:]))
        )
        st.button("They are data", **controls.action("keep-lines", keep))
    if kept:
        skip = partial(loading.choose, keep_lines=())
        st.button(
            f"Skip again the {counted(len(kept), 'line')} brought back",
            icon=":material/undo:",
            type="tertiary",
            **controls.action("skip-lines", skip),
        )
