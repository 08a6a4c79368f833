"""Every use of what Streamlit does not promise to keep, with the scripts in `browser/`.

The browser tests exercise each part, and `requirements.txt` allows only the version that passed them.
"""

import asyncio
import gc
import io
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import streamlit as st
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartParser
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send
from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState
from streamlit.typing import UploadedFile

from core import InputError
from core.allocator import Setting, tune
from core.importing import release_memory

from . import memory

BROWSER = Path(__file__).parent / "browser"
SECONDS_BETWEEN_SWEEPS = 1
PASSED_OVER = b"\0passed over for want of memory\0"
PIECE_BYTES = 2**20

_parse, _respond = MultiPartParser.parse, Response.__call__


@cache
def configure() -> None:
    """Settings of the server process for which Streamlit has no option."""
    # Uploads over 1 MB would pass through a temporary file. Streamlit's own size limit still holds.
    MultiPartParser.spool_max_size = sys.maxsize
    MultiPartParser.parse = _parse_within_budget  # type: ignore[method-assign, assignment]
    Response.__call__ = _respond_in_pieces  # type: ignore[method-assign, assignment]

    # Arrow's own allocator keeps what finished threads have freed, and every rerun is a thread.
    pa.set_memory_pool(pa.system_memory_pool())

    # Each rerun has a thread of its own, and glibc would keep up to 64 MB of freed arrays for each.
    tune(Setting.MMAP_THRESHOLD, 4 * 2**20)
    tune(Setting.TRIM_THRESHOLD, 16 * 2**20)


async def _parse_within_budget(parser: MultiPartParser) -> FormData:
    """A file that does not fit is passed over as it arrives. `take` refuses the marker left for it."""
    size = int(parser.headers.get("content-length", 0))
    try:
        with ExitStack() as claim:  # Streamlit copies the file once. The server must not wait for the room.
            await asyncio.to_thread(claim.enter_context, memory.reserved(2 * size))
            return await _parse(parser)
    except InputError:
        async for _ in parser.stream:
            pass
        return FormData([("file", UploadFile(io.BytesIO(PASSED_OVER), filename="file"))])


async def _respond_in_pieces(response: Response, scope: Scope, receive: Receive, send: Send) -> None:
    """A download that is sent whole is copied several times on its way to the socket."""

    async def send_pieces(message: Message) -> None:
        body = message.get("body", b"")
        for start in range(0, len(body) or 1, PIECE_BYTES):
            piece = {"body": body[start : start + PIECE_BYTES], "more_body": start + PIECE_BYTES < len(body)}
            await send({**message, **piece} if len(body) > PIECE_BYTES else message)

    await _respond(response, scope, receive, send_pieces)


@cache
def _source(name: str) -> str:
    return (BROWSER / name).read_text(encoding="utf-8")


def style() -> None:
    st.html(f"<style>{_source('page.css')}</style>")


def script(name: str, **mounting: Any) -> Any:
    """Run `browser/<name>.js` in the page, now and whenever its data changes."""
    component = st.components.v2.component(name, js=_source(f"{name}.js"), isolate_styles=False)
    return component(width="content", **mounting)


def _state() -> SessionState:
    """Unlike `st.session_state`, using this never stops a run that has been overtaken."""
    context = get_script_run_ctx()
    assert context is not None
    return context.session_state._state


def value_of(key: str) -> Any:
    return _state()[key]


def own[Value](key: str, make: Callable[[], Value]) -> Value:
    """The session's value under `key`, made on first use."""
    if key not in _state():
        _state()[key] = make()
    value: Value = _state()[key]
    return value


def take(files: list[UploadedFile]) -> list[tuple[str, bytes]]:
    """Each name and content, which Streamlit would hold all visit long. Its chat input frees them so."""
    context, taken = get_script_run_ctx(), []
    for file in files:
        if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
        with file:
            taken.append((file.name, file.getvalue()))
    if any(content == PASSED_OVER for _, content in taken):
        raise InputError(memory.FULL)
    return taken


@dataclass
class _Watched:
    session_id: str
    state: SessionState
    last_seen: float


_watched: dict[str, _Watched] = {}


def free_after_leaving(visit: str) -> None:
    """Streamlit would keep a departed visitor's data until some other visitor leaves, which may be never."""
    context = get_script_run_ctx()
    if context and st.context.url:  # a browser is connected
        _watched[visit] = _Watched(context.session_id, _state(), time.monotonic())
        _start_sweeping()


@cache
def _start_sweeping() -> None:
    threading.Thread(target=_sweep, name="trimtab-sweeper", daemon=True).start()


def _sweep() -> None:
    while True:
        time.sleep(SECONDS_BETWEEN_SWEEPS)
        for visit, watched in list(_watched.items()):
            if runtime.get_instance().is_active_session(watched.session_id):
                watched.last_seen = time.monotonic()
            elif time.monotonic() - watched.last_seen > st.get_option("server.disconnectedSessionTTL"):
                free_if_gone(visit)


def free_if_gone(visit: str) -> None:
    watched = _watched.get(visit)
    if watched is None or (server := runtime.get_instance()).is_active_session(watched.session_id):
        return
    _watched.pop(visit, None)
    watched.state.clear()
    watched.state._new_widget_state.widget_metadata.clear()  # callbacks refer to the data
    server.uploaded_file_mgr.remove_session_files(watched.session_id)
    server.media_file_mgr.clear_session_refs(watched.session_id)
    for _ in ("marks a download", "deletes it"):
        server.media_file_mgr.remove_orphaned_files()
    gc.collect()
    release_memory()
