"""The flat choices of the command, of the Data page and of a Question's answer, applied to a Spec."""

from dataclasses import dataclass, fields, replace
from typing import Any

from .errors import InputError
from .formats import quoted
from .guessing import evident_direction
from .importing.names import key
from .metrics import Metric, Per, Total, is_given
from .spec import Design, Spec, with_primary

OF_A_METRIC = ("per", "total", "blanks_as_zero", "covariate", "denominator", "out_of")
ROLES = ("group", "count", "unit", "date")
OF_THE_GROUPS = ("control", "groups", "visitors")
OF_THE_USERS = ("events_unit", "keep_shared_users", "drop_repeated_rows", "rows_are")
OF_THE_TABLE = (*ROLES, *OF_THE_GROUPS, *OF_THE_USERS, "columns", "layout", "event_date", "window_days")
DEPENDENTS = {
    "sheet": (*OF_THE_TABLE, "joined"),
    "header": (*OF_THE_TABLE, "joined"),
    "joined": OF_THE_TABLE,
    "layout": ("group", "columns", "unit", "count", "rows_are", *OF_THE_GROUPS),
    "group": ("layout", "columns", *OF_THE_GROUPS),
    "columns": OF_THE_GROUPS,
    "control": ("visitors",),  # typed control first
    "groups": ("visitors",),
    "count": ("unit", *OF_THE_USERS),
    "unit": ("count", *OF_THE_USERS),
    "visitors": ("keep_shared_users", "rows_are"),
    "day_first": ("date", "event_date"),
}


@dataclass(frozen=True, kw_only=True)
class Choices(Design):
    """How to read a table, with the primary metric's options. A column may also be "none"."""

    metric: str | None = None  # a column, or the name of a metric that the data offers
    per: Per | None = None
    total: Total | None = None
    blanks_as_zero: bool | None = None
    covariate: str | None = None
    denominator: str | None = None
    out_of: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        Metric(self.metric, **{name: own for name in OF_A_METRIC if (own := getattr(self, name)) is not None})

    def applied_to(self, spec: Spec) -> Spec:
        """The spec with each choice that was made. Filters are added to its own."""
        given = {own.name: getattr(self, own.name) for own in fields(self)}
        given["where"] = tuple(dict.fromkeys((*spec.where, *self.where)))
        return changed(spec, **{name: value for name, value in given.items() if value not in (None, ())})


def changed(spec: Spec, *, place: int = 0, **changes: Any) -> Spec:
    """The spec with some choices changed, and those that depended on them left to be guessed again.

    A metric's options go to the one at `place`.
    """
    for name in changes:
        if name not in {own.name for own in fields(Choices)}:
            raise InputError(f"There is no choice {quoted(name)}.")
    of_design = {name: value for name, value in changes.items() if name not in ("metric", *OF_A_METRIC)}
    spec = _with_design(spec, of_design, changes.get("metric"))
    if len(of_design) < len(changes) and not place:
        spec = replace(spec, metrics=with_primary(spec.metrics))
    if "metric" in changes:
        spec = _with_primary(spec, changes["metric"])
    if of_metric := {name: changes[name] for name in OF_A_METRIC if name in changes}:
        spec = _with_options(spec, place, of_metric)
    return spec


def _with_design(spec: Spec, changes: dict[str, Any], metric: str | None) -> Spec:
    if "visitors" in changes:
        changes = {"visitors_for_rows": None} | changes
    wanted = replace(spec, **changes)
    moved = {name for name in changes if getattr(wanted, name) != getattr(spec, name)}
    if spec.layout is None:  # nothing was guessed yet, so all that is there was asked for
        moved = {name for name in moved if getattr(spec, name) is not None}
    taken = {own for own in (metric, *(changes.get(role) for role in ROLES)) if is_given(own)}
    stale = {other for name in moved for other in DEPENDENTS.get(name, ())}
    if spec.layout is not None:
        stale |= {role for role in ROLES if getattr(spec, role) in taken}
    if wanted.groups and spec.layout and spec.control not in wanted.groups and "groups" in moved:
        stale.add("control")
    new = replace(spec, **dict.fromkeys(stale) | changes)  # type: ignore[arg-type]
    if moved & {"control", "groups"} or "control" in stale:
        new = replace(new, settings=replace(new.settings, split=None))
    is_wide = bool(spec.columns) or new.layout == "column-per-group" or bool(new.columns)
    if moved & {"sheet", "header", "joined"} or (is_wide and moved & {"layout", "group"}):
        return replace(new, metrics=(), segment=None, where=changes.get("where", ()))
    metrics = [own for own in new.metrics if own.column not in taken - {metric} or not own.is_settled]
    reshaped = ("unit", "count", "visitors")
    if any(is_given(getattr(new, name)) != is_given(getattr(spec, name)) for name in moved & {*reshaped}):
        metrics = _reshaped(metrics)
    return replace(new, metrics=metrics, segment=None if new.segment in taken else new.segment)


def _reshaped(metrics: list[Metric]) -> list[Metric]:
    """Once the rows stand for something else, each column's first metric is guessed again."""
    kept: dict[object, Metric] = {}
    for metric in metrics:
        if metric.is_settled and metric.column is None and metric.total != "sum":
            continue
        free = replace(metric, name=None, per=None, total="sum") if metric.is_settled else metric
        kept.setdefault((metric.column, metric.denominator, metric.quantile, metric.where), free)
    return list(kept.values())


def _with_primary(spec: Spec, choice: str | None) -> Spec:
    old, *others = spec.metrics or [Metric()]
    for spelled in (lambda own: own.name, lambda own: own.column):
        for place, metric in enumerate(spec.metrics):
            if choice is not None and key(str(spelled(metric) or "")) == key(str(choice)):
                demoted = [replace(old, role="secondary"), *others] if place else spec.metrics
                return replace(spec, metrics=demoted).with_metric(place, role="primary")
    if old.name is None:
        return replace(spec, metrics=[replace(old, column=choice), *others])
    kept = [
        replace(own, role="secondary") if own is old else own
        for own in spec.metrics
        if own.column != old.column or _was_adjusted(own)
    ]
    return replace(spec, metrics=[Metric(choice), *kept], total_row=None)


def _was_adjusted(metric: Metric) -> bool:
    has_direction = metric.better not in (None, evident_direction(metric.name or "", None))
    return bool(metric.recipe or metric.quantile or has_direction or metric.role == "guardrail")


def _with_options(spec: Spec, place: int, changes: dict[str, Any]) -> Spec:
    old = (spec.metrics or [Metric()])[place]
    changes = {name: value for name, value in changes.items() if value != getattr(old, name)}
    if changes.keys() == {"per"} and not place:
        for other in spec.metrics:  # as from revenue per user to order value
            if (other.column, other.per, other.total) == (old.column, changes["per"], "sum") and other.name:
                return _with_primary(spec, other.name)
    freed: dict[str, Any] = {}
    if old.is_settled and changes.keys() - {"covariate", "blanks_as_zero"}:
        freed["name"] = None  # it told what the metric was
        if "per" in changes:
            freed |= {"total": old.total if old.column is None else "sum", "blanks_as_zero": None}
        elif "total" in changes:
            freed["per"] = None
        if is_given(changes.get("denominator")) or is_given(changes.get("out_of")):
            freed |= {"denominator": None, "out_of": None, "quantile": None, "total": "sum", "per": None}
    if "total" in changes:
        changes["total"] = changes["total"] or "sum"
    return spec.with_metric(place, **freed | changes) if changes else spec
