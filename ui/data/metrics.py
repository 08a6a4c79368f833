"""The analysis's metrics: a row each, with the rarer settings behind a button."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from core import InputError
from core.data import Dataset
from core.metrics import Metric, is_given
from core.spec import NO_COLUMN

from .. import controls, state
from ..offers import MOST_METRICS, STATISTICS, statistic
from ..show import refusals
from ..text import literal
from . import choices

ROLES = {"primary": "Primary", "guardrail": "Guardrail", "secondary": "Secondary"}


def show(loaded: Dataset) -> None:
    st.caption(
        "The primary metric decides. A guardrail must not get worse. Secondary metrics are only reported."
    )
    for place, metric in enumerate(loaded.spec.metrics):
        with st.container(horizontal=True, vertical_alignment="center"):
            _row(loaded, place, metric)
    used = {metric.name for metric in loaded.spec.metrics}
    unused = [name for name in choices.measurable(loaded) if name not in used]
    if unused and len(used) < MOST_METRICS:
        controls.select(
            "Add a metric",
            "add-metric",
            None,
            unused,
            _add,
            index=None,
            placeholder="Add a metric",
            label_visibility="collapsed",
            icon=":material/add:",
            width=260,
        )


def _row(loaded: Dataset, place: int, metric: Metric) -> None:
    name = literal(metric.name or "")
    st.markdown(f"**{name}**", width=260)
    controls.select(
        f"Role of {name}",
        f"role-{place}",
        metric.role,
        ROLES,
        partial(_set_role, place),
        label_visibility="collapsed",
        disabled=not place,
        width=140,
    )
    controls.better(place, label_visibility="collapsed", width=195)
    more = st.popover(
        _summary(loaded, metric),
        icon=":material/tune:",
        key=f"metric-settings-{place}",
        on_change="rerun",
        width=190,
    )
    if more.open:  # its controls need the metric's values
        with more, refusals():
            _settings(loaded, place, metric)
    if place:
        remove = controls.action(f"remove-metric-{place}", partial(_remove, place))
        st.button("Remove", icon=":material/close:", type="tertiary", **remove)


def _summary(loaded: Dataset, metric: Metric) -> str:
    """The label of the settings' button, so that none of them acts unseen."""
    if is_given(metric.denominator):
        parts = ["Ratio"]
    else:
        parts = [
            "Rate" if metric.total == "any" or is_given(metric.out_of) else statistic(metric.quantile or 0.0)
        ]
    if metric.blanks_as_zero and metric.total == "sum" and not loaded.event_names:
        parts.append("blanks as zero")
    if is_given(metric.covariate):
        parts.append("adjusted")
    return ", ".join(parts)


def _settings(loaded: Dataset, place: int, metric: Metric) -> None:
    where = f"metric-{place}"
    if metric.quantile or _has_quantiles(loaded, metric):
        quantile = metric.quantile or 0.0
        controls.select(
            "Compare the",
            f"{where}-quantile",
            quantile,
            STATISTICS | {quantile: statistic(quantile)},
            lambda share: state.change_metric(place, quantile=share or None),
        )
    choices.meaning(loaded, place, where)
    if others := [name for name in loaded.metric_columns if name != metric.column]:
        ratio = "Makes a ratio of two columns' sums, such as clicks per view."
        choices.of_metric(
            "Divided by", place, "denominator", choices.or_none(others), NO_COLUMN, ratio, where
        )
        trials = "When each row counts successes, such as a day's conversions out of its visitors."
        choices.of_metric("Out of", place, "out_of", choices.or_none(others), NO_COLUMN, trials, where)
    st.caption("Each metric's outlier method is chosen on Outliers.")


def _has_quantiles(loaded: Dataset, metric: Metric) -> bool:
    if is_given(metric.denominator) or is_given(metric.out_of) or metric.total == "any":
        return False
    with suppress(InputError):
        return not loaded.experiment_of(metric).is_rate
    return False


def _set_role(place: int, role: str) -> None:
    if role == "primary":
        choices.make_primary(state.spec().metrics[place].name or "")
    else:
        state.change_metric(place, role=role)


def _add(name: str) -> None:
    known = {metric.name: metric for metric in state.dataset().offered_metrics}
    state.change(metrics=[*state.spec().metrics, replace(known.get(name, Metric(name)), role="secondary")])


def _remove(place: int) -> None:
    metrics = list(state.spec().metrics)
    del metrics[place]
    state.change(metrics=metrics)
    state.set_focus(0)
