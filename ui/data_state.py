"""Loading data into the session. New data replaces the old only once it has been read without a doubt."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from core.data import Choices, Question, Table, Upload, load, load_example, read_table, release_memory
from core.errors import InputError

from . import navigation, state
from .text import literal


@dataclass(frozen=True)
class Pending:
    """A table that waits on the visitor: for an answer, or for choices that work."""

    table: Table
    choices: Choices
    trouble: InputError


def pending() -> Pending | None:
    waiting: Pending | None = st.session_state.get("data_pending")
    return waiting


def discard_pending() -> None:
    st.session_state.pop("data_pending", None)


def take_refusal() -> str | None:
    """Why the last file or choice was refused. It is shown once."""
    refusal: str | None = st.session_state.pop("data_refusal", None)
    return refusal


def open_uploads(uploads: list[Upload]) -> None:
    """Empties `uploads` once they are read, so that their bytes are gone before the columns are parsed."""
    discard_pending()
    try:
        table = read_table(uploads)
    except InputError as error:
        st.session_state["data_refusal"] = str(error)
    else:
        uploads.clear()
        _try(table, Choices(), is_new=True)
    release_memory()


def open_example(name: str) -> None:
    discard_pending()
    if state.dataset().table.example != name:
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
            st.session_state["data_pending"] = Pending(table, choices, error.with_traceback(None))
        else:
            st.session_state["data_refusal"] = str(error)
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
