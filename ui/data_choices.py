"""The guesses, as controls. Each shows only when the data calls for it."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from core.data import LAYOUTS, NO_COLUMN, Choices, Dataset, Question, Table
from core.formats import counted

from . import controls, data_state
from .text import literal

PER = {"row": "The mean per row", "unit": "The mean per user, summing each user's rows"}
ROWS = {"users": "A user, buyer or not", "orders": "An order or a buyer", "days": "A day"}
DECIMALS = {"point": "Point (1,200.50)", "comma": "Comma (1.200,50)"}


def show(loaded: Dataset) -> None:
    choices = loaded.choices
    with st.container(horizontal=True):
        if choices.columns:
            st.multiselect("Groups", loaded.table.names, **_bound("columns", list(choices.columns)))
        else:
            _select("Metric", "metric", choices, dict.fromkeys([*loaded.metrics, *loaded.number_columns]))
        if choices.group:
            _select(
                "Group column",
                "group",
                choices,
                [name for name in loaded.table.names if name != choices.metric],
            )
        if len(loaded.tallies) > 1:
            _select("Control", "control", choices, sorted(tally.source for tally in loaded.tallies))


def show_folded(loaded: Dataset) -> None:
    choices, table = loaded.choices, loaded.table
    with st.expander("More about this data", key="data_more"):
        _users(loaded)
        if loaded.covariate_columns:
            _select(
                "Measured before the experiment",
                "covariate",
                choices,
                _or_none(loaded.covariate_columns),
                "A column such as last month's spend narrows the interval (CUPED). "
                "The test must not have been able to change it.",
            )
        _select(
            "Each row is",
            "rows_are",
            choices,
            ROWS,
            "Unequal groups point to a broken experiment only when every user has a row.",
        )
        if any(tally.missing or tally.zeroed for tally in loaded.tallies):
            blank = "Right when a blank means that the user bought nothing; wrong when it means unknown."
            st.toggle("Count blanks as zero", help=blank, **_bound("blanks_as_zero", choices.blanks_as_zero))
        if loaded.count_columns and not loaded.has_repeat_users:
            frequency = "In a frequency table, the column that says how many times each value occurs."
            _select("Count column", "count", choices, _or_none(loaded.count_columns), frequency)
        if loaded.asked.decimal:
            _select("Decimal mark", "decimal", choices, DECIMALS)
        if loaded.asked.total_row is not None:
            st.toggle("The last row is a total", **_bound("total_row", choices.total_row))
        if not table.example:
            _structure(table, choices)


def _users(loaded: Dataset) -> None:
    choices = loaded.choices
    if loaded.unit_columns:
        whole = "Rows of one user are not independent, so whole users are resampled."
        _select("User column", "unit", choices, _or_none(loaded.unit_columns), whole)
    if loaded.has_repeat_users:
        _select("Compare", "per", choices, PER)
    if loaded.shared_users:
        label = f"Keep the {counted(loaded.shared_users, 'user')} seen in more than one group"
        st.toggle(label, **_bound("keep_shared_users", choices.keep_shared_users))


def _structure(table: Table, choices: Choices) -> None:
    layouts = {key: text for key, text in LAYOUTS.items() if key != "file-per-group" or len(table.sheets) > 1}
    if len(table.names) > 1 or len(table.sheets) > 1:
        _select("Layout", "layout", choices, layouts)
    if len(table.sheet_names) > 1:
        _select(
            "Sheet", "sheet", choices, {None: "All that match"} | {name: name for name in table.sheet_names}
        )
    has_header = any(sheet.header for sheet in table.sheets) if choices.header is None else choices.header
    st.toggle("The first row holds the column names", **_bound("header", has_header))


def ask(waiting: data_state.Pending) -> None:
    """The open question or, when the guesses led nowhere, every choice that may help."""
    trouble = waiting.trouble
    if isinstance(trouble, Question):
        st.markdown(f"**{literal(trouble.question)}**")
        with st.container(horizontal=True):
            for place, (option, label) in enumerate(trouble.labels.items()):
                answer = {trouble.field: option}
                st.button(
                    literal(label), **controls.action(f"answer-{place}", partial(data_state.choose, **answer))
                )
        return
    st.error(literal(str(trouble)), icon=":material/error:")
    with st.container(horizontal=True):
        columns = {None: "Guess"} | {name: name for name in waiting.table.names}
        _select("Metric", "metric", waiting.choices, columns)
        _select("Group column", "group", waiting.choices, columns)
        _select("User column", "unit", waiting.choices, columns | {NO_COLUMN: "None"})
    _structure(waiting.table, waiting.choices)


def _or_none(columns: Sequence[str]) -> dict[str, str]:
    return {NO_COLUMN: "None"} | {name: name for name in columns}


def _select(
    label: str,
    field: str,
    choices: Choices,
    options: Mapping[Any, str | None] | Sequence[str],
    about: str = "",
) -> None:
    texts = options if isinstance(options, Mapping) else {}
    current = getattr(choices, field)
    if current is None and NO_COLUMN in options and None not in options:
        current = NO_COLUMN
    st.selectbox(
        label,
        list(options),
        format_func=lambda option: texts.get(option) or str(option),
        help=about or None,
        **_bound(field, current),
    )


def _bound(field: str, value: object) -> dict[str, Any]:
    def apply(chosen: object) -> None:
        data_state.choose(**{field: tuple(chosen) or None if isinstance(chosen, list) else chosen})

    return controls.bound(f"data-{field}", value, apply)
