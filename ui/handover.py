"""Buttons that copy or download exactly what the screen shows.

A field sends its text only when it loses focus, which is the very click on the button. So the content is
made in the run that follows the click, and the browser then copies or saves it.
"""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from . import actions, internals, show


def copy_button(label: str, make_text: Callable[[], str], key: str, primary: bool = False) -> None:
    order: dict[str, str] = {}
    with _button(label, key, "content_copy", primary) as is_clicked:
        with show.refusals():
            if is_clicked:
                order = {"ticket": secrets.token_hex(8), "text": make_text()}
        internals.script("copy", key=f"{key}-copy", data={"button": key, **order})


def download_button(
    label: str, make_bytes: Callable[[], bytes | str], file_name: str, mime: str, key: str
) -> None:
    with _button(label, key, "download", primary=False) as is_clicked, show.refusals():
        if is_clicked:
            with st.spinner("Preparing…"):
                content = make_bytes()
            ticket = f"unseen-{secrets.token_hex(8)}"
            # Given plain bytes, the browser would also fetch them to check the address, doubling the memory.
            st.download_button(file_name, lambda: content, file_name, mime, key=ticket, on_click="ignore")
            internals.script("download", key=f"{ticket}-click", data=ticket)


@contextmanager
def _button(label: str, key: str, icon: str, primary: bool) -> Iterator[bool]:
    """The click stays noted until it is served, as another click may stop this run."""
    clicked = actions.inbox().clicked
    with st.container(horizontal=True, vertical_alignment="center", width="content", gap=None):
        st.button(
            label,
            key=key,
            icon=f":material/{icon}:",
            type="primary" if primary else "secondary",
            on_click=clicked.add,
            args=[key],
        )
        yield key in clicked
    clicked.discard(key)
