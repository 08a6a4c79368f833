"""What the browser's tab remembers when a reload, or a long time offline, ends the visit."""

import secrets
from dataclasses import asdict, dataclass

import streamlit as st

from . import internals


@dataclass(frozen=True)
class Memo:
    title: str  # of the visitor's own data
    analysis: str  # as it is saved


def _visit() -> str:
    if "visit" not in st.session_state:
        st.session_state["visit"] = secrets.token_hex(16)
        internals.free_after_leaving(st.session_state["visit"])
    visit: str = st.session_state["visit"]
    return visit


def recall() -> Memo | None:
    """What an earlier visit in this tab left, once the browser has said."""
    earlier = st.session_state.get("unseen-tab", {}).get("earlier")
    if not isinstance(earlier, dict) or earlier.get("to") != _visit():
        return None
    internals.free_if_gone(str(earlier.get("visit")))  # so that the same file fits again
    return Memo(str(earlier.get("title")), str(earlier.get("analysis")))


def remember(memo: Memo | None, has_heard: bool) -> None:
    """Call on every run. With None the tab forgets, but never before the server has heard what it held."""
    data = {"visit": _visit(), "hasHeard": has_heard, "keep": memo and asdict(memo)}
    internals.script("tab", key="unseen-tab", data=data, on_earlier_change=lambda: None)
