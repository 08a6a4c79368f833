"""Result: the answer, how sure it is, and the ways to share it."""

import streamlit as st

from core.present import document, wording
from ui import controls, page, result_sections, results, share, show

loaded = page.begin("Result")

report = None
answer = st.container()
with st.expander("Confidence level, lower is better and other settings", icon=":material/tune:"):
    controls.settings()
with answer, show.refusals():
    report = results.report()
    show.parts(document.decision(report))
    show.sentence(" ".join(wording.agreement_sentence(report, variant) for variant in report.variants))
if report is None:
    page.links(("data", "Check the data"), ("outliers", "Change the method"))
    st.stop()

sharing = st.expander("Share", icon=":material/share:", key="sharing", on_change="rerun")
if sharing.open:
    with sharing, show.refusals():
        share.panel(results.to_share(report))

show.parts(document.figures(report))

sections = {"Bootstrap distributions": result_sections.distributions}
if loaded.segment_columns:
    sections["Segments"] = result_sections.segments
if loaded.metrics[1:]:
    sections["Other metrics"] = result_sections.scorecard
show.tabs(sections, report, key="result_section")

show.sentence(f"{wording.methods_sentence(report)} {report.reason or ''}", "small")
page.links(
    ("outliers", "Change the method"), ("robustness", "Check its robustness"), ("guide", "How to read this")
)
