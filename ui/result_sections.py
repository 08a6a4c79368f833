"""The sections under the Result page's answer."""

import streamlit as st

from core.present import document
from core.present.charts import bootstrap
from core.report.model import Report
from core.studies.segments import FENCES, default_fences

from . import controls, data_state, results, show, state
from .text import literal

FIRST_SCORED = 4


def distributions(report: Report) -> None:
    st.markdown(
        "Each resample redraws the data at random, to show how far chance could move the result. "
        "Resampling measures uncertainty; it does not remove outliers."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        variant = controls.variant(report)
        kind = st.segmented_control(
            "Values",
            ["treated", "raw"],
            format_func=str.capitalize,
            required=True,
            label_visibility="collapsed",
            **controls.kept("draws", "treated"),
        )
    comparison = results.analysis().comparisons[variant]
    draws = comparison.raw_draws if kind == "raw" else comparison.treated_draws
    show.parts([list(bootstrap.distributions(report, variant, draws, kind))])


def segments(report: Report) -> None:
    columns = state.dataset().segment_columns
    if st.session_state.get("segment") not in columns:
        st.session_state["segment"] = None
    with st.container(horizontal=True):
        st.selectbox(
            "Split by", columns, index=None, placeholder="Choose a column", **controls.kept("segment", None)
        )
        if report.recipe.rule.fitted:
            st.selectbox(
                "Fences",
                FENCES,
                format_func=FENCES.__getitem__,
                **controls.kept("segment_fences", default_fences(report.recipe)),
            )
    st.caption(
        "Choose something known before the test, such as country or device. It goes into the shared report."
    )
    if split := results.with_segments(report).segments:
        show.parts(document.segments(report, split))


def scorecard(report: Report) -> None:
    loaded = state.dataset()
    chosen = [
        name
        for name in st.session_state.get("scorecard", loaded.likely_outcomes[:FIRST_SCORED])
        if name in loaded.metrics
    ]
    st.session_state["scorecard"] = chosen
    st.multiselect("Metrics", loaded.metrics, max_selections=20, **controls.kept("scorecard", chosen))
    st.toggle("Include these in the shared report", **controls.kept("share_scorecard", False))
    if refusal := data_state.take_refusal():
        show.error(refusal)
    if chosen:
        show.parts(document.scorecard(results.with_scores(report)))
    with st.container(horizontal=True):
        for name in chosen:
            if name != loaded.choices.metric:
                st.button(
                    f"Open {literal(name)}",
                    key=f"open-{name}",
                    on_click=data_state.choose,
                    kwargs={"metric": name},
                )
