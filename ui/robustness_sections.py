"""The Robustness page's sections."""

import streamlit as st

from core.data import Question
from core.inference.outlier_rate import compare_outlier_rates, one_fence
from core.outliers.treatment import treat_rows
from core.present import blocks, notices, study_wording, tables
from core.present.charts import effects, studies
from core.report.model import Report
from core.studies.methods import sweep
from core.studies.self_check import SPLITS, count_false_winners
from core.studies.sources import fragility
from core.studies.timeline import DAYS_IN, over_time

from . import controls, downloads, results, show, state

MOST_ROWS_SHOWN = 1000
DAY_ORDERS = {True: "Day first: 03/04 is 3 April", False: "Month first: 03/04 is March 4"}


def _variant() -> int:
    chosen: int = st.session_state.get("variant", 0)
    return chosen


def methods(report: Report) -> None:
    recipes = [method.recipe for method in report.methods]

    def adopt() -> None:
        for point in st.session_state["forest"].selection.points[:1]:
            state.set_recipe(recipes[int(point["y"])])

    st.markdown("Click a mark to adopt that method. Whichever you choose, the shared report shows them all.")
    show.chart(
        effects.methods(report, report.methods, _variant()),
        key="forest",
        on_select=adopt,
        selection_mode="points",
    )
    with st.expander("As a table"):
        st.html(
            blocks.table(tables.methods(report, report.methods, _variant()), "The effect under each method")
        )
        st.selectbox(
            "Chosen method",
            recipes,
            format_func=lambda recipe: recipe.label(),
            **controls.bound("method", report.recipe, state.set_recipe),
        )


def thresholds(report: Report) -> None:
    experiment = state.dataset().experiment
    steps = results.computed(
        "Trying thresholds",
        (report.recipe, report.settings),
        lambda progress: sweep(experiment, report.recipe, report.settings, progress),
    )
    show.sentence(study_wording.sweep(report, steps, _variant()), "lead")
    show.chart(studies.sweep(report, steps, _variant()))


def sources(report: Report) -> None:
    analysis, variant = results.analysis(), _variant()
    parts = results.parts(variant)
    fewest = results.computed(
        "Removing extreme values", (report.settings, variant), lambda _: fragility(analysis, variant + 1)
    )
    show.sentence(study_wording.parts(report, parts), "lead")
    for sentence in study_wording.fragility(report, fewest, variant):
        show.sentence(sentence)
    show.chart(studies.parts(report, parts, variant))


def outlier_rates(report: Report) -> None:
    experiment, confidence = state.dataset().experiment, report.settings.confidence
    rates, fence = results.computed(
        "Counting outliers",
        (report.recipe, confidence),
        lambda _: (
            compare_outlier_rates(experiment, report.recipe, confidence),
            one_fence(experiment, report.recipe),
        ),
    )
    show.sentence(notices.sentence(rates[_variant()].notice), "lead")
    st.html(
        blocks.table(
            study_wording.outlier_rates(report, rates[_variant()]), "How often each group passes the fence"
        )
    )
    show.sentence(
        f"One fence for all groups ({fence.label()}). Fraud, "
        "a tracking bug or new big spenders would show here.",
        "small",
    )


def flagged_rows(report: Report) -> None:
    loaded, recipe = state.dataset(), report.recipe
    rows = results.computed(
        "Finding the rows",
        recipe,
        lambda _: loaded.export(
            treat_rows(loaded.experiment, recipe), flagged_only=True, limit=MOST_ROWS_SHOWN
        ),
    )
    if not len(rows):
        st.markdown("This method flags no rows.")
        return
    which = (
        "Every flagged row"
        if len(rows) < MOST_ROWS_SHOWN
        else f"The {MOST_ROWS_SHOWN:,} most extreme flagged rows"
    )
    st.markdown(f"{which}. Click a heading to sort. Rows never enter a link or a report.")
    st.dataframe(rows, hide_index=True, lazy=False, alt="The flagged rows, with all their columns")
    downloads.rows("Download all flagged rows", "flagged", flagged_only=True)


def timeline(report: Report) -> None:
    loaded, day_first = state.dataset(), st.session_state.get("day_order")
    with st.container(horizontal=True):
        column = loaded.date_columns[0]
        if loaded.date_columns[1:]:
            column = st.selectbox("Date column", loaded.date_columns, **controls.kept("date_column", column))
        period = st.selectbox(
            "By",
            DAYS_IN,
            index=None,
            placeholder="Day or week, as fits",
            width=240,
            **controls.kept("period", None),
        )
        order = st.empty()
    try:
        line = results.computed(
            "Following the test over time",
            (column, day_first, period, report.recipe, report.settings),
            lambda progress: over_time(
                loaded.experiment,
                loaded.dates(column, day_first),
                report.recipe,
                report.settings,
                period,
                progress,
            ),
        )
    except Question:
        line = None
        st.info(
            "These dates can be read with the day or the month first. Choose which above.",
            icon=":material/help:",
        )
    if line is None or day_first is not None:
        order.selectbox(
            "Day or month first?",
            DAY_ORDERS,
            index=None,
            format_func=DAY_ORDERS.__getitem__,
            **controls.kept("day_order", None),
        )
    if line:
        show.parts(
            [
                blocks.answer(study_wording.fading(report, line, _variant())),
                list(studies.timeline(report, line, _variant())),
            ]
        )


def self_check(report: Report) -> None:
    experiment, key = state.dataset().experiment, (report.recipe, report.settings)
    st.markdown(
        f"This splits your control group at random {SPLITS} times. The halves never truly differ, "
        "so every winner is false."
    )
    check = results.computed(
        "Splitting the control",
        key,
        lambda progress: count_false_winners(experiment, report.recipe, report.settings, progress=progress),
    )
    show.sentence(study_wording.false_winners(check), "lead")
    show.chart(studies.false_winners(check))
