"""The Result page's controls, which a shared report does not have."""

from functools import partial

import streamlit as st

from core.present import blocks, document
from core.report.model import Report
from core.report.worth import adds_up
from core.studies.segments import FENCES

from . import controls, navigation, show, state
from .text import literal


def open_questions(report: Report) -> None:
    """What the analyst can settle in a click, and the decision waits for."""
    if split := state.dataset().confirming_split:
        label = f"The split was planned as {'/'.join(f'{share:g}' for share in split)}"
        st.button(label, **controls.action("planned-split", partial(state.change_settings, split=split)))
    if report.assignment.lacks_visitors:
        st.page_link(navigation.page("data"), label="Add the visitors", icon=":material/group_add:")
        return
    for place, metric in enumerate(report.metrics):
        if metric.role != "secondary" and not (metric.better or metric.problem):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"Which way is better for **{literal(metric.name)}**?", width="content")
                for direction, label in controls.DIRECTIONS.items():
                    choose = partial(state.change_metric, place, better=direction)
                    st.button(label, **controls.action(f"better-{place}-{direction}", choose))


def settings(report: Report) -> None:
    with st.grid(4, min_column_width=200):
        for place, metric in enumerate(report.metrics):
            controls.select(
                f"For {literal(metric.name)}",
                f"better-{place}",
                metric.better,
                controls.DIRECTIONS,
                partial(_set_direction, place),
                index=None,
                placeholder="Which way is better?",
            )
        if adds_up(report.primary, report.assignment):
            st.number_input(
                "Users a day, once shipped",
                1.0,
                1e12,
                None,
                100.0,
                "%g",
                placeholder="As in the test" if report.traffic else "For the yearly gain",
                **controls.bound(
                    "traffic", state.spec().daily_users, lambda users: state.change(daily_users=users)
                ),
            )
    controls.settings()


def _set_direction(place: int, direction: str | None) -> None:
    state.change_metric(place, better=direction)


def segments(report: Report) -> None:
    columns, split = state.dataset().segment_columns, report.segments
    if not (columns or split):
        return
    st.html(blocks.heading("Segments"))
    with st.container(horizontal=True):
        controls.select(
            "Split by",
            "segment",
            state.spec().segment,
            columns,
            lambda column: state.change(segment=column),
            index=None,
            placeholder="Choose a column",
            help="Choose something known before the test, such as country. It goes into the shared report.",
            width=320,
        )
        if split and report.recipe.rule.fitted:
            fences = "overall" if split.overall_fences else "segment"
            controls.select("Fences", "segment_fences", fences, FENCES, _set_fences, width=320)
    if split:
        show.parts(document.segments(report.primary, split))


def _set_fences(fences: str) -> None:
    state.change(segment_fences=fences)
