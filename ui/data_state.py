"""Loading data into the session. New data replaces the old only once it has been read without a doubt."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from core.data import Choices, Question, Table, Upload, load, load_example, read_table, release_memory
from core.errors import InputError

from . import internals, navigation, state
from .text import literal


@dataclass(frozen=True)
class Pending:
    """A table that waits on the visitor: for an answer, or for choices that work."""

    table: Table
    choices: Choices
    trouble: InputError


def pending() -> Pending | None:
    waiting: Pending | None = internals.session().get("data_pending")
    return waiting


def discard_pending() -> None:
    internals.session().pop("data_pending", None)


def take_refusal() -> str | None:
    """Why the last file or choice was refused. It is shown once."""
    refusal: str | None = internals.session().pop("data_refusal", None)
    return refusal


def open_uploads(uploads: list[Upload]) -> None:
    """Empties `uploads` once they are read, so that their bytes are gone before the columns are parsed."""
    try:
        table = read_table(uploads)
        uploads.clear()
        _try(table, Choices(), is_new=True)
    finally:
        release_memory()


def open_example(name: str) -> None:
    discard_pending()
    if state.dataset().table.example != name or state.lost():
        state.set_dataset(load_example(name))


def choose(**changes: Any) -> None:
    """Read the waiting table, or else the loaded one, with these choices changed."""
    if waiting := pending():
        _try(waiting.table, waiting.choices.changed(**changes), is_new=True)
        return
    loaded = state.dataset()
    if any(getattr(loaded.choices, field) != value for field, value in changes.items()):
        # The guesses on show stay put; the others are made again.
        shown = {field: getattr(loaded.choices, field) for field in ("layout", "metric", "group")}
        _try(loaded.table, replace(loaded.asked, **shown).changed(**changes), is_new=False)


def _try(table: Table, choices: Choices, *, is_new: bool) -> None:
    try:
        loaded = load(table, choices)
    except InputError as error:
        if is_new or isinstance(error, Question):
            # Without its traceback, the error does not keep the half-read columns alive.
            internals.session()["data_pending"] = Pending(table, choices, error.with_traceback(None))
        else:
            raise
    else:
        discard_pending()
        state.set_dataset(loaded)


def stop_if_pending() -> None:
    """Call on every page that shows results, so that the old data's cannot pass for the new file's."""
    if waiting := pending():
        st.warning(
            f"Answer a question before {literal(waiting.table.title)} can be used.", icon=":material/help:"
        )
        with st.container(horizontal=True):
            if st.button("Answer on the Data page", type="primary"):
                st.switch_page(navigation.page("data"))
            offer_way_back(waiting)
        st.stop()
    if state.lost():
        say_lost()
        if st.button("Upload it again", type="primary"):
            st.switch_page(navigation.page("data"))
        st.stop()


def say_lost() -> None:
    if memo := state.lost():
        st.warning(
            f"**{literal(memo.title)}** is no longer loaded. Data is kept for one visit only, "
            "and a reload or two minutes offline ends the visit.",
            icon=":material/history:",
        )


def offer_way_back(waiting: Pending) -> None:
    loaded = state.dataset().table
    is_same = loaded.as_read == waiting.table.as_read
    st.button(
        "Undo the change" if is_same else f"Go back to {literal(loaded.title)}",
        type="tertiary",
        icon=":material/undo:",
        key="data_way_back",
        on_click=discard_pending,
    )
