"""A shared report's settings on the visitor's own data: each is applied where it fits, and all are listed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from core import InputError
from core.data import Dataset, changed
from core.formats import percent
from core.inference.settings import INTERVALS
from core.metrics import Metric, is_given
from core.present import recipes
from core.spec import NO_COLUMN, Spec

from . import memory
from .offers import RESAMPLE_COUNTS, statistic

ABOUT_VALUES = ("per", "blanks_as_zero", "denominator", "out_of", "covariate")
ABOUT_ANY_METRIC = ("per", "quantile", "recipe")  # these still mean something on a column of another name


@dataclass(frozen=True)
class Loan:
    before: Spec
    after: Spec
    applied: tuple[str, ...]
    unfit: tuple[str, ...]


def answers(shared: Spec) -> dict[str, Any]:
    """What the report says to the questions that an upload may raise."""
    first = shared.metrics[0]
    of_metric = {name: getattr(first, name) for name in ABOUT_VALUES}
    return {"metric": first.column, **of_metric, **{name: getattr(shared, name) for name in _design(shared)}}


def described(shared: Spec) -> list[str]:
    lines = [_line(metric.name or metric.column, [*_options(metric).values()]) for metric in shared.metrics]
    return [*_design(shared).values(), *lines, _settings(shared)[1]]


def lend(shared: Spec, loaded: Dataset) -> tuple[Dataset, Loan]:
    before = loaded.spec
    applied: list[str] = []
    unfit: list[str] = []

    def fits(step: Callable[[Spec], Spec], place: int = 0) -> bool:
        nonlocal loaded
        try:
            tried = memory.admitted(loaded.with_spec(step(loaded.spec)))
            tried.experiment_of(tried.spec.metrics[place])
        except InputError:
            return False
        loaded = tried
        return True

    for name, text in _design(shared).items():
        is_taken = fits(partial(changed, **{name: getattr(shared, name)}))
        (applied if is_taken else unfit).append(text)
    place = 0
    for theirs in shared.metrics:
        options, own = _options(theirs), _counterpart(theirs, loaded)
        if own is None or not fits(partial(_put, own, place), place):
            unfit.append(f"the metric {theirs.name or theirs.column}")
            if place:
                continue
            options = {name: text for name, text in options.items() if name in ABOUT_ANY_METRIC}
        taken = []
        for name, text in options.items():
            is_pointless = name == "quantile" and loaded.experiment_of(loaded.spec.metrics[place]).is_rate
            if not is_pointless and fits(partial(_set, place, name, getattr(theirs, name)), place):
                taken.append(text)
            else:
                unfit.append(text)
        applied.append(_line(loaded.spec.metrics[place].name, taken))
        place += 1
    settings, text = _settings(shared)
    loaded = loaded.with_spec(replace(loaded.spec, settings=replace(loaded.spec.settings, **settings)))
    return loaded, Loan(before, loaded.spec, (*applied, text), tuple(unfit))


def _counterpart(theirs: Metric, loaded: Dataset) -> Metric | None:
    for own in (*loaded.spec.metrics, *loaded.offered_metrics):
        if own.name == (theirs.name or theirs.column):
            return own
    return Metric(theirs.column, total=theirs.total) if theirs.column in loaded.names else None


def _put(own: Metric, place: int, spec: Spec) -> Spec:
    if not place:
        return changed(spec, metric=own.name or own.column)
    others = [metric for metric in spec.metrics[place:] if metric != own]
    return replace(spec, metrics=[*spec.metrics[:place], replace(own, role=None), *others])


def _set(place: int, name: str, value: Any, spec: Spec) -> Spec:
    if getattr(spec.metrics[place], name) == value:
        return spec
    if name in ABOUT_VALUES:
        return changed(spec, place=place, **{name: value})
    return spec.with_metric(place, **{name: value})


def _design(shared: Spec) -> dict[str, str]:
    """The words for each choice of design that the report made."""
    words = {
        "group": f"groups from {shared.group}",
        "unit": f"users from {shared.unit}",
        "keep_shared_users": "users in several groups are kept",
        "window_days": f"events within {shared.window_days} days of assignment",
    }
    return {
        name: text for name, text in words.items() if getattr(shared, name) not in (None, False, NO_COLUMN)
    }


def _options(metric: Metric) -> dict[str, str]:
    """The words for each field that the metric sets."""
    return dict(_worded(metric))


def _worded(metric: Metric) -> Iterator[tuple[str, str]]:
    if metric.per:
        yield "per", "per user" if metric.per == "unit" else "per row"
    if metric.blanks_as_zero:
        yield "blanks_as_zero", "blanks count as zero"
    for name, words in (("denominator", "divided by"), ("out_of", "out of"), ("covariate", "adjusted for")):
        if is_given(column := getattr(metric, name)):
            yield name, f"{words} {column}"
    if metric.role == "guardrail":
        yield "role", "a guardrail"
    if metric.better:
        yield "better", f"{metric.better} is better"
    if metric.quantile:
        yield "quantile", f"the {statistic(metric.quantile).lower()}"
    if metric.recipe:
        yield "recipe", f"“{recipes.name(metric.recipe)}”"


def _line(name: str | None, options: list[str]) -> str:
    return f"{name}: {', '.join(options)}" if options else str(name)


def _settings(shared: Spec) -> tuple[dict[str, Any], str]:
    """The split and the plan describe their test, and stay with it."""
    theirs = shared.settings
    resamples = min(theirs.resamples, max(RESAMPLE_COUNTS))
    fewer = (
        f" (the report's {theirs.resamples:,} are past this app's limit)"
        if resamples < theirs.resamples
        else ""
    )
    text = (
        f"{percent(theirs.confidence)} confidence; {resamples:,} resamples{fewer}; "
        f"interval: {INTERVALS[theirs.interval]}; seed {theirs.seed}"
    )
    same = {name: getattr(theirs, name) for name in ("confidence", "interval", "seed")}
    return same | {"resamples": resamples}, text
