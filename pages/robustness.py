"""Robustness: does the conclusion survive the choice of method, and are the outliers the story?"""

import streamlit as st

from core.present import blocks, robustness
from ui import controls, page, results, show, state
from ui import robustness_sections as sections

loaded = page.begin("Robustness")

with show.refusals():
    with st.container(horizontal=True):
        controls.metric_picker()
        variant = controls.variant([group.label for group in loaded.experiment.groups[1:]])
    explored = state.metric()
    metric = results.computed("Resampling", explored, lambda assembler: assembler.in_depth(explored))
    st.html(blocks.answer(robustness.agreement(metric, variant)))

    tabs = sections.for_data(loaded)
    for tab, section in zip(controls.tabs("robustness_section", list(tabs)), tabs.values(), strict=True):
        if tab.open:
            with tab, show.refusals():
                section(metric, variant)

page.links(("result", "Back to the result"), ("outliers", "Change the method"), ("data", "Check the data"))
