"""The top of every page that shows the loaded data."""

import streamlit as st

from core import InputError
from core.data import Dataset, Question

from . import navigation, obstacles, show, state
from .text import literal, measured


def begin(title: str) -> Dataset:
    """Say which data this is, so that a worked example never passes for the visitor's own."""
    navigation.guard()
    st.title(title, anchor=False)
    loaded = require_data()
    source = f"the made-up example “{loaded.title}”" if loaded.example else loaded.title
    under = {"kept": ", with your earlier analysis", "saved": ", with your saved analysis"}
    what = "From" if loaded.spec.metrics[1:] else f"{measured(loaded.experiment)}, from"
    show.sentence(f"{what} {source}{under.get(state.work().origin, '')}", "small")
    return loaded


def require_data() -> Dataset:
    """Stop the page while other data could pass for the file that was lost, or that still waits."""
    visit = state.visit()
    if waiting := visit.pending:
        with st.container(border=True):
            st.markdown(f"Before **{literal(waiting.source.title)}** can be used:")
            obstacles.explain(waiting.trouble or InputError())
            with st.container(horizontal=True, vertical_alignment="center"):
                _to_data("See the data", primary=not isinstance(waiting.trouble, Question))
                obstacles.way_back(waiting)
        st.stop()
    if visit.lost:
        obstacles.say_lost(visit.lost)
        _to_data(visit.lost.way_back, primary=True)
        st.stop()
    return state.dataset()


def _to_data(label: str, primary: bool) -> None:
    if st.button(label, type="primary" if primary else "secondary"):
        st.switch_page(navigation.page("data"))


def links(*names: tuple[str, str]) -> None:
    """The ways on from here, as (page, label)."""
    with st.container(horizontal=True):
        for name, label in names:
            st.page_link(navigation.page(name), label=label, icon=f":material/{navigation.ICONS[name]}:")
