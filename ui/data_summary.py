"""What is loaded, and what became of its rows."""

import streamlit as st

from core.data import EXAMPLES, Dataset, Table, tally_table
from core.formats import counted, listed
from core.present import blocks

from . import navigation
from .text import literal


def headline(loaded: Dataset) -> None:
    experiment, example = loaded.experiment, loaded.table.example
    groups = [f"{literal(group.label)} ({group.size:,})" for group in experiment.groups]
    metric = f"**{literal(experiment.metric)}**{' per user' if loaded.choices.per == 'unit' else ''}"
    source = "a built-in example" if example else f"**{literal(loaded.table.title)}**"
    if groups[1:]:
        st.markdown(f"Comparing {metric} in {listed(groups)}, from {source}.")
    else:
        size = counted(experiment.groups[0].size, "value")
        st.markdown(f"One sample of {metric} ({size}), from {source}. A result needs a second group.")
    if example:
        st.caption(EXAMPLES[example].description)
    with st.container(horizontal=True):
        if groups[1:] and st.button("See the result", type="primary", icon=":material/arrow_forward:"):
            st.switch_page(navigation.page("result"))
        if st.button("Look at the outliers", type="secondary" if groups[1:] else "primary"):
            st.switch_page(navigation.page("outliers"))


def accounting(loaded: Dataset) -> None:
    about = "For each group: the rows read, used, missing and unreadable, and the mean"
    st.html(blocks.table(tally_table(loaded.tallies, loaded.experiment.is_rate), about))
    for notice in loaded.experiment.notices:
        st.warning(literal(notice), icon=":material/info:")
    if loaded.experiment.unit and loaded.choices.per == "row":
        st.caption(f"{literal(loaded.experiment.unit)} repeats, so each one's rows are resampled together.")
    if loaded.roles.count:
        st.caption(f"A frequency table: {literal(loaded.roles.count)} says how many times each value occurs.")
    if loaded.notes:
        st.caption("  \n".join(map(literal, loaded.notes)))


def preview(table: Table) -> None:
    st.subheader("Preview", anchor=False)
    st.dataframe(
        table.preview(), hide_index=True, height=280, lazy=False, alt="The first rows of the data, as written"
    )
    st.caption(f"The first of {counted(table.size, 'row')}, as written.")
