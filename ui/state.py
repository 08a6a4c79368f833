"""What one visitor has loaded and chosen. It all lives in their session, so visitors share nothing."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import TypeVar

import streamlit as st

from core import Recipe, Settings, suggest
from core.data import Dataset, load_example
from core.outliers.suggest import Suggestion

from . import cleanup

Answer = TypeVar("Answer")

MOST_REMEMBERED = 80
# Choices that name a column or a group, and so mean nothing for another file.
ABOUT_ONE_FILE = ("segment", "scorecard", "share_scorecard", "split", "variant", "date_column", "day_order")


def dataset() -> Dataset:
    """The loaded data; on a first visit, the worked example."""
    cleanup.when_visitor_leaves()
    if "dataset" not in st.session_state:
        st.session_state["dataset"] = load_example()
    loaded: Dataset = st.session_state["dataset"]
    return loaded


def set_dataset(loaded: Dataset) -> None:
    """Load other data. A new file or metric starts from its own suggested recipe."""
    before: Dataset | None = st.session_state.pop("dataset", None)  # popping frees it at once
    st.session_state["dataset"] = loaded
    st.session_state.pop("remembered", None)
    same_file = before is not None and before.table.as_read == loaded.table.as_read
    if before is None or not same_file or _group_names(before) != _group_names(loaded):
        for key in ABOUT_ONE_FILE:
            st.session_state.pop(key, None)
    same_metric = before is not None and same_file and before.experiment.metric == loaded.experiment.metric
    if not (same_metric or has_borrowed_settings()):
        for key in ("recipe", "lower_is_better"):
            st.session_state.pop(key, None)


def _group_names(loaded: Dataset) -> list[str]:
    return [group.name for group in loaded.experiment.groups]


def remember(key: Hashable, compute: Callable[[], Answer]) -> Answer:
    """Compute something about the loaded data once. `key` holds every setting that it depends on."""
    remembered: OrderedDict[Hashable, Answer] = st.session_state.setdefault("remembered", OrderedDict())
    if key not in remembered:
        remembered[key] = compute()
    remembered.move_to_end(key)
    while len(remembered) > MOST_REMEMBERED:
        remembered.popitem(last=False)
    return remembered[key]


def is_remembered(key: Hashable) -> bool:
    return key in st.session_state.get("remembered", ())


def suggestion() -> Suggestion:
    return remember("suggestion", lambda: suggest(dataset().experiment))


def recipe() -> Recipe:
    return st.session_state.get("recipe") or suggestion().recipe


def set_recipe(chosen: Recipe | None) -> None:
    """None goes back to the suggested recipe."""
    st.session_state["recipe"] = chosen
    st.session_state.pop("borrowed", None)


def settings() -> Settings:
    chosen: Settings = st.session_state.get("settings", Settings())
    return chosen


def borrow_settings(chosen: Recipe, borrowed: Settings, lower_is_better: bool) -> None:
    """Take a shared report's settings. They stay through uploads, until the visitor picks a recipe."""
    st.session_state.update(recipe=chosen, settings=borrowed, lower_is_better=lower_is_better, borrowed=True)


def has_borrowed_settings() -> bool:
    return "borrowed" in st.session_state
