"""A second table: what the assigned users did, or how many visitors the buyers came from."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from core import InputError
from core.data import Dataset
from core.spec import NO_COLUMN

from .. import controls, internals, loading
from ..text import literal
from . import choices, sources

JOINS = {
    "events": "What the users did",
    "visitors": "Each group's visitors",
    "none": "Another group, or more rows",
}


def show(loaded: Dataset) -> None:
    second = loaded.events or loaded.visitors
    if second or loaded.spec.visitors:
        what = literal(second.title) if second else "the typed visitors"
        st.button(
            f"Remove {what}", icon=":material/close:", **controls.action("remove-file", loading.remove_file)
        )
    with st.grid(3, min_column_width=200):
        if not second and len(loaded.source.files) == 2:
            choices.select("The second file holds", "joined", JOINS, shown="none")
        if loaded.event_names:
            _events(loaded)
    if loaded.spec.joined not in ("events", "visitors") or second:
        uploaders()
    if not loaded.event_names and not loaded.assignment.lacks_visitors and not loaded.spec.visitors:
        typed_visitors(loaded)


def uploaders() -> None:
    with st.grid(2, min_column_width=280):
        with st.container():
            label = "Orders or events, when the first table has a row for every assigned user"
            sources.uploader(label, "events", partial(loading.add_file, "events"))
        with st.container():
            label = "Visitors by group or by day, when the first table has only buyers"
            sources.uploader(label, "visitors", partial(loading.add_file, "visitors"))


def _events(loaded: Dataset) -> None:
    choices.select("The events' user column", "events_unit", loaded.event_names)
    about = "Events before a user's assignment do not count."
    dates = choices.or_none(loaded.event_date_columns)
    choices.select("The events' date", "event_date", dates, about, shown=NO_COLUMN)


def typed_visitors(loaded: Dataset) -> None:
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
            st.number_input(f"Visitors in {literal(label)}", 1, value=total, key=key, width=180)
        st.form_submit_button("Use these visitors", **controls.action("visitors", use))
