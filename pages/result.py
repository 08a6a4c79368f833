"""Result: the decision, what it rests on, and the ways to share it."""

import streamlit as st

from core.present import document
from ui import controls, page, result_sections, results, running, share, show

page.begin("Result")

with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"):
    running.control()
    share.button()

report = None
with show.refusals():
    report = results.report()
if report is None:
    controls.settings()
    page.links(("data", "Check the data"), ("outliers", "Change the method"))
    st.stop()

share.panel(report)
st.html(document.opening(report))
result_sections.open_questions(report)
st.html(document.readout(report))
with st.expander("Better directions, traffic, confidence and other settings", icon=":material/tune:"):
    result_sections.settings(report)

show.parts(document.over_time(report))
show.parts(document.outliers(report.primary))
result_sections.segments(report)
st.html(document.closing(report))
page.links(
    ("outliers", "Change the method"), ("robustness", "Check its robustness"), ("guide", "How to read this")
)
