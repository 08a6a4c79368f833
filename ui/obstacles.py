"""What stands between a visitor and their result: an open question, a failed reading, or lost data."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st

from core import InputError
from core.data import Question
from core.importing import Table

from . import controls, loading, show, state
from .state import Attempt
from .tab import Memo
from .text import literal

MOST_BUTTONS = 12


def ask(question: Question) -> None:
    st.markdown(f"**{literal(question.question)}**")
    answers: list[Callable[[], Any]] = [
        partial(loading.choose, **{question.field: option}) for option in question.options
    ]
    labels = list(question.labels.values())
    with st.container(horizontal=True):
        for place, label in enumerate(labels[:MOST_BUTTONS]):
            st.button(literal(label), **controls.action(f"answer-{place}", answers[place]))
        if others := dict(list(enumerate(labels))[MOST_BUTTONS:]):
            controls.select(
                "Another answer",
                "answer",
                None,
                others,
                lambda place: answers[place](),
                index=None,
                placeholder="Another…",
                label_visibility="collapsed",
                width=220,
            )


def explain(trouble: InputError) -> None:
    if isinstance(trouble, Question):
        ask(trouble)
    else:
        show.error(trouble)


@contextmanager
def explained() -> Iterator[None]:
    """Like `show.refusals`, and a question gets its buttons."""
    try:
        yield
    except InputError as trouble:
        explain(trouble)


def way_back(waiting: Attempt) -> None:
    if state.visit().lost:
        label = "Cancel"
    elif state.dataset().source is waiting.source:
        label = "Undo the change"
    else:
        label = (
            "Go back to the example"
            if state.dataset().example
            else f"Go back to {literal(state.dataset().title)}"
        )
    st.button(
        label, type="tertiary", icon=":material/undo:", **controls.action("back", loading.discard_pending)
    )


def tables(waiting: Attempt) -> list[Table]:
    """The waiting data's tables, as far as they can be read."""
    sources = [source for source in (waiting.source, waiting.events, waiting.visitors) if source]
    try:
        return [table for source in sources for table in source.tables(waiting.spec.reading)]
    except InputError:
        return []


def say_lost(memo: Memo) -> None:
    kept = f" {memo.way_back}, and your analysis comes back with it." if memo.analysis else ""
    st.warning(
        f"**{literal(memo.title)}** is no longer loaded: data is kept for one visit only, "
        f"and a reload or two minutes offline ends the visit.{kept}",
        icon=":material/history:",
    )
