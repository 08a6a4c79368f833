"""The ways in: one file, a file per group, pasted values and the examples."""

from typing import Any

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from core.data import EXAMPLES, Upload

from . import data_state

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


def _key(name: str) -> str:
    """A new key after each reading gives an empty uploader."""
    return f"data_{name}_{st.session_state.get('data_readings', 0)}"


def _one_file() -> None:
    st.file_uploader("A file with all the groups", key=_key("file"), on_change=_open, args=["file"])
    st.caption(
        f"{FORMATS} The groups may be named in a column, or each have a column or a sheet. "
        "Your data is kept for this visit only."
    )


def _file_per_group() -> None:
    both = ["control", "tests"]
    control = st.file_uploader("Control", key=_key("control"), on_change=_open, args=both)
    tests = st.file_uploader(
        "Test (for several, drop them in together)",
        accept_multiple_files=True,
        key=_key("tests"),
        on_change=_open,
        args=both,
    )
    if control or tests:
        st.info(f"Nothing is read until you add the {'test' if control else 'control'} file.")
    st.caption(FORMATS)


def _open(*uploaders: str) -> None:
    """Read the uploaders' files once each has one. A callback, as an uploader returns copies of its files."""
    given: list[Any] = [st.session_state.get(_key(name)) for name in uploaders]
    if all(given):
        files = [file for one in given for file in (one if isinstance(one, list) else [one])]
        st.session_state["data_readings"] = st.session_state.get("data_readings", 0) + 1
        with st.spinner("Reading…"):
            data_state.open_uploads([_take(file) for file in files])


def _take(file: UploadedFile) -> Upload:
    """Streamlit would hold the bytes until the visit ends. Its own chat input frees them this way."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
    with file:
        return Upload(file.name, file.getvalue())


def _paste() -> None:
    with st.form("data_paste", border=False):
        control = st.text_area(
            "Control values, or a whole table", placeholder="12.50\n9.99\n31.00", key="data_pasted_control"
        )
        test = st.text_area("Test values (leave empty after a table)", key="data_pasted_test")
        submitted = st.form_submit_button("Use these values")
    if submitted:
        boxes = (
            {"pasted control": control, "pasted test": test} if test.strip() else {"pasted values": control}
        )
        data_state.open_uploads([Upload(name, text.encode(), pasted=True) for name, text in boxes.items()])
        st.rerun()


def _examples() -> None:
    for name, example in EXAMPLES.items():
        with st.container(gap=None):
            st.button(
                f"**{example.title}**",
                icon=":material/arrow_forward:",
                type="tertiary",
                key=f"data_example_{name}",
                on_click=data_state.open_example,
                args=[name],
            )
            st.caption(example.description)
