"""Frees a visitor's data once they can no longer reconnect.

Streamlit itself would keep it until some other visitor leaves, which may be never.
"""

import asyncio
import gc
from contextlib import suppress

import pyarrow as pa
import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx

from core.data import release_memory

# Arrow's own allocator keeps what finished threads have freed, and every rerun is a thread.
pa.set_memory_pool(pa.system_memory_pool())

_timers: dict[str, asyncio.TimerHandle] = {}


def when_visitor_leaves() -> None:
    _watch()


def _on_disconnect(context: ScriptRunContext | None) -> None:
    if context is None:
        return
    with suppress(RuntimeError):  # no event loop: the cache was cleared by something other than a disconnect
        # Just before the session expires: after that, Streamlit holds it but cannot find it to close it.
        delay = st.get_option("server.disconnectedSessionTTL") - 1
        timer = asyncio.get_running_loop().call_later(delay, _close, context)
        if context.session_id in _timers:
            _timers[context.session_id].cancel()
        _timers[context.session_id] = timer


@st.cache_resource(scope="session", on_release=_on_disconnect, show_spinner=False)
def _watch() -> ScriptRunContext | None:
    return get_script_run_ctx()


def _close(context: ScriptRunContext) -> None:
    del _timers[context.session_id]
    if runtime.get_instance().is_active_session(context.session_id):
        return
    runtime.get_instance().close_session(context.session_id)
    for key in context.session_state.filtered_state:  # the server's loop still refers to the last session
        del context.session_state[key]
    gc.collect()
    release_memory()
