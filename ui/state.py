"""What one visitor has loaded and chosen. It all lives in their session, so visitors share nothing."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar

from core import Recipe, Settings, suggest
from core.data import Dataset, load_example
from core.outliers.suggest import Suggestion

from . import internals, tab

Answer = TypeVar("Answer")

MOST_REMEMBERED = 80
# Choices that name a column or a group, and so mean nothing for another file.
ABOUT_ONE_FILE = ("segment", "scorecard", "share_scorecard", "split", "variant", "date_column", "day_order")


def _session() -> dict[str, Any]:
    return internals.session()  # type: ignore[return-value]


def meet_tab() -> None:
    if "heard" not in _session() and (memo := tab.recall()):
        _session()["heard"] = True
        if dataset().table.example:
            _session()["lost"] = memo
    table = _session()["dataset"].table if "dataset" in _session() else None
    own = tab.Memo(table.title, "") if table and not table.example else None
    tab.remember(lost() or own, "heard" in _session())


def lost() -> tab.Memo | None:
    return _session().get("lost")


def dataset() -> Dataset:
    """The loaded data; on a first visit, the worked example."""
    if "dataset" not in _session():
        _session()["dataset"] = load_example()
    loaded: Dataset = _session()["dataset"]
    return loaded


def set_dataset(loaded: Dataset) -> None:
    """Load other data. A new file or metric starts from its own suggested recipe."""
    before: Dataset | None = _session().pop("dataset", None)  # popping frees it at once
    _session()["dataset"] = loaded
    _session().pop("remembered", None)
    _session().pop("lost", None)
    same_file = before is not None and before.table.as_read == loaded.table.as_read
    if before is None or not same_file or _group_names(before) != _group_names(loaded):
        for key in ABOUT_ONE_FILE:
            _session().pop(key, None)
    if not same_file:
        for key in ("title", "note"):
            _session().pop(key, None)
    same_metric = before is not None and same_file and before.experiment.metric == loaded.experiment.metric
    if not (same_metric or has_borrowed_settings()):
        for key in ("recipe", "lower_is_better"):
            _session().pop(key, None)
        _session()["settings"] = replace(settings(), quantile=None)


def _group_names(loaded: Dataset) -> list[str]:
    return [group.name for group in loaded.experiment.groups]


def remember(key: Hashable, compute: Callable[[], Answer]) -> Answer:
    """Compute something about the loaded data once. `key` holds every setting that it depends on."""
    remembered: OrderedDict[Hashable, Answer] = _session().setdefault("remembered", OrderedDict())
    if key not in remembered:
        remembered[key] = compute()
    remembered.move_to_end(key)
    while len(remembered) > MOST_REMEMBERED:
        remembered.popitem(last=False)
    return remembered[key]


def is_remembered(key: Hashable) -> bool:
    return key in _session().get("remembered", ())


def suggestion() -> Suggestion:
    return remember("suggestion", lambda: suggest(dataset().experiment))


def recipe() -> Recipe:
    return _session().get("recipe") or suggestion().recipe


def set_recipe(chosen: Recipe | None) -> None:
    """None goes back to the suggested recipe."""
    _session()["recipe"] = chosen
    _session().pop("borrowed", None)


def settings() -> Settings:
    chosen: Settings = _session().get("settings", Settings())
    return chosen


def borrow_settings(chosen: Recipe, borrowed: Settings, lower_is_better: bool) -> None:
    """Take a shared report's settings. They stay through uploads, until the visitor picks a recipe."""
    _session().update(
        {"recipe": chosen, "settings": borrowed, "lower_is_better": lower_is_better, "borrowed": True}
    )


def has_borrowed_settings() -> bool:
    return "borrowed" in _session()
