"""What the visitor has asked for and the app has yet to do.

Streamlit stops a run, callbacks included, as soon as the next click arrives. So a callback only notes
the action, and the top of every run carries out whatever is still noted. An action draws nothing and
leaves `st.session_state` alone, as either would let it be stopped halfway.
"""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from core import InputError

from . import internals
from .text import literal


@dataclass
class Inbox:
    waiting: deque[tuple[str, Callable[[], object]]] = field(default_factory=deque)
    refusals: dict[str, str] = field(default_factory=dict)  # by the key of the widget
    clicked: set[str] = field(default_factory=set)  # the copy and download buttons yet to be served
    lock: threading.Lock = field(default_factory=threading.Lock)  # a stopped run may still be at work


def inbox() -> Inbox:
    return internals.own("inbox", Inbox)


def callback(key: str, action: Callable[[Any], object]) -> Callable[[], None]:
    """Passes the value of the widget `key` to `action`. The widget is drawn next, under its refusal."""
    show_refusal(key)
    return lambda: inbox().waiting.append((key, partial(action, internals.value_of(key))))


def show_refusal(key: str) -> None:
    if refusal := inbox().refusals.get(key):
        st.error(literal(refusal), icon=":material/error:")


def carry_out() -> None:
    own, slot = inbox(), st.empty()
    if not own.waiting and not own.lock.locked():
        return
    with slot, st.spinner("Reading…"), own.lock:
        if own.waiting:
            own.refusals.clear()
        while own.waiting:
            key, action = own.waiting.popleft()
            try:
                action()
            except InputError as problem:
                own.refusals[key] = f"{problem} Nothing has changed."
