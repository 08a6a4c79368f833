"""What the browser's tab remembers when a reload, or a long time offline, ends the visit."""

import secrets
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass

import msgspec
import streamlit as st

from . import internals

SECONDS_TO_ANSWER = 5


@dataclass(frozen=True)
class Memo:
    title: str  # of the visitor's own data
    digest: str = ""  # tells the very same file
    names: tuple[str, ...] = ()  # of its columns
    analysis: str = ""  # as it is saved; empty if it was only guessed
    is_unasked: bool = False  # whether the analysis says "finished" merely because the data was old
    is_remote: bool = False

    @property
    def way_back(self) -> str:
        return "Choose it again" if self.is_remote else "Upload it again"


def _visit() -> str:
    def begin() -> str:
        token = secrets.token_hex(16)
        internals.free_after_leaving(token)
        return token

    return internals.own("visit token", begin)


def exchange(memo: Callable[[], Memo | None], on_hearing: Callable[[Memo], None]) -> None:
    """Call on every run. Hears, once, what an earlier visit left in this tab; then leaves `memo` there."""
    has_heard = "heard tab" in st.session_state
    said = st.session_state.get("unseen-tab", {}).get("earlier")
    if not has_heard and isinstance(said, dict) and said.get("to") == _visit():
        if "visit" in said:
            internals.free_if_gone(str(said["visit"]))  # so that the same file fits again
            on_hearing(_read(said))
        has_heard = st.session_state["heard tab"] = True
    own = memo()
    internals.script(
        "tab",
        key="unseen-tab",
        data={"visit": _visit(), "hasHeard": has_heard, "keep": own and asdict(own)},
        on_earlier_change=lambda: None,
        on_reconnected_change=lambda: None,
    )
    if not has_heard and st.context.url:
        _await_answer()


def _read(said: dict[str, object]) -> Memo:
    try:
        return msgspec.convert(said, Memo)
    except msgspec.ValidationError:  # left by another version
        return Memo("Your file")


def _await_answer() -> None:
    """Draw nothing yet, as the example must not stand in for lost data. The answer stops this run."""
    deadline = st.session_state.setdefault("tab deadline", time.monotonic() + SECONDS_TO_ANSWER)
    while time.monotonic() < deadline and "heard tab" not in st.session_state:  # a point where runs stop
        time.sleep(0.02)
