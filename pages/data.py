"""Data: load a file, and check how it was read."""

import streamlit as st

from core.present.charts.values import overview
from ui import data_choices, data_sources, data_state, data_summary, navigation, results, show, state
from ui.text import literal

navigation.guard()

st.title("Trimtab", anchor=False)
st.markdown("Did the test beat the control, and would a few extreme values change the answer?")

loaded, waiting = state.dataset(), data_state.pending()

with st.container(border=True):
    if state.has_borrowed_settings():
        st.info(literal(f"The shared report's settings will be used on your data. {state.recipe().label()}."))
    if waiting:
        st.markdown(f"Before **{literal(waiting.table.title)}** can be used:")
        data_choices.ask(waiting)
        data_state.offer_way_back(waiting)
    elif state.lost():
        data_state.say_lost()
    else:
        data_summary.headline(loaded)

source, reading = st.columns([2, 3], gap="large")
with source:
    st.subheader("Load your data", anchor=False)
    data_sources.show()
with reading:
    if waiting:
        data_summary.preview(waiting.table)
    elif not state.lost():
        st.subheader("How it was read", anchor=False)
        data_choices.show(loaded)
        data_summary.accounting(loaded)
        data_choices.show_folded(loaded)

if not (waiting or state.lost()):
    picture, rows = st.columns([2, 3], gap="large")
    with picture:
        st.subheader("At a glance", anchor=False)
        show.chart(results.computed("Sorting the values", (), lambda _: overview(loaded.experiment)))
    with rows:
        data_summary.preview(loaded.table)
