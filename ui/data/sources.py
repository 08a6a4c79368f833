"""The ways in: files, a file per group, pasted values, typed counts and the examples."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.typing import UploadedFile

from core import InputError
from core.data import EXAMPLES, typed_counts
from core.importing import Upload

from .. import actions, controls, database, internals, loading, memory, state
from ..show import refusals
from ..text import literal

FORMATS = "CSV, Excel, Parquet or JSON, also zipped."
MOST_TYPED_GROUPS = 6


def show() -> None:
    sources = {
        "Upload": _files,
        "A file per group": _file_per_group,
        "Paste": _paste,
        "Counts": _counts,
        **({"Database": database.show} if database.is_offered() else {}),
        "Examples": _examples,
    }
    source = st.segmented_control(
        "Source",
        list(sources),
        required=True,
        label_visibility="collapsed",
        wrap=True,
        **controls.kept("source", "Upload"),
    )
    with refusals():
        sources[source or "Upload"]()


def uploader(label: str, name: str, accept: Callable[[list[Upload]], object]) -> None:
    """Hands its files to `accept`, and is then empty again."""
    turns: dict[str, int] = state.visit().kept.setdefault("uploader turns", {})
    turn = turns.get(name, 0)

    def take(files: list[UploadedFile]) -> None:
        turns[name] = turn + 1  # a new key gives an empty uploader
        if files:
            accept([Upload(*file) for file in internals.take(files)])

    key = f"upload-{name}-{turn}"
    with st.container():
        actions.show_refusal(f"upload-{name}-{turn - 1}")
    note = actions.callback(key, take)
    untaken = st.file_uploader(
        label,
        accept_multiple_files=True,
        max_upload_size=min(st.get_option("server.maxUploadSize"), memory.largest_upload()),
        key=key,
        on_change=note,
    )
    if untaken:  # dropped on the page of a visit that has ended, so no callback was waiting
        note()
        st.rerun()


def _files() -> None:
    uploader("One table, or users and their orders together", "data", loading.open_uploads)
    st.caption(f"{FORMATS} A saved analysis (.toml) goes here too. Your data is kept for this visit only.")
    if memory.largest_upload() < st.get_option("server.maxUploadSize"):
        st.caption("For a larger file, export fewer columns, or run Trimtab on your own computer.")


def _file_per_group() -> None:
    held = state.visit().half_pair

    def hold(side: str, uploads: list[Upload]) -> None:
        pair = held | {side: uploads}
        if len(pair) == 1:
            held.update(pair)
        else:
            loading.open_uploads([*pair["control"], *pair["test"]])
            held.clear()

    for side, label in (("control", "Control"), ("test", "Test (for several, drop them in together)")):
        uploader(label, side, partial(hold, side))
        with st.container():
            if side in held:
                names = literal(", ".join(upload.name for upload in held[side]))
                st.info(f"{names} is here. Add the {'test' if side == 'control' else 'control'} file.")
    st.caption(FORMATS)


def _paste() -> None:
    def use() -> None:
        control, test = (internals.value_of(f"pasted-{side}") for side in ("control", "test"))
        boxes = (
            {"pasted control": control, "pasted test": test} if test.strip() else {"pasted values": control}
        )
        loading.open_uploads([Upload(name, text.encode(), pasted=True) for name, text in boxes.items()])

    with st.form("paste", border=False):
        st.text_area(
            "Control values, or a whole table", placeholder="12.50\n9.99\n31.00", key="pasted-control"
        )
        st.text_area("Test values (leave empty after a table)", key="pasted-test")
        st.form_submit_button("Use these values", **controls.action("paste", use))


def _counts() -> None:
    size = state.kept("typed groups", 2)
    names = ["Control", "Test", *(f"Test {number}" for number in range(2, size))]

    def use() -> None:
        rows = [
            (name, internals.value_of(f"visitors-{name}"), internals.value_of(f"conversions-{name}"))
            for name in names
        ]
        rows[2:] = [row for row in rows[2:] if row[1:] != (None, None)]
        if any(None in row for row in rows):
            raise InputError("Give the visitors and the conversions of each group.")
        loading.open_source(typed_counts(rows), digest="typed")

    with st.form("counts", border=False):
        for name in names:
            with st.container(horizontal=True):
                for what in ("visitors", "conversions"):
                    st.number_input(f"{name} {what}", 0, value=None, key=f"{what}-{name}")
        st.form_submit_button("Use these counts", **controls.action("counts", use))
        if size < MOST_TYPED_GROUPS:
            add = partial(state.visit().kept.__setitem__, "typed groups", size + 1)
            st.form_submit_button(
                "Add a group", type="tertiary", icon=":material/add:", **controls.action("add-group", add)
            )


def _examples() -> None:
    for name, example in EXAMPLES.items():
        with st.container(gap=None):
            st.button(
                f"**{example.title}**",
                icon=":material/arrow_forward:",
                type="tertiary",
                **controls.action(f"example-{name}", partial(loading.open_example, name)),
            )
            st.caption(example.description)
