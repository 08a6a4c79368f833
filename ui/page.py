"""The top of every page that shows the loaded data."""

import streamlit as st

from core import InputError
from core.data import Dataset

from . import data_state, navigation, show, state


def begin(title: str) -> Dataset:
    """Say which data this is, so that the worked example never passes for the visitor's own."""
    navigation.guard()
    st.title(title, anchor=False)
    data_state.stop_if_pending()
    loaded = state.dataset()
    source = f"the built-in example “{loaded.table.title}”" if loaded.table.example else loaded.table.title
    show.sentence(
        f"{loaded.experiment.metric}{' per user' * loaded.experiment.is_per_user}, from {source}", "small"
    )
    try:
        state.suggestion()
    except InputError as problem:
        show.error(problem)
        links(("data", "Check the data"))
        st.stop()
    return loaded


def links(*names: tuple[str, str]) -> None:
    """The ways on from here, as (page, label)."""
    with st.container(horizontal=True):
        for name, label in names:
            st.page_link(navigation.page(name), label=label, icon=f":material/{navigation.ICONS[name]}:")
