"""Plan: how many users the next test needs, and for how long."""

import streamlit as st

from core.formats import from_percent
from core.present import blocks, plans
from core.present.charts.power import power_curve
from core.studies.planning import Goal, Plan, plan_from_data
from ui import controls, data_state, navigation, results, show, state

navigation.guard()

SOURCES = {"data": "The loaded data", "rate": "A conversion rate", "mean": "A mean and its spread"}

st.title("Plan", anchor=False)
lead = st.container()
inputs, outputs = st.columns([1, 3], gap="large")

with inputs:
    source = st.selectbox(
        "Start from", SOURCES, format_func=SOURCES.__getitem__, **controls.kept("plan_source", "data")
    )
    if source == "rate":
        rate = st.number_input(
            "Current rate (%)", 0.0, 100.0, step=0.5, format="%g", **controls.kept("plan_rate", 5.0)
        )
    elif source == "mean":
        mean = st.number_input("Current mean", step=1.0, format="%g", **controls.kept("plan_mean", 50.0))
        std = st.number_input(
            "Standard deviation", 0.0, step=1.0, format="%g", **controls.kept("plan_std", 100.0)
        )
    lift = st.number_input(
        "Lift to detect (%)",
        -99.0,
        1000.0,
        step=1.0,
        format="%g",
        help="Relative to today's figure.",
        **controls.kept("plan_lift", 5.0),
    )
    daily = st.number_input(
        "Users a day, in all groups",
        1,
        value=None,
        step=100,
        placeholder="For the duration",
        **controls.kept("plan_daily", None),
    )
    users = st.number_input(
        "Users you can have in each group",
        2,
        value=None,
        step=100,
        placeholder="For the smallest lift",
        **controls.kept("plan_users", None),
    )
    with st.expander("Power, confidence and variants"):
        power = st.selectbox(
            "Power", (0.7, 0.8, 0.9, 0.95), format_func="{:.0%}".format, **controls.kept("plan_power", 0.8)
        )
        st.caption("The chance of detecting the lift if it is real.")
        confidence = st.selectbox(
            "Confidence level",
            controls.CONFIDENCE_LEVELS,
            format_func="{:.0%}".format,
            **controls.kept("plan_confidence", 0.95),
        )
        variants = st.number_input("Variants besides the control", 1, 19, **controls.kept("plan_variants", 1))

with outputs, show.refusals():
    goal = Goal(
        lift=from_percent(lift), power=power, confidence=confidence, variants=variants, daily_users=daily
    )
    recipe = None
    if source == "data":
        data_state.stop_if_pending()
        loaded, recipe, settings = state.dataset(), state.recipe(), state.settings()
        raw, treated = results.computed(
            "Measuring the noise",
            (recipe, goal, settings),
            lambda _: plan_from_data(loaded.experiment, state.recipe(), goal, settings),
        )
        show.sentence(plans.basis(loaded.experiment, loaded.table.title, recipe, settings.quantile), "small")
    else:
        raw = treated = (
            Plan.for_rate(goal, from_percent(rate)) if source == "rate" else Plan.for_mean(goal, mean, std)
        )
    lead.html(blocks.answer(plans.plan(raw, treated, recipe)))
    show.parts(
        [
            [power_curve(plans.named(raw, treated, recipe))],
            blocks.table(plans.table(plans.named(raw, treated, recipe), users), "The users needed"),
        ]
    )
