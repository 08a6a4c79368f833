"""The Robustness page's tabs."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.data import Dataset
from core.present import blocks, document, recipes, robustness, tables, wording
from core.present.charts import bootstrap, effects
from core.report.results import MetricResult
from core.studies.timeline import DAYS_IN

from . import controls, results, show, state

Tab = Callable[[MetricResult, int], None]


def for_data(loaded: Dataset) -> dict[str, Tab]:
    studies: dict[str, Tab] = {
        title: partial(_study, name)
        for name, (title, _) in robustness.SECTIONS.items()
        if name != "over-time" or loaded.days
    }
    return {"All methods": _methods, **studies, "Resamples": _resamples}


def _methods(metric: MetricResult, variant: int) -> None:
    if not metric.methods[1:]:
        st.markdown("There is nothing to choose between. To set limits of your own, go to Outliers.")
        return
    tried = [method.recipe for method in metric.methods]

    def adopt() -> None:
        for point in st.session_state["forest"].selection.points[:1]:
            state.set_recipe(tried[int(point["y"])])

    st.markdown("Click a mark to adopt that method. Whichever you choose, the shared report shows them all.")
    show.chart(effects.methods(metric, variant), key="forest", on_select=adopt, selection_mode="points")
    with st.expander("As a table"):
        st.html(
            blocks.table(tables.methods(metric, metric.methods, [variant]), "The effect under each method")
        )
        names = {recipe: recipes.name(recipe) for recipe in tried}
        controls.select("Chosen method", "method", metric.recipe, names, state.set_recipe)


def _study(name: str, metric: MetricResult, variant: int) -> None:
    period = None
    if name == "over-time":
        about = controls.kept("period", None, with_data=True)
        period = st.selectbox(
            "By", DAYS_IN, index=None, placeholder="Day or week, as fits", width=240, **about
        )
    explored = state.metric()
    found = results.computed(
        "Working", (name, explored, period), lambda own: own.study(name, explored, period)
    )
    show.parts(document.section(robustness.SECTIONS[name][1](metric, found, variant)))


def _resamples(metric: MetricResult, variant: int) -> None:
    st.markdown(
        "Each resample redraws the data at random, to show how far chance could move the result. "
        "Resampling measures uncertainty; it does not remove outliers."
    )
    all_values = metric.is_treated(variant) and st.toggle(
        f"With {wording.ALL_VALUES}", **controls.kept("all_values", False)
    )
    explored = state.metric()
    analysis = results.computed("Resampling", ("draws", explored), lambda own: own.analysis(explored))
    comparison = analysis.comparisons[variant]
    show.parts([bootstrap.distributions(metric, variant, comparison, all_values=all_values)])
