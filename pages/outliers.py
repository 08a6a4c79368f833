"""Outliers: pick a method, and see each group before and after."""

import streamlit as st

from core import InputError
from core.present import blocks, notices, recipes
from core.present.charts.scatter import scatter_rows
from core.present.exploration import Exploration
from core.report.summary import VIEWS
from ui import controls, flagged, method, obstacles, page, show, state
from ui.data import filters

loaded = page.begin("Outliers")

lead = st.container()
side, main = st.columns([1, 3], gap="large")
with side:
    controls.metric_picker()
try:
    experiment, recipe, suggestion = state.experiment(), state.recipe(), state.suggestion()
except InputError as problem:
    with lead:
        obstacles.explain(problem)
        page.links(("data", "Check the data"))
    st.stop()

with side:
    method.show()
    flagged.download("Download all rows", "rows")
    if loaded.event_names and experiment.is_per_user:
        flagged.download("Download all events", "events", of_events=True)
    page.links(("result", "See the result") if experiment.groups[1:] else ("data", "Add a second group"))

with main, show.refusals():
    views = [view for view in VIEWS if view != "log" or experiment.pooled.maximum > 0]
    view = state.kept("view") if state.kept("view") in views else "bulk"
    with st.spinner("Finding the outliers…"):
        rows = state.cache().get(
            ("scatter", experiment), lambda: [scatter_rows(group) for group in experiment.groups]
        )
        seen = state.cache().get(
            ("exploration", experiment, recipe, view), lambda: Exploration.of(experiment, recipe, view, rows)
        )
    why = (
        f"The suggested method is “{recipes.name(recipe)}”. {notices.sentence(suggestion.reason)}"
        if recipe == suggestion.recipe
        else f"Your method is “{recipes.name(recipe)}”. {recipes.details(recipe)}"
    )
    lead.html(blocks.paragraph(seen.sentence, "lead") + blocks.paragraph(why) + blocks.notices(seen.notices))

    pictures, table = controls.tabs("outliers section", ["Before and after", "Flagged rows"])
    if pictures.open:
        with pictures:
            st.segmented_control(
                "Axis",
                views,
                format_func=VIEWS.__getitem__,
                required=True,
                label_visibility="collapsed",
                **controls.bound("view", view, lambda chosen: state.visit().kept.update(view=chosen)),
            )
            show.parts(seen.parts)
    else:
        with table:
            filters.remove_buttons(loaded)
            flagged.show()
