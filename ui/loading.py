"""Loading data into the session. New data replaces the old only once it has been read without a doubt."""

import hashlib
from dataclasses import replace
from typing import Any, Literal

from core import InputError
from core.data import Question, changed, load, load_example
from core.importing import Source, Upload, release_memory
from core.preparing.visitors import StaleVisitors
from core.remote import Opened, RemoteTable, Unreachable
from core.saved import from_toml
from core.spec import Spec

from . import borrowing, carrying, memory, running, state, tab
from .offers import MOST_METRICS, RESAMPLE_COUNTS
from .state import Attempt, Work


def meet_tab() -> None:
    """Hear what this tab had loaded before the visit began, and tell it what it has now."""

    def hear(earlier: tab.Memo) -> None:
        if not has_own_data():
            state.visit().lost = earlier

    tab.exchange(_earlier, hear)


def has_own_data() -> bool:
    work = state.visit().work
    return work is not None and not work.dataset.example


def _earlier() -> tab.Memo | None:
    visit = state.visit()
    if has_own_data():
        return carrying.memo(state.dataset(), state.work().digest, state.work().origin != "guessed")
    if visit.pending and not visit.lost and not visit.pending.source.example:
        return tab.Memo(visit.pending.source.title, is_remote=isinstance(visit.pending.source, RemoteTable))
    return visit.lost


def open_uploads(uploads: list[Upload]) -> None:
    """Data, a saved analysis, or both. The list is emptied."""
    analyses = [upload for upload in uploads if upload.name.lower().endswith(".toml")]
    if analyses[1:]:
        raise InputError("Upload one saved analysis at a time.")
    saved = _within_limits(from_toml(analyses[0].content)) if analyses else None
    uploads[:] = [upload for upload in uploads if upload not in analyses]
    if uploads:
        digest = ".".join(sorted(hashlib.sha256(file.content).hexdigest() for file in uploads))
        open_source(_used_up(uploads), digest, saved)
    elif saved and (state.visit().pending or has_own_data()):
        _try(replace(current(), spec=saved, origin="saved"))
    else:
        state.visit().saved = saved


def _used_up(uploads: list[Upload]) -> Source:
    """The files' bytes are let go, as the work on their rows needs the room."""
    source = memory.read(uploads)
    uploads.clear()
    return source


def _within_limits(spec: Spec) -> Spec:
    if spec.settings.resamples > max(RESAMPLE_COUNTS) or len(spec.metrics) > MOST_METRICS:
        raise InputError(
            f"The app takes up to {max(RESAMPLE_COUNTS):,} resamples and {MOST_METRICS} metrics. "
            "Run this analysis with the command, or ask for fewer."
        )
    return spec


def open_source(source: Opened, digest: str, saved: Spec | None = None, events: Opened | None = None) -> None:
    visit, earlier = state.visit(), _earlier()
    if saved := saved or visit.saved:
        _try(Attempt(source, saved, events, origin="saved", digest=digest))
    elif earlier and not visit.borrowed and (kept := carrying.carried(earlier, source, digest)):
        _try(Attempt(source, _within_limits(kept), events, origin="kept", digest=digest))
    else:
        _try(Attempt(source, Spec(), events, digest=digest))


def open_example(name: str) -> None:
    visit = state.visit()
    visit.work, visit.pending, visit.lost = Work(load_example(name)), None, None
    if visit.borrowed:
        state.borrow(visit.borrowed)


def current() -> Attempt:
    """The data that waits, or else the loaded data."""
    return state.visit().pending or state.attempt(state.spec())


def choose(**changes: Any) -> None:
    """Change choices of the data that waits, or else of the loaded data."""
    if waiting := state.visit().pending:
        retry(changed(waiting.spec, **changes))
    else:
        state.set_spec(changed(state.spec(), **changes))


def retry(spec: Spec) -> None:
    waiting = current()
    _try(replace(waiting, spec=spec, origin="chosen" if waiting.origin == "guessed" else waiting.origin))


def start_afresh() -> None:
    state.visit().saved = None
    _try(replace(current(), spec=Spec(), origin="guessed", uncounted=()))


def discard_pending() -> None:
    state.visit().pending = None


def add_file(kind: Literal["events", "visitors"], uploads: list[Upload]) -> None:
    second, tried = _used_up(uploads), current()
    events, visitors = (second, None) if kind == "events" else (None, second)
    _try(
        replace(tried, spec=changed(tried.spec, joined=kind, visitors=None), events=events, visitors=visitors)
    )


def remove_file() -> None:
    _try(replace(current(), spec=Spec(settings=state.spec().settings), events=None, visitors=None))


def _try(tried: Attempt) -> None:
    visit = state.visit()
    try:
        loaded = memory.admitted(load(tried.source, tried.spec, events=tried.events, visitors=tried.visitors))
    except Unreachable:  # no choice would help
        raise
    except StaleVisitors as stale:
        uncounted = replace(tried.spec, visitors=None, visitors_for_rows=None)
        state.wait(replace(tried, spec=uncounted, uncounted=stale.groups), stale)
        return
    except InputError as trouble:
        if answer := _borrowed_answer(trouble):
            _try(replace(tried, spec=changed(tried.spec, **answer)))
        else:
            state.wait(tried, trouble)
        return
    finally:
        release_memory()
    visit.pending = None
    if visit.work and visit.work.dataset.source is tried.source:
        state.set_dataset(loaded)
        if tried.origin != "chosen":
            visit.work.origin, visit.work.loan = tried.origin, None
        return
    earlier = _earlier() if tried.origin == "kept" else None
    if tried.origin in ("guessed", "chosen") or (earlier and earlier.is_unasked):
        loaded = loaded.with_spec(running.on_load(loaded))
    visit.work = Work(loaded, tried.origin, tried.digest)
    if visit.borrowed and tried.origin != "saved":
        state.borrow(visit.borrowed)
    visit.lost = visit.saved = visit.borrowed = None


def _borrowed_answer(trouble: InputError) -> dict[str, Any]:
    shared = state.visit().borrowed
    if shared and isinstance(trouble, Question):
        answer = borrowing.answers(shared).get(trouble.field)
        if answer is not None and answer in trouble.options:
            return {trouble.field: answer}
    return {}
