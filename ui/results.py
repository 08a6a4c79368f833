"""The loaded data's results, worked out beside the page so that an unrelated click does not restart them."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core.importing import release_memory
from core.report.assembler import Assembler
from core.report.model import Report

from . import internals, memory, state

SECONDS_BETWEEN_UPDATES = 0.4


class _Overtaken(Exception):
    """The analysis was changed while it was being worked out."""


class _Job:
    def __init__(self, work: Callable[[Assembler], Any]) -> None:
        self.done, self.is_wanted = 0.0, True
        worker = ThreadPoolExecutor(1)
        assembler = Assembler(state.dataset(), state.cache(), self._note)
        # A database may keep its visitor waiting for minutes, which must not hold up the others.
        turn = nullcontext() if state.dataset().is_remote else memory.turns()
        self.future: Future[Any] = worker.submit(self._in_turn, turn, partial(work, assembler))
        worker.shutdown(wait=False)

    def _in_turn[Result](self, turn: AbstractContextManager[object], work: Callable[[], Result]) -> Result:
        with turn:
            self._note(0.0)
            return work()

    def _note(self, done: float) -> None:
        if not self.is_wanted:
            raise _Overtaken
        self.done = min(done, 1.0)


def computed[Result](doing: str, what: Hashable, work: Callable[[Assembler], Result]) -> Result:
    """`what` tells this work from other work on the same analysis. `work` must not use the session."""
    jobs: dict[tuple[Hashable, Hashable], _Job] = internals.own("jobs", dict)
    analysis = state.cache(), replace(state.spec(), title="")
    for key, other in list(jobs.items()):
        if key[0] != analysis:
            other.is_wanted = False
            jobs.pop(key, None)
    if (job := jobs.get((analysis, what))) is None:
        job = jobs[analysis, what] = _Job(work)
        job.future.add_done_callback(lambda _: jobs.pop((analysis, what), None))

    slot, was_slow = st.empty(), False
    while wait([job.future], SECONDS_BETWEEN_UPDATES).not_done:
        slot.progress(job.done, f"{doing}…")
        was_slow = True
    slot.empty()
    if was_slow:
        release_memory()
    result: Result = job.future.result()
    return result


def report() -> Report:
    found = computed("Resampling", "report", Assembler.report)
    return replace(found, title=state.spec().title, note=state.note())
