"""The ways in: one file, a file per group, pasted values and the examples."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.typing import UploadedFile

from core.data import EXAMPLES, Upload

from . import actions, controls, data_state, internals
from .text import literal

FORMATS = "CSV, TSV, Excel, Parquet or JSON Lines, also zipped."


def show() -> None:
    sources = {
        "One file": _one_file,
        "A file per group": _file_per_group,
        "Paste": _paste,
        "Examples": _examples,
    }
    source = st.segmented_control(
        "Source",
        list(sources),
        default="One file",
        required=True,
        key="data_source",
        label_visibility="collapsed",
        persist_state="session",
        wrap=True,
    )
    sources[source or "One file"]()


def uploader(label: str, name: str, accept: Callable[[list[Upload]], object]) -> None:
    """Hands its files to `accept`, and is then empty again."""
    turns: dict[str, int] = internals.own("uploader turns", dict)
    turn = turns.get(name, 0)

    def take(files: list[UploadedFile]) -> None:
        turns[name] = turn + 1  # a new key gives an empty uploader
        if files:
            accept([Upload(file.name, internals.take(file)) for file in files])

    key = f"upload-{name}-{turn}"
    with st.container():
        actions.show_refusal(f"upload-{name}-{turn - 1}")
    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=actions.callback(key, take))


def _one_file() -> None:
    uploader("A file with all the groups", "data", data_state.open_uploads)
    st.caption(
        f"{FORMATS} The groups may be named in a column, or each have a column or a sheet. "
        "Your data is kept for this visit only."
    )


def _file_per_group() -> None:
    held: dict[str, list[Upload]] = internals.own("held files", dict)

    def hold(side: str, uploads: list[Upload]) -> None:
        held[side] = uploads
        if len(held) == 2:
            data_state.open_uploads([*held.pop("control"), *held.pop("test")])

    for side, label in (("control", "Control"), ("test", "Test (for several, drop them in together)")):
        uploader(label, side, partial(hold, side))
        with st.container():
            if side in held:
                names = literal(", ".join(upload.name for upload in held[side]))
                st.info(f"{names} is here. Add the {'test' if side == 'control' else 'control'} file.")
    st.caption(FORMATS)


def _paste() -> None:
    def use() -> None:
        control, test = (internals.session()[f"pasted-{side}"] for side in ("control", "test"))
        boxes = (
            {"pasted control": control, "pasted test": test} if test.strip() else {"pasted values": control}
        )
        data_state.open_uploads([Upload(name, text.encode(), pasted=True) for name, text in boxes.items()])

    with st.form("paste", border=False):
        st.text_area(
            "Control values, or a whole table", placeholder="12.50\n9.99\n31.00", key="pasted-control"
        )
        st.text_area("Test values (leave empty after a table)", key="pasted-test")
        st.form_submit_button("Use these values", **controls.action("paste", use))


def _examples() -> None:
    for name, example in EXAMPLES.items():
        with st.container(gap=None):
            st.button(
                f"**{example.title}**",
                icon=":material/arrow_forward:",
                type="tertiary",
                **controls.action(f"example-{name}", partial(data_state.open_example, name)),
            )
            st.caption(example.description)
