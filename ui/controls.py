"""Controls that several pages share. The session holds the frozen value, and the widgets follow it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from core import InputError
from core.formats import percent, sentence_case
from core.guessing import direction_of
from core.inference.settings import INTERVALS, parse_split

from . import actions, state
from .offers import CONFIDENCE_LEVELS, RESAMPLE_COUNTS
from .text import literal

DIRECTIONS = {"higher": "Higher is better", "lower": "Lower is better"}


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


def kept(name: str, default: object, with_data: bool = False) -> dict[str, Any]:
    """Arguments that keep a widget's value on whichever page; `with_data`, only until another file comes."""
    values = state.work().kept if with_data else state.visit().kept
    return bound(name, values.get(name, default), partial(values.__setitem__, name))


def select(
    label: str,
    name: str,
    value: object,
    options: Mapping[Any, str] | Sequence[str],
    apply: Callable[[Any], None],
    **more: Any,
) -> None:
    """A list of options, or of options with their texts. It always holds the present value."""
    texts: dict[Any, str] = (
        dict(options) if isinstance(options, Mapping) else {option: option for option in options}
    )
    if value is not None:
        texts.setdefault(value, str(value))
    with st.container(width=more.pop("width", "stretch")):  # one cell of a grid or row, with its refusal
        st.selectbox(label, list(texts), format_func=texts.__getitem__, **bound(name, value, apply), **more)


def _setting(label: str, name: str, options: Any, describe: Callable[[Any], str], about: str | None) -> None:
    value = getattr(state.spec().settings, name)
    texts = {option: describe(option) for option in (*options, value)}
    select(label, name, value, texts, lambda chosen: state.change_settings(**{name: chosen}), help=about)


def settings() -> None:
    with st.grid(4, min_column_width=200):
        fewer = "Higher means fewer false winners, and fewer true ones found."
        _setting("Confidence level", "confidence", CONFIDENCE_LEVELS, percent, fewer)
        steadier = "More make the interval's ends steadier, not narrower."
        _setting("Resamples", "resamples", RESAMPLE_COUNTS, "{:,}".format, steadier)
        _setting("Kind of interval", "interval", INTERVALS, lambda name: sentence_case(INTERVALS[name]), None)
        planned_split()


def planned_split() -> None:
    shares = state.spec().settings.split
    if not (shares or state.dataset().assignment.users):
        return

    def apply(text: str) -> None:
        split, groups = parse_split(text), state.dataset().experiment.groups
        if split and len(split) != len(groups):
            raise InputError(f"Give one share for each of the {len(groups)} groups, the control's first.")
        state.change_settings(split=split)

    with st.container():
        st.text_input(
            "Planned split",
            placeholder="Equal, or such as 90/10",
            help="The control's share first.",
            **bound("split", "/".join(f"{share:g}" for share in shares or ()), apply),
        )


def better(place: int, **more: Any) -> None:
    metric, unset = state.spec().metrics[place], "Which way is better?"
    with suppress(InputError):
        if evident := direction_of(state.dataset().experiment_of(metric)):
            unset = DIRECTIONS[evident]
    select(
        f"Which way is better for {literal(metric.name or '')}",
        f"better-{place}",
        metric.better,
        DIRECTIONS,
        lambda direction: state.change_metric(place, better=direction),
        **{"index": None, "placeholder": unset, "width": 260} | more,
    )


def metric_picker() -> int:
    """The place of the metric to explore. Asks only when there are several."""
    names = {place: metric.name or "" for place, metric in enumerate(state.spec().metrics)}
    if len(names) > 1:
        select("Metric", "focus", state.focus(), names, state.set_focus, width=320)
    return state.focus()


def variant(names: Sequence[str]) -> int:
    """Which of the variants, from 0, a section is about. Asks only when there are several."""
    chosen: int = min(state.kept("variant", 0), len(names) - 1)
    if len(names) > 1:
        keep = partial(state.work().kept.__setitem__, "variant")
        select("Variant", "variant", chosen, dict(enumerate(names)), keep, width=320)
    return chosen


def tabs(name: str, labels: Sequence[str]) -> Sequence[Any]:
    """Tabs whose open one survives a page change. Draw only into the one that is `.open`."""
    chosen = state.kept(name)
    link = bound(
        name, chosen if chosen in labels else labels[0], partial(state.visit().kept.__setitem__, name)
    )
    return st.tabs(labels, **link)
