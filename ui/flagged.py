"""The flagged rows of the metric that is being explored, and the visitor's rows as a download."""

import re
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core.data.download import TreatedValues
from core.data.flagged import Trait
from core.filters import Filter
from core.formats import percent
from core.outliers.treatment import fit_groups

from . import controls, handover, memory, state
from .text import literal

MOST_ROWS_SHOWN = 1000
# The server holds a download in memory, so one with more rows than a spreadsheet opens is zipped.
ZIPPED_FROM_ROWS = 1_048_576


def show() -> None:
    loaded, metric, experiment, recipe = state.dataset(), state.metric(), state.experiment(), state.recipe()

    def find() -> tuple[Any, tuple[Trait, ...], Filter | None]:
        treated = _treated()
        return (
            loaded.export(metric, treated, flagged_only=True, limit=MOST_ROWS_SHOWN),
            loaded.common_to_flagged(metric, treated),
            loaded.without_flagged_users(metric, treated),
        )

    with st.spinner("Finding the rows…"):
        rows, traits, users = state.cache().get(("flagged rows", experiment, recipe), find)
    if not len(rows):
        st.markdown("This method flags no rows.")
        return
    for place, trait in enumerate(traits):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                f"Filter out {literal(str(replace(trait.filter, operator='=')))}",
                icon=":material/filter_alt:",
                **controls.action(f"trait-{place}", partial(_add, trait.filter)),
            )
            st.caption(
                f"Leaves out {percent(trait.flagged_share)} of the flagged rows, "
                f"and {percent(trait.other_share)} of the others."
            )
    which = (
        "Every flagged row"
        if len(rows) < MOST_ROWS_SHOWN
        else f"The {MOST_ROWS_SHOWN:,} most extreme flagged rows"
    )
    added = [name for name in rows.column_names if name not in loaded.names]
    st.dataframe(
        rows,
        hide_index=True,
        lazy=False,
        column_config={name: _heading(name, rows.column_names) for name in added},
        placeholder="",
        alt="The flagged rows, with all their columns",
    )
    st.caption(f"{which}. Click a heading to sort. Rows never enter a link or a report.")
    with st.container(horizontal=True):
        download("Download all flagged rows", "flagged", flagged_only=True)
        if users:
            st.button(
                f"Filter out these users ({len(users.values):,})",
                icon=":material/person_off:",
                help="For bots and staff. Leaving out real customers for what they did can bias the result.",
                **controls.action("without-users", partial(_add, users)),
            )


def _heading(added: str, shown: list[str]) -> str | None:
    """For a column that a download adds. None hides it."""
    if added in ("is_outlier", "left_out"):
        return None
    if added.endswith("_user_total"):
        name = added.removesuffix("_user_total")
        return f"{name} per user" if name in shown else name
    return re.sub("_treated$", " counts as", added)


def _treated() -> TreatedValues:
    return [fit.rows() for fit in fit_groups(state.experiment(), state.recipe())]


def _add(new: Filter) -> None:
    state.change(where=tuple(dict.fromkeys((*state.spec().where, new))))


def download(label: str, name: str, *, flagged_only: bool = False, of_events: bool = False) -> None:
    loaded = state.dataset()
    if loaded.is_remote:
        st.caption("The rows stay in the database, so there is no download.")
        return
    zipped_as = f"{name}.csv" if loaded.size >= ZIPPED_FROM_ROWS and not flagged_only else None

    def make() -> bytes:
        with nullcontext() if flagged_only else memory.for_download(loaded, zipped_as is not None):
            return loaded.export_csv(state.metric(), _treated(), flagged_only, zipped_as, of_events)

    handover.download_button(
        label,
        make,
        f"{name}.zip" if zipped_as else f"{name}.csv",
        "application/zip" if zipped_as else "text/csv",
        key=f"download-{name}",
    )
