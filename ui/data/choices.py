"""The choices that change the answer, as controls. Each shows only when the data calls for it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import streamlit as st

from core.data import Dataset, changed
from core.formats import counted
from core.metrics import is_given
from core.spec import NO_COLUMN

from .. import controls, loading, state

OPTIONAL = ("encoding", "decimal", "day_first", "rows_are", "sheet")
BLANKS = {False: "Unknown: left out", True: "Zero"}


def select(
    label: str,
    field: str,
    options: Mapping[Any, str] | Sequence[str],
    about: str | None = None,
    *,
    shown: object = None,
) -> None:
    """A field of the design. `shown` stands in where the analysis leaves it open."""
    value = getattr(loading.current().spec, field)
    controls.select(
        label,
        f"data-{field}",
        shown if value is None else value,
        options,
        lambda chosen: loading.choose(**{field: chosen}),
        help=about,
        # Without an index a list can be cleared, which leaves the choice to the file again.
        index=None if field in OPTIONAL or (value is None and shown is None) else 0,
        placeholder="As the file shows",
    )


def toggle(label: str, field: str, shown: bool = False) -> None:
    value = getattr(loading.current().spec, field)
    link = controls.bound(
        f"data-{field}", shown if value is None else value, lambda chosen: loading.choose(**{field: chosen})
    )
    st.toggle(label, **link)


def or_none(columns: Iterable[str]) -> dict[str, str]:
    return {NO_COLUMN: "None"} | {name: name for name in columns}


def of_metric(
    label: str, place: int, field: str, options: Mapping[Any, str], shown: object, about: str, where: str
) -> None:
    value = getattr(state.spec().metrics[place], field)
    controls.select(
        label,
        f"{where}-{field}",
        shown if value is None else value,
        options,
        lambda chosen: state.set_spec(changed(state.spec(), place=place, **{field: chosen})),
        help=about,
    )


def meaning(loaded: Dataset, place: int, where: str) -> None:
    """What one of a metric's values stands for. `where` tells apart two places that show it."""
    metric = loaded.spec.metrics[place]
    if loaded.can_sum_per_user and metric.total == "sum":
        row = "order" if loaded.spec.rows_are == "orders" or loaded.event_names else "row"
        per = {"unit": "Per user", "row": f"Per {row}"}
        of_metric("Compare", place, "per", per, "row", "Per user adds up each user's rows first.", where)
    if loaded.has_blanks(metric):
        about = "Zero is right when a blank means that the user bought nothing."
        of_metric("A blank is", place, "blanks_as_zero", BLANKS, False, about, where)
    if columns := [name for name in loaded.covariate_columns if name != metric.column]:
        about = (
            "A column such as last month's spend narrows the interval (CUPED). "
            "The test must not have been able to change it."
        )
        of_metric("Measured before the test", place, "covariate", or_none(columns), NO_COLUMN, about, where)


def measurable(loaded: Dataset) -> list[str]:
    """The names of the metrics that are in use or on offer, then the other columns of numbers."""
    metrics = (*loaded.spec.metrics, *loaded.offered_metrics)
    columns = set(loaded.metric_columns) - {metric.column for metric in metrics}
    names = [
        *(metric.name or "" for metric in metrics),
        *(name for name in loaded.metric_columns if name in columns),
    ]
    return list(dict.fromkeys(names))


def make_primary(name: str) -> None:
    loading.choose(metric=name)
    state.set_focus(0)


def _window(loaded: Dataset) -> None:
    spec = loaded.spec
    if loaded.event_names and is_given(spec.date) and is_given(spec.event_date):
        with st.container():
            st.number_input(
                "Days after assignment",
                1,
                value=None,
                placeholder="No limit",
                help="Only events within this many days of a user's assignment count.",
                **controls.bound(
                    "data-window", spec.window_days, lambda days: loading.choose(window_days=days)
                ),
            )


def show(loaded: Dataset) -> None:
    spec = loaded.spec
    with st.grid(3, min_column_width=160):
        with st.container():
            if spec.layout == "column-per-group":
                link = controls.bound(
                    "data-columns",
                    list(spec.columns or ()),
                    lambda names: loading.choose(columns=tuple(names) or None),
                )
                st.multiselect("Groups", loaded.names, **link)
            else:
                controls.select(
                    "Metric", "data-metric", spec.metrics[0].name, measurable(loaded), make_primary
                )
        if spec.group:
            select("Group column", "group", [name for name in loaded.names if name != spec.metrics[0].column])
        if len(loaded.control_options) > 1:
            select("Control", "control", loaded.control_options)
        if loaded.unit_columns:
            whole = "Rows of one user are not independent, so whole users are resampled."
            select("User column", "unit", or_none(loaded.unit_columns), whole, shown=NO_COLUMN)
        meaning(loaded, 0, "data")
        _window(loaded)
    if loaded.shared_users:
        toggle(
            f"Keep the {counted(loaded.shared_users, 'user')} seen in more than one group",
            "keep_shared_users",
        )
    if loaded.repeated_rows:
        toggle(
            f"Leave out the {counted(loaded.repeated_rows, 'exact repeat')} of other rows",
            "drop_repeated_rows",
        )
