"""Whether the test has finished, and its planned size."""

from dataclasses import replace
from datetime import date

import streamlit as st

from core.data import Dataset
from core.present.running import day
from core.spec import Spec
from core.studies.running import is_fresh

from . import controls, state

ANSWERS = {False: "Finished", True: "Still running"}


def on_load(loaded: Dataset) -> Spec:
    """Fresh data starts as still running: the ordinary test names false winners when it is read daily."""
    spec = loaded.spec
    if loaded.example or not is_fresh(loaded.days, date.today()):
        return spec
    return replace(spec, settings=replace(spec.settings, running=True))


def is_unasked(earlier: Dataset) -> bool:
    """Whether its "finished" may be just the default for old data, which a fresh export must not inherit."""
    return not is_fresh(earlier.days, date.today())


def control() -> None:
    settings, days = state.spec().settings, state.dataset().days
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.markdown("Has the test finished?", width="content")
        st.segmented_control(
            "Has the test finished?",
            list(ANSWERS),
            format_func=ANSWERS.__getitem__,
            required=True,
            label_visibility="collapsed",
            **controls.bound("running", settings.running, lambda now: state.change_settings(running=now)),
        )
        if settings.is_watched:
            with st.container(horizontal=True, vertical_alignment="center", width=330, wrap=False):
                st.markdown("Planned users", width="content")
                st.number_input(
                    "Planned users, in all groups",
                    value=None,
                    step=1000,
                    placeholder="In all groups",
                    label_visibility="collapsed",
                    **controls.bound(
                        "planned_users",
                        settings.planned_users,
                        lambda users: state.change_settings(planned_users=users),
                    ),
                )
        if settings.running and settings.planned_users is None and is_fresh(days, date.today()):
            st.caption(f"Taken as still running: the data goes up to {day(days[-1])}.", width="content")
        elif settings.is_watched and not settings.running:
            st.caption("If it could not have stopped early, clear the planned users.", width="content")
