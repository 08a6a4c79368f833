"""A second table: what the assigned users did, or how many visitors the buyers came from."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

import streamlit as st

from core import InputError
from core.data import Dataset
from core.spec import NO_COLUMN

from .. import controls, internals, loading
from ..text import literal
from . import choices, sources

UPLOADS = {
    "events": "Orders or events, when the first table has a row for every assigned user",
    "visitors": "A table of visitors by group or by day, when the first has only buyers",
}
JOINS = {
    "events": "What the users did",
    "visitors": "Each group's visitors",
    "none": "Another group, or more rows",
}


def show(loaded: Dataset) -> None:
    second = loaded.events or loaded.visitors
    if second or loaded.spec.visitors:
        what = literal(second.title) if second else "the typed visitors"
        remove = controls.action("remove-file", loading.remove_file)
        st.button(f"Remove {what}", icon=":material/close:", **remove)
    with st.grid(3, min_column_width=200):
        if not second and len(loaded.source.files) == 2:
            choices.select("The second file holds", "joined", JOINS, shown="none")
        if loaded.event_names:
            _events(loaded)
    if loaded.is_remote:
        st.caption("Choose a table of orders or events under Database, above.")
    elif loaded.spec.joined == "none" or second:
        with st.grid(2, min_column_width=280):
            uploader("events")
            if not _is_about_visitors(loaded):
                uploader("visitors")
        if not (_is_about_visitors(loaded) or loaded.event_names):
            _typed_visitors(loaded)


def uploader(kind: Literal["events", "visitors"]) -> None:
    with st.container():
        sources.uploader(UPLOADS[kind], kind, partial(loading.add_file, kind))


def _is_about_visitors(loaded: Dataset) -> bool:
    return bool(loaded.assignment.lacks_visitors or loaded.spec.visitors)


def visitors(loaded: Dataset) -> None:
    """In plain sight for data that holds only buyers."""
    if _is_about_visitors(loaded):
        st.subheader("Add the visitors" if loaded.assignment.lacks_visitors else "The visitors", anchor=False)
        _typed_visitors(loaded)
        uploader("visitors")


def _events(loaded: Dataset) -> None:
    choices.select("The events' user column", "events_unit", loaded.event_names)
    about = "Events before a user's assignment do not count."
    dates = choices.or_none(loaded.event_date_columns)
    choices.select("The events' date", "event_date", dates, about, shown=NO_COLUMN)


def _typed_visitors(loaded: Dataset) -> None:
    labels = [group.label for group in loaded.experiment.groups]
    visitors_form(labels, loaded.spec.visitors, lambda totals: loading.choose(visitors=totals))


def visitors_form(
    labels: Sequence[str], typed: Sequence[int] | None, accept: Callable[[tuple[int, ...]], None]
) -> None:
    known: Sequence[int | None] = typed or (None,) * len(labels)
    keys = [f"total-{place}-{total}" for place, total in enumerate(known)]

    def use() -> None:
        totals = tuple(map(internals.value_of, keys))
        if None in totals:
            raise InputError("Give the visitors of each group.")
        accept(totals)

    with st.form("typed visitors", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        for label, key, total in zip(labels, keys, known, strict=True):
            st.number_input(f"Visitors in {literal(label)}", 1, value=total, key=key, width=140)
        st.form_submit_button("Use these visitors", **controls.action("visitors", use))
