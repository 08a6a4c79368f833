"""Controls for the recipe and the settings. The session holds the frozen value, and the widgets follow it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core import Recipe
from core.formats import percent, sentence_case
from core.inference.settings import INTERVALS
from core.outliers.recipe import SCOPES, SIDES, TREATMENTS
from core.outliers.rules import RULES, Parameter
from core.report.model import Report

from . import actions, internals, state

CONFIDENCE_LEVELS = (0.8, 0.9, 0.95, 0.99)
RESAMPLE_COUNTS = (1_000, 2_000, 5_000, 10_000, 20_000, 50_000)
STATISTICS = {
    0.0: "Mean",
    0.5: "Median",
    0.1: "10th percentile",
    0.25: "25th percentile",
    0.75: "75th percentile",
    0.9: "90th percentile",
    0.95: "95th percentile",
    0.99: "99th percentile",
}


def bound(name: str, value: object, apply: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments that make a widget show `value` and pass a change to `apply`."""
    key = f"control-{name}"
    if st.session_state.get(key, ...) != value:
        st.session_state[key] = value

    return {"key": key, "on_change": actions.callback(key, apply)}


def action(name: str, do: Callable[[], object]) -> dict[str, Any]:
    """Arguments that make a button call `do`."""
    key = f"action-{name}"
    return {"key": key, "on_click": actions.callback(key, lambda _: do())}


def kept(name: str, default: object) -> dict[str, Any]:
    """Arguments that keep a widget's value in the session under `name`, on whichever page."""
    return bound(name, st.session_state.get(name, default), partial(internals.session().__setitem__, name))


def _recipe_field(name: str) -> dict[str, Any]:
    return bound(
        name,
        getattr(state.recipe(), name),
        lambda value: state.set_recipe(replace(state.recipe(), **{name: value})),
    )


def _pick_rule(name: str) -> None:
    """Keeps the treatment alone: the rest is folded away, where it would act unseen."""
    is_mostly_zero = state.dataset().experiment.is_mostly_zero
    state.set_recipe(Recipe(RULES[name](), state.recipe().treatment, ignore_zeros=is_mostly_zero))


def _parameter(recipe: Recipe, name: str, about: Parameter) -> None:
    def apply(value: float | None) -> None:
        current = state.recipe()
        state.set_recipe(replace(current, rule=replace(current.rule, **{name: value})))

    kind = int if about.whole else float
    low, high = (kind(end) if abs(end) != float("inf") else None for end in (about.low, about.high))
    link = bound(f"{recipe.rule.name}-{name}", getattr(recipe.rule, name), apply)
    shown = "%d" if about.whole else "%g"
    st.number_input(
        about.label,
        low,
        high,
        None if about.optional else "min",
        kind(about.step),
        shown,
        placeholder="Not set",
        **link,
    )
    st.caption(about.help)


def recipe() -> None:
    current, suggestion = state.recipe(), state.suggestion()
    st.selectbox(
        "Rule",
        RULES,
        format_func=lambda name: RULES[name].title,
        **bound("rule", current.rule.name, _pick_rule),
    )
    st.caption(current.rule.explanation)
    for name, about in current.rule.parameters().items():
        _parameter(current, name, about)
    if not current.keeps_all:
        st.selectbox(
            "Treatment",
            TREATMENTS,
            format_func=lambda name: TREATMENTS[name].title,
            **_recipe_field("treatment"),
        )
        st.caption(TREATMENTS[current.treatment].explanation)
        with st.expander("Sides, groups, zeros and scale"):
            st.selectbox("Which side to treat", SIDES, format_func=SIDES.__getitem__, **_recipe_field("side"))
            st.toggle("Ignore zeros", **_recipe_field("ignore_zeros"))
            st.caption("Fences come from the other values. Zeros stay in the metric.")
            if current.rule.fitted:
                st.toggle("Log scale", **_recipe_field("log"))
                st.caption("Judges values by how many times larger they are, which suits a long tail.")
                st.selectbox("Fences", SCOPES, format_func=SCOPES.__getitem__, **_recipe_field("scope"))
                st.caption("Own fences keep a shift whole. Shared ones treat equal values alike.")
    if current != suggestion.recipe:
        st.button("Use the suggested method", icon=":material/undo:", on_click=state.set_recipe, args=[None])


def _setting(label: str, name: str, options: Any, describe: Callable[[Any], str], **more: Any) -> None:
    def apply(value: Any) -> None:
        change: dict[str, Any] = {name: value or None}
        internals.session()["settings"] = replace(state.settings(), **change)

    value = getattr(state.settings(), name) or 0.0
    st.selectbox(
        label,
        list(dict.fromkeys([*options, value])),
        format_func=describe,
        **bound(name, value, apply),
        **more,
    )


def settings() -> None:
    experiment = state.dataset().experiment
    with st.grid(3, min_column_width=200):
        _setting(
            "Confidence level",
            "confidence",
            CONFIDENCE_LEVELS,
            percent,
            help="Higher means fewer false winners, and fewer true ones found.",
        )
        _setting(
            "Resamples",
            "resamples",
            RESAMPLE_COUNTS,
            "{:,}".format,
            help="More make the interval's ends steadier, not narrower.",
        )
        _setting("Kind of interval", "interval", INTERVALS, lambda name: sentence_case(INTERVALS[name]))
        if not experiment.is_rate or state.settings().quantile:
            _setting(
                "Compare the",
                "quantile",
                STATISTICS,
                lambda share: STATISTICS.get(share, f"Quantile {share}"),
            )
        if experiment.rows_are == "users" or st.session_state.get("split"):  # a refused split stays editable
            st.text_input(
                "Planned split",
                placeholder="Equal, or such as 90/10",
                help="The control's share first.",
                **kept("split", ""),
            )
        st.toggle(
            "Lower is better", help="For costs, errors and waiting times.", **kept("lower_is_better", False)
        )


def variant(report: Report) -> int:
    """Which variant a section is about. Asks only when there are several."""
    if len(report.outcomes) == 1:
        return 0
    chosen: int = st.selectbox(
        "Variant", report.variants, format_func=report.names[1:].__getitem__, width=320, **kept("variant", 0)
    )
    return chosen
