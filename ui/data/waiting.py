"""Data that cannot be used yet: its question, or its fault and every choice that may help."""

from dataclasses import replace
from functools import partial

import streamlit as st

from core import InputError
from core.data import Question
from core.formats import listed
from core.importing import Source
from core.spec import LAYOUTS, NO_COLUMN

from .. import carrying, controls, loading, obstacles
from ..state import Attempt
from ..text import literal
from . import choices, reading, second_file


def ask(waiting: Attempt) -> None:
    has_analysis = waiting.origin in ("kept", "saved")
    under = (
        f" with your {'saved' if waiting.origin == 'saved' else 'earlier'} analysis" if has_analysis else ""
    )
    st.markdown(f"Before **{literal(waiting.source.title)}** can be used{under}:")
    obstacles.explain(waiting.trouble or InputError())
    if waiting.uncounted:
        second_file.visitors_form(
            waiting.uncounted, None, lambda totals: loading.retry(replace(waiting.spec, visitors=totals))
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        if has_analysis:
            present = [name for table in obstacles.tables(waiting) for name in table.names]
            if gone := carrying.dispensable(waiting.spec, present):
                go_on = partial(loading.retry, carrying.without(waiting.spec, gone))
                st.button(f"Go on without {literal(listed(gone))}", **controls.action("go-on", go_on))
            st.button("Start afresh", **controls.action("afresh", loading.start_afresh))
        obstacles.way_back(waiting)


def remedies(waiting: Attempt) -> None:
    tables = obstacles.tables(waiting)
    names = list(dict.fromkeys(name for table in tables for name in table.names))
    with st.expander(
        "Read it another way", expanded=not (waiting.uncounted or isinstance(waiting.trouble, Question))
    ):
        with st.grid(3, min_column_width=200):
            controls.select(
                "Metric",
                "data-metric",
                next((metric.column for metric in waiting.spec.metrics), None),
                names,
                lambda name: loading.choose(metric=name),
                index=None,
                placeholder="As the file shows",
            )
            for label, field, options in (
                ("Group column", "group", names),
                ("User column", "unit", {NO_COLUMN: "None"} | {name: name for name in names}),
                ("Layout", "layout", LAYOUTS),
            ):
                choices.select(label, field, options)
            if (sheets := [table.sheet for table in tables if table.sheet])[1:]:
                choices.select("Sheet", "sheet", sheets)
            reading.of_text(tables, None)
        reading.of_lines(tables)


def second_files(waiting: Attempt) -> None:
    """A table of users has nothing to measure until its events are there."""
    lacks_metric = not isinstance(waiting.trouble, Question) or waiting.trouble.field == "metric"
    is_one_file = isinstance(waiting.source, Source) and len(waiting.source.files) == 1
    if lacks_metric and is_one_file and not waiting.uncounted:
        st.subheader("Or add a second file", anchor=False)
        second_file.uploader("visitors" if waiting.spec.joined == "visitors" else "events")
