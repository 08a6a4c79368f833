"""An analysis as a TOML file. The file has a schema of its own, so that renaming a field breaks no file."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, Literal

import msgspec

from .checks import check_choice
from .errors import InputError
from .filters import Filter
from .formats import listing, quoted
from .inference.settings import Settings
from .metrics import Metric
from .outliers.recipe import Recipe
from .outliers.rules import RULES
from .spec import Spec

VERSION = 1
MOST_BYTES = 2**20
HEADING = "# A Trimtab analysis. Run it with: trimtab analyze DATA --spec THIS_FILE\n"

Column = str | int


class _Section(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    pass


class _Filter(_Section):
    column: Column
    operator: str
    values: list[str | int | float | bool]


class _Recipe(_Section):
    rule: str
    parameters: dict[str, float | int] = {}
    treatment: str = "remove"
    scope: str = "group"
    side: str = "both"
    ignore_zeros: bool = False
    log: bool = False


class _Metric(_Section):
    name: str | None = None
    column: Column | None = None
    role: str | None = None
    better: str | None = None
    denominator: Column | None = None
    out_of: Column | None = None
    quantile: float | None = None
    covariate: Column | None = None
    blanks_as_zero: bool | None = None
    per: str | None = None
    total: str = "sum"
    where: list[_Filter] = []
    recipe: _Recipe | None = None


class _Data(_Section):
    encoding: str | None = None
    header: bool | None = None
    decimal: str | None = None
    day_first: bool | None = None
    keep_lines: list[int | str] = []
    sheet: str | None = None
    layout: str | None = None
    group: Column | None = None
    columns: list[Column] | None = None
    control: str | int | None = None
    groups: list[str | int] | None = None
    unit: Column | None = None
    count: Column | None = None
    date: Column | None = None
    rows_are: str | None = None
    total_row: bool | None = None
    keep_shared_users: bool | None = None
    drop_repeated_rows: bool | None = None
    joined: str | None = None
    events_unit: Column | None = None
    event_date: Column | None = None
    window_days: int | None = None
    visitors: list[int] | None = None
    visitors_for_rows: int | None = None


class _Settings(_Section, omit_defaults=True):
    confidence: float | None = None
    resamples: int | None = None
    seed: int | None = None
    interval: str | None = None
    quantile: float | None = None
    split: list[float] | None = None
    running: bool = False
    planned_users: int | None = None


class _File(_Section):
    version: Literal[1]
    title: str = ""
    segment: Column | None = None
    segment_fences: str | None = None
    daily_users: float | None = None
    data: _Data = msgspec.field(default_factory=_Data)
    where: list[_Filter] = []
    metrics: list[_Metric] = []
    settings: _Settings = msgspec.field(default_factory=_Settings)


def to_toml(spec: Spec) -> str:
    metrics = [
        _written(_Metric, metric, where=_written_filters(metric.where), recipe=_written_recipe(metric.recipe))
        for metric in spec.metrics
    ]
    file = _written(
        _File,
        spec,
        version=VERSION,
        data=_written(_Data, spec, keep_lines=list(spec.keep_lines)),
        where=_written_filters(spec.where),
        metrics=metrics,
        settings=_written(_Settings, spec.settings),
    )
    return HEADING + msgspec.toml.encode(file, enc_hook=lambda scalar: scalar.item()).decode()


def _written(section: type[_Section], source: object, **given: Any) -> Any:
    same = {name: getattr(source, name, None) for name in section.__struct_fields__}
    return section(**same | given)


def _written_filters(filters: tuple[Filter, ...]) -> list[_Filter]:
    return [_written(_Filter, own) for own in filters]


def _written_recipe(recipe: Recipe | None) -> _Recipe | None:
    if recipe is None:
        return None
    parameters = {name: value for name, value in asdict(recipe.rule).items() if value is not None}
    return _written(_Recipe, recipe, rule=recipe.rule.name, parameters=parameters)


def read_spec(path: str | Path) -> Spec:
    try:
        return from_toml(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}. {error.strerror}.") from None


def from_toml(text: str | bytes) -> Spec:
    if len(text) > MOST_BYTES:
        raise InputError("That is too large to be a saved analysis.")
    try:
        content = msgspec.toml.decode(text.decode("utf-8-sig") if isinstance(text, bytes) else text)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(f"The saved analysis is not a TOML file in UTF-8: {error}.") from None
    if isinstance(version := content.get("version"), int) and version > VERSION:
        raise InputError(f"This saved analysis needs a newer Trimtab: it is of version {version}.")
    try:
        return _spec(msgspec.convert(content, _File))
    except (msgspec.ValidationError, InputError, OverflowError) as error:
        cause = str(error).replace("Object contains unknown field", "there is no key")
        cause = cause.replace("Object missing required field", "it lacks the key").replace("`$.", "`")
        raise InputError(f"The saved analysis cannot be used: {cause.rstrip('.')}.") from None


def _spec(file: _File) -> Spec:
    top = _read(file, "version", "data")
    top["where"] = _filters(file.where)
    top["metrics"] = [
        Metric(
            **_read(metric, "where", "recipe"), where=_filters(metric.where), recipe=_recipe(metric.recipe)
        )
        for metric in file.metrics
    ]
    top["settings"] = Settings(**_read(file.settings))
    return Spec(**top, **_read(file.data))


def _read(section: _Section, *skipped: str) -> dict[str, Any]:
    found = msgspec.structs.asdict(section)
    return {name: value for name, value in found.items() if value is not None and name not in skipped}


def _filters(saved: list[_Filter]) -> tuple[Filter, ...]:
    return tuple(Filter(**_read(own)) for own in saved)


def _recipe(saved: _Recipe | None) -> Recipe | None:
    if saved is None:
        return None
    check_choice("rule", saved.rule, RULES)
    rule = RULES[saved.rule]
    known = [own.name for own in fields(rule)]
    for name in saved.parameters:
        if name not in known:
            raise InputError(
                f"the rule {quoted(saved.rule)} has no parameter {quoted(name)}; it has "
                f"{listing(known) or 'none'}"
            )
    return Recipe(rule(**saved.parameters), **_read(saved, "rule", "parameters"))
