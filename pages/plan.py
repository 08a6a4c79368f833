"""Plan: how many users the next test needs, and for how long."""

import streamlit as st

from core.formats import from_percent, percent
from core.inference.settings import parse_split
from core.present import blocks, plans
from core.present.charts.power import power_curve
from core.saved import to_toml
from core.spec import Spec
from core.studies.next_test import plan_like, with_plan
from core.studies.planning import Goal, Plan
from ui import controls, handover, navigation, offers, page, show, state

navigation.guard()

SOURCES = {"data": "The loaded data", "rate": "A conversion rate", "mean": "A mean and its spread"}

st.title("Plan", anchor=False)
lead = st.container()
inputs, outputs = st.columns([1, 3], gap="large")

with inputs:
    source = st.selectbox(
        "Start from", SOURCES, format_func=SOURCES.__getitem__, **controls.kept("plan_source", "data")
    )
    loaded, quantile = None, None
    if source == "data":
        with outputs:
            loaded = page.require_data()
        if quantile := loaded.spec.metrics[0].quantile:
            choice = st.selectbox(
                "Plan for the",
                (quantile, 0.0),
                format_func=offers.statistic,
                **controls.kept(f"plan_statistic_{quantile}", quantile, with_data=True),
            )
            quantile = choice or None
    elif source == "rate":
        rate = st.number_input(
            "Current rate (%)", 0.0, 100.0, step=0.5, format="%g", **controls.kept("plan_rate", 5.0)
        )
    else:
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
        placeholder="From the data's dates" if loaded and loaded.days else "For the duration",
        **controls.kept("plan_daily", None),
    )
    split = st.text_input(
        "Split",
        placeholder="Equal, or such as 90/10",
        help="The control's share first.",
        **controls.kept("plan_split", ""),
    )
    users = st.number_input(
        f"Users you can have in {'the smallest' if split else 'each'} group",
        2,
        value=None,
        step=100,
        placeholder="For the smallest lift",
        **controls.kept("plan_users", None),
    )
    daily_looks = st.toggle(
        "Look every day, and stop early",
        help="Needs a somewhat larger plan, and usually ends sooner when the lift is real.",
        **controls.kept("plan_looks", bool(loaded and loaded.spec.settings.is_watched)),
    )
    with st.expander("Power, confidence and variants"):
        power = st.selectbox(
            "Power", (0.7, 0.8, 0.9, 0.95), format_func=percent, **controls.kept("plan_power", 0.8)
        )
        st.caption("The chance of detecting the lift if it is real.")
        usual = loaded.spec.settings.confidence if loaded else Goal.confidence
        confidence = st.selectbox(
            "Confidence level",
            sorted({*offers.CONFIDENCE_LEVELS, usual, state.kept("plan_confidence", usual)}),
            format_func=percent,
            **controls.kept("plan_confidence", usual),
        )
        variants = st.number_input(
            "Variants besides the control",
            1,
            19,
            **controls.kept("plan_variants", len(loaded.experiment.groups[1:20]) or 1 if loaded else 1),
        )

with outputs, show.refusals():
    goal = Goal(
        lift=from_percent(lift),
        power=power,
        confidence=confidence,
        variants=variants,
        daily_users=daily,
        split=parse_split(split),
        daily_looks=daily_looks,
    )
    recipe, spec = None, Spec()
    if loaded is not None:
        spec = loaded.spec.with_metric(0, quantile=quantile)
        with st.spinner("Measuring the noise"):
            raw, treated, recipe = state.cache().get(
                ("plan", loaded.experiment, spec, goal), lambda: plan_like(state.dataset(), goal, quantile)
            )
        title = f"the made-up example “{loaded.title}”" if loaded.example else loaded.title
        show.sentence(plans.basis(loaded.experiment, title, recipe, quantile), "small")
    elif source == "rate":
        raw = treated = Plan.for_rate(goal, from_percent(rate))
    else:
        raw = treated = Plan.for_mean(goal, mean, std)
    lead.html(blocks.answer(plans.plan(raw, treated, recipe, quantile)))
    named = plans.named(raw, treated, recipe)
    show.parts([[power_curve(named)], blocks.table(plans.table(named, users), "The size needed")])
    show.sentence(" ".join(plans.assumptions(treated)), "small")

    if daily_looks:
        with st.container(horizontal=True):
            handover.download_button(
                "Save the analysis with this plan",
                lambda: to_toml(with_plan(treated, loaded, Spec() if loaded and loaded.example else spec)),
                "analysis.toml",
                "application/toml",
                "plan-save",
            )
            if loaded is not None:
                planned = treated.total_users
                is_used = loaded.spec.settings.planned_users == planned
                st.button(
                    "The loaded test has this plan" if is_used else "Use it for the loaded test",
                    icon=":material/check:" if is_used else ":material/flag:",
                    disabled=is_used,
                    **controls.action(
                        "plan-use", lambda: state.set_spec(with_plan(treated, state.dataset(), spec))
                    ),
                )
        st.caption("Upload the saved analysis with each export of the test, and Result follows its progress.")
