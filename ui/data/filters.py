"""Filters on any column, and groups to leave out."""

import textwrap
from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from core import InputError
from core.data import Dataset
from core.filters import Filter, Operator
from core.present import accounting, blocks

from .. import controls, internals, loading, state
from ..text import literal

KEEP_OR_DROP: dict[Operator, str] = {"=": "Keep only", "!=": "Leave out"}
LONGEST_LABEL = 60


def show(loaded: Dataset) -> None:
    if loaded.spec.where:
        st.html(blocks.table(accounting.filter_table(loaded), "What each filter removes from each group"))
        remove_buttons(loaded)
    column = st.selectbox(
        "Filter on",
        loaded.names,
        index=None,
        placeholder="Choose a column",
        width=320,
        **controls.kept("filter column", None, with_data=True),
    )
    if column in loaded.names:
        _form(loaded, column)
    st.caption(
        "Filter on what the test cannot have changed, such as the country, the date or staff accounts."
    )
    if len(loaded.group_labels) > 2:
        st.multiselect(
            "Groups to compare",
            loaded.group_labels,
            width=640,
            **controls.bound("data-groups", list(loaded.spec.groups or loaded.group_labels), _keep_groups),
        )


def remove_buttons(loaded: Dataset) -> None:
    with st.container(horizontal=True):
        for place, each in enumerate(loaded.spec.where):
            text = textwrap.shorten(str(each), LONGEST_LABEL, placeholder="…")
            st.button(
                f"Remove {literal(text)}",
                icon=":material/close:",
                **controls.action(f"remove-filter-{place}", partial(_remove, each)),
            )


def _remove(gone: Filter) -> None:
    state.change(where=tuple(each for each in state.spec().where if each != gone))


def _keep_groups(labels: list[str]) -> None:
    if len(labels) < 2:
        raise InputError("Keep at least two groups.")
    loading.choose(groups=None if len(labels) == len(state.dataset().group_labels) else tuple(labels))


def _form(loaded: Dataset, column: str) -> None:
    kind, first, second = loaded.filter_kind(column), f"filter-first-{column}", f"filter-second-{column}"

    def add() -> None:
        one, other = internals.value_of(first), internals.value_of(second)
        if not (
            filters := _by_values(column, one, other) if kind == "label" else _by_range(column, one, other)
        ):
            raise InputError("Choose at least one value." if kind == "label" else "Give at least one end.")
        state.change(where=tuple(dict.fromkeys((*state.spec().where, *filters))))
        state.work().kept["filter column"] = None

    ends = () if kind == "label" else loaded.filter_range(column)  # may ask, so it stays out of the form
    with (
        st.form(f"filter-{column}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        if kind == "label":
            st.selectbox("Rows", KEEP_OR_DROP, format_func=KEEP_OR_DROP.__getitem__, key=first, width=160)
            st.multiselect(
                "Values",
                state.cache().get(
                    ("labels", column, loaded.experiment), lambda: loaded.filter_labels(column)
                ),
                format_func=lambda label: label or "(blank)",
                accept_new_options=True,
                key=second,
                width=400,
            )
        else:
            for label, key, end in zip(("From", "To"), (first, second), ends, strict=True):
                if kind == "date":
                    st.date_input(f"{label} (now {end[:10]})", None, date.min, date.max, key=key, width=200)
                else:
                    st.number_input(label, value=None, format="%g", placeholder=end, key=key, width=200)
        st.form_submit_button("Add the filter", **controls.action("add-filter", add))


def _by_values(column: str, operator: Operator, labels: list[str]) -> list[Filter]:
    return [Filter(column, operator, tuple(labels))] if labels else []


def _by_range(column: str, low: Any, high: Any) -> list[Filter]:
    ends: dict[Operator, Any] = {">=": low, "<=": high}
    return [
        Filter(column, operator, (str(end).removesuffix(".0"),))
        for operator, end in ends.items()
        if end is not None
    ]
