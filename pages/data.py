"""Data: load a file, check how it was read, and say what to measure."""

import streamlit as st

from core.data import Dataset, Source
from core.present.charts.values import overview
from ui import controls, navigation, obstacles, repeat, show, state
from ui.data import choices, filters, metrics, reading, second_file, sources, summary, waiting

navigation.guard()


def preview(loaded: Dataset) -> None:
    picture, rows = st.columns([2, 3], gap="large")
    with picture:
        show.chart(state.cache().get(("overview", loaded.experiment), lambda: overview(loaded.experiment)))
    with rows:
        summary.preview(loaded.tables, loaded.is_remote)


SECTIONS = {
    "Preview": preview,
    "Metrics": metrics.show,
    "Filters": filters.show,
    "Second file": second_file.show,
    "Reading": reading.show,
    "Save": lambda _: repeat.panel(),
}

st.title("Trimtab", anchor=False)
st.markdown("Did the test beat the control, and would a few extreme values change the answer?")

visit = state.visit()
with st.container(border=True):
    if visit.pending:
        waiting.ask(visit.pending)
    elif visit.lost:
        obstacles.say_lost(visit.lost)
    else:
        summary.headline(state.dataset())
    summary.awaited()

source, account = st.columns([2, 3], gap="large")
with source:
    st.subheader("Load your data", anchor=False)
    sources.show()
if visit.pending:
    with source:
        waiting.second_files(visit.pending)
    with account:
        st.subheader("The data", anchor=False)
        summary.preview(obstacles.tables(visit.pending), not isinstance(visit.pending.source, Source))
        waiting.remedies(visit.pending)
elif not visit.lost:
    loaded = state.dataset()
    with source:
        second_file.visitors(loaded)
    with account:
        st.subheader("How it was read", anchor=False)
        choices.show(loaded)
        summary.account(loaded)
    for tab, section in zip(controls.tabs("data section", list(SECTIONS)), SECTIONS.values(), strict=True):
        if tab.open:
            with tab, obstacles.explained():
                section(loaded)
