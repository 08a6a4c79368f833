"""The loaded data's results under the visitor's settings, each computed once."""

import time
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TypeVar

import streamlit as st

from core import Analysis, Settings, analyze_recipes
from core.data import release_memory
from core.inference.resampling import Progress
from core.inference.settings import parse_split
from core.outliers.alternatives import sensible_recipes
from core.report.model import Report
from core.studies.methods import Method
from core.studies.scorecard import Score, score_metric
from core.studies.segments import by_segment
from core.studies.sources import Parts, split_difference

from . import state

Answer = TypeVar("Answer")

SECONDS_BEFORE_PROGRESS = 0.4


def computed(doing: str, key: Hashable, compute: Callable[[Progress], Answer]) -> Answer:
    """Like `state.remember`, and shows progress once the work is slow enough to notice."""
    slot, started = st.empty(), time.monotonic()

    def show(done: float) -> None:
        if time.monotonic() - started > SECONDS_BEFORE_PROGRESS:
            slot.progress(min(done, 1.0))

    def run() -> Answer:
        try:
            with slot, st.spinner(f"{doing}…"):
                return compute(show)
        finally:
            slot.empty()
            release_memory()

    return state.remember((doing, key), run)


def settings() -> Settings:
    return replace(state.settings(), split=parse_split(st.session_state.get("split", "")))


def analysis() -> Analysis:
    return _analysed()[0]


def _analysed() -> tuple[Analysis, Report]:
    experiment, recipe, chosen = state.dataset().experiment, state.recipe(), settings()

    def run(progress: Progress) -> tuple[Analysis, Report]:
        # The other methods do not depend on the recipe: they share its draws once, and are then kept.
        others = [] if state.is_remembered(("methods", chosen)) else sensible_recipes(experiment)
        own, *rest = analyze_recipes(experiment, [recipe, *others], chosen, progress)
        return own, Report.of(own, state.remember(("methods", chosen), lambda: tuple(map(Method.of, rest))))

    return computed("Resampling", (recipe, chosen), run)


def report() -> Report:
    """The report as the analyst has set it up, without segments and other metrics."""
    chosen = st.session_state
    return replace(
        _analysed()[1],
        title=chosen.get("title", ""),
        note=chosen.get("note", ""),
        lower_is_better=chosen.get("lower_is_better", False),
    )


def with_segments(base: Report) -> Report:
    loaded, column, fences = (
        state.dataset(),
        st.session_state.get("segment"),
        st.session_state.get("segment_fences"),
    )
    if column is None or column not in loaded.segment_columns:
        return base
    segments = computed(
        "Comparing segments",
        (column, fences, base.recipe, base.settings),
        lambda progress: by_segment(
            loaded.experiment, column, *loaded.segments(column), base.recipe, base.settings, fences, progress
        ),
    )
    return replace(base, segments=segments)


def with_scores(base: Report) -> Report:
    loaded, chosen = state.dataset(), base.settings

    def score(metric: str) -> Score:
        return computed("Scoring metrics", (metric, chosen), lambda _: score_metric(loaded, metric, chosen))

    return replace(
        base,
        scores=tuple(score(name) for name in st.session_state.get("scorecard", ()) if name in loaded.metrics),
    )


def to_share(base: Report) -> Report:
    return with_segments(with_scores(base) if st.session_state.get("share_scorecard") else base)


def parts(variant: int) -> Parts:
    own = analysis()
    return state.remember(("parts", own.recipe, variant), lambda: split_difference(own, variant + 1))
