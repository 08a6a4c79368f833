"""Draws what `core` has worded and charted."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from core import InputError
from core.present import blocks
from core.present.charts.style import Chart
from core.present.document import Part
from core.remote import Unreachable

from .text import literal

# No one primary colour reads both as text on the dark background and as a button under white text.
SELECTED_TEXT = """
[role=tab][aria-selected=true] p, button[role=radio][aria-checked=true] p {
  color: light-dark(#0b6ba8, #7cc0f0);
}"""


def style() -> None:
    st.html(f"<style>{blocks.STYLE}{SELECTED_TEXT}</style>")


def sentence(text: str, kind: str = "text") -> None:
    st.html(blocks.paragraph(text, kind))


def _new_key(kind: str) -> str:
    """Two charts or errors can be equal, and Streamlit wants each told apart."""
    count = st.session_state["keys_made"] = st.session_state.get("keys_made", 0) + 1
    return f"{kind}-{count}"


def chart(drawn: Chart, key: str | None = None, **selection: Any) -> None:
    with st.container(gap=None):
        st.plotly_chart(
            drawn.titled,
            config=drawn.config,
            alt=drawn.description,
            key=key or _new_key("chart"),
            **selection,
        )
        if drawn.caption:
            sentence(drawn.caption, "small")


def parts(pieces: Iterable[Part]) -> None:
    for part in pieces:
        if isinstance(part, str):
            st.html(part)
        elif len(part) == 1:
            chart(part[0])
        else:
            with st.grid(3 if len(part) == 3 else 2, min_column_width=320, gap="medium"):
                for each in part:
                    chart(each)


def error(problem: InputError | str) -> None:
    st.error(literal(str(problem)), icon=":material/error:")
    if isinstance(problem, Unreachable):
        st.caption("Your analysis is kept.")
        st.button("Try again", icon=":material/refresh:", key=_new_key("again"))


@contextmanager
def refusals() -> Iterator[None]:
    """Show bad input's message in place of whatever could not be drawn."""
    try:
        yield
    except InputError as problem:
        error(problem)
