"""The loaded data's results, each computed once, with progress while that is slow."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from core.importing import release_memory
from core.report.assembler import Assembler
from core.report.model import Report

from . import state

SECONDS_BEFORE_PROGRESS = 0.4


@contextmanager
def working(doing: str) -> Iterator[Assembler]:
    slot, started = st.empty(), time.monotonic()

    def show(done: float) -> None:
        if time.monotonic() - started > SECONDS_BEFORE_PROGRESS:
            slot.progress(min(done, 1.0), f"{doing}…")

    try:
        with slot, st.spinner(f"{doing}…"):
            yield Assembler(state.dataset(), state.cache(), show)
    finally:
        slot.empty()
        release_memory()


def report() -> Report:
    with working("Resampling") as assembler:
        return assembler.report(state.note())
