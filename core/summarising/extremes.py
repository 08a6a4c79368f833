"""The highest and lowest rows of a remote table, which are the only ones that are ever fetched."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa

from ..importing.names import unique
from .samples import RemotePrepared
from .users import remote
from .values import VALUE, weight

MOST_ROWS = 10_000


def _shown(prepared: RemotePrepared) -> dict[str, str]:
    """The frame's name for each column to show. A user with several rows has only an id and totals."""
    values = prepared.summary.values
    cohort, tables = values.cohort, values.cohort.shape.tables
    if prepared.is_per_user and cohort.users.grouped is not None:
        return {"user": str(cohort.design.unit)}
    is_main = prepared.is_per_user or prepared.rows.stack is cohort.main.stack
    columns = tables.main if is_main else tables.events or tables.main
    return {remote(own).key(own.name): own.title for own in columns.values()}


def fetch(prepared: RemotePrepared, limit: int) -> pa.Table:
    """For each group, so many rows from either end. It does not depend on the rule, and so is asked once."""
    values, shown = prepared.summary.values, _shown(prepared)
    kept = list(dict.fromkeys([*shown, *(["user"] if values.cohort.shape.column("unit") else [])]))
    frame, ends = values.frame(*kept).filter(~VALUE.is_null()), []
    for place, group in enumerate(prepared.experiment.groups):
        own, judged = (
            frame.filter(nw.col("group") == place).with_columns(
                judged=VALUE if group.scale is None else weight(group.scale)
            ),
            nw.col("judged"),
        )
        middle = float(group.sample.median())
        ends += [
            own.filter(judged > middle).sort("judged", descending=True).head(limit),
            own.filter(judged < middle).sort("judged").head(limit),
        ]
    return pa.concat_tables(map(values.cohort.lazy_main.stack.table.run, ends), promote_options="permissive")


def treated_rows(prepared: RemotePrepared, rows: pa.Table, treated: Sequence[Sequence[Any]]) -> pa.Table:
    """Farthest from their median first. Each row is flagged and treated as the summary's nearest value is."""
    places, judged, values = (rows[name].to_numpy() for name in ("group", "judged", "value"))
    flags, after, distances = np.zeros(len(rows), bool), values.copy(), np.zeros(len(rows))
    for place, (group, (own_flags, own_values, *_)) in enumerate(
        zip(prepared.experiment.groups, treated, strict=True)
    ):
        own, order = np.flatnonzero(places == place), np.argsort(group.judged, kind="stable")
        ordered = group.judged[order]
        nearest = order[((ordered[1:] + ordered[:-1]) / 2).searchsorted(judged[own])]
        flags[own], distances[own] = own_flags[nearest], np.abs(judged[own] - group.sample.median())
        changed = own_values[nearest]
        if group.denominators is not None:
            kept = np.divide(
                changed, group.values[nearest], out=changed * 0, where=group.values[nearest] != 0
            )
            changed = kept * group.judged[nearest] * values[own] / judged[own].clip(min=np.finfo(float).tiny)
        is_changed = own_values[nearest] != group.values[nearest]
        after[own] = np.where(is_changed, changed, values[own])
    found = rows.append_column("is_outlier", pa.array(flags))
    return found.append_column("treated", pa.array(after, from_pandas=True)).take(
        np.argsort(-distances, kind="stable")
    )


def named(prepared: RemotePrepared, rows: pa.Table) -> pa.Table:
    """With the columns that a download has."""
    cohort, experiment = prepared.summary.values.cohort, prepared.experiment
    columns = [(title, rows[key]) for key, title in _shown(prepared).items()]
    if cohort.design.group not in dict(columns) and experiment.groups[1:]:
        columns.append(("group", pa.array(cohort.names).take(rows["group"])))
    name = prepared.column if experiment.denominator else experiment.metric
    if prepared.is_per_user:
        columns.append((f"{name}_user_total", rows["value"]))
    if prepared.is_per_user and experiment.denominator:
        columns.append((f"{experiment.denominator}_user_total", rows["denominator"]))
    columns += [("is_outlier", rows["is_outlier"]), (f"{name}_treated", rows["treated"])]
    return pa.table([own for _, own in columns], list(unique([title for title, _ in columns])))
