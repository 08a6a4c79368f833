"""Robustness: does the conclusion survive the choice of method, and are the outliers the story?"""

import streamlit as st

from core.present import blocks, study_wording
from ui import controls, page, results, show
from ui import robustness_sections as sections

loaded = page.begin("Robustness")

with show.refusals():
    report = results.report()
    variant = controls.variant(report)
    st.html(blocks.answer(study_wording.agreement(report, results.parts(variant), variant)))
    tabs = {
        "All methods": sections.methods,
        "Thresholds": sections.thresholds,
        "Source of the difference": sections.sources,
        "Outliers as an effect": sections.outlier_rates,
        "Flagged rows": sections.flagged_rows,
    }
    if loaded.date_columns:
        tabs["Over time"] = sections.timeline
    show.tabs(tabs | {"Check on my data": sections.self_check}, report, key="robustness_section")

page.links(("result", "Back to the result"), ("outliers", "Change the method"), ("data", "Check the data"))
