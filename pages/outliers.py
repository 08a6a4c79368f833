"""Outliers: pick a method, and see each group before and after."""

import streamlit as st

from core.present import blocks, notices
from core.present.charts.scatter import scatter_rows
from core.present.exploration import Exploration
from core.report.summary import VIEWS
from ui import controls, downloads, page, results, show, state

loaded = page.begin("Outliers")
experiment, recipe, suggestion = loaded.experiment, state.recipe(), state.suggestion()

lead = st.container()
method, pictures = st.columns([1, 3], gap="large")
with method:
    controls.recipe()
    downloads.rows("Download treated data", "treated")
    page.links(("result", "See the result") if experiment.groups[1:] else ("data", "Add a second group"))

with pictures, show.refusals():
    views = [view for view in VIEWS if view != "log" or experiment.pooled.maximum > 0]
    view = st.segmented_control(
        "Axis",
        views,
        format_func=VIEWS.__getitem__,
        default="bulk",
        required=True,
        key="view",
        persist_state="session",
        label_visibility="collapsed",
    )
    rows = state.remember("scatter rows", lambda: [scatter_rows(group) for group in experiment.groups])
    seen = results.computed(
        "Treating the values", (recipe, view), lambda _: Exploration.of(experiment, recipe, view, rows)
    )
    why = (
        f"The suggested method is “{recipe.label()}”. {notices.sentence(suggestion.reason)}"
        if recipe == suggestion.recipe
        else f"Your method is “{recipe.label()}”."
    )
    lead.html(blocks.paragraph(seen.sentence, "lead") + blocks.paragraph(why) + blocks.notices(seen.notices))
    show.parts(seen.parts)
