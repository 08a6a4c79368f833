"""The controls for the outlier method of the metric that is being explored."""

from dataclasses import replace
from typing import Any

import streamlit as st

from core import Recipe
from core.outliers.recipe import SCOPES, SIDES, TREATMENTS
from core.outliers.rules import RULES, Parameter

from . import controls, state


def _recipe_field(name: str) -> dict[str, Any]:
    return controls.bound(
        name,
        getattr(state.recipe(), name),
        lambda value: state.set_recipe(replace(state.recipe(), **{name: value})),
    )


def _pick_rule(name: str) -> None:
    """Keeps the treatment alone: the rest is folded away, where it would act unseen."""
    is_mostly_zero = state.experiment().is_mostly_zero
    state.set_recipe(Recipe(RULES[name](), state.recipe().treatment, ignore_zeros=is_mostly_zero))


def _parameter(recipe: Recipe, name: str, about: Parameter) -> None:
    def apply(value: float | None) -> None:
        current = state.recipe()
        state.set_recipe(replace(current, rule=replace(current.rule, **{name: value})))

    kind = int if about.whole else float
    low, high = (kind(end) if abs(end) != float("inf") else None for end in (about.low, about.high))
    link = controls.bound(f"{recipe.rule.name}-{name}", getattr(recipe.rule, name), apply)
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


def show() -> None:
    current, suggestion = state.recipe(), state.suggestion()
    st.selectbox(
        "Rule",
        RULES,
        format_func=lambda name: RULES[name].title,
        **controls.bound("rule", current.rule.name, _pick_rule),
    )
    st.caption(current.rule.explanation)
    for name, about in current.rule.parameters().items():
        _parameter(current, name, about)
    if not current.keeps_all:
        st.selectbox(
            "Flagged values",
            TREATMENTS,
            format_func=lambda name: TREATMENTS[name].title,
            **_recipe_field("treatment"),
        )
        st.caption(TREATMENTS[current.treatment].explanation)
        with st.expander("Sides, groups, zeros and scale"):
            st.selectbox("Which side to flag", SIDES, format_func=SIDES.__getitem__, **_recipe_field("side"))
            st.toggle("Ignore zeros", **_recipe_field("ignore_zeros"))
            st.caption("Fences come from the other values. Zeros stay in the metric.")
            if current.rule.fitted:
                st.toggle("Log scale", **_recipe_field("log"))
                st.caption("Judges values by how many times larger they are, which suits a long tail.")
                st.selectbox("Fences", SCOPES, format_func=SCOPES.__getitem__, **_recipe_field("scope"))
                st.caption("Own fences keep a shift whole. Shared ones treat equal values alike.")
    if current != suggestion.recipe:
        st.button(
            "Use the suggested method",
            icon=":material/undo:",
            **controls.action("suggested", lambda: state.set_recipe(None)),
        )
