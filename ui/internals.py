"""Every use of what Streamlit does not promise to keep, with the scripts in `browser/`.

The browser tests exercise each part, and `requirements.txt` allows only the version that passed them.
"""

import ctypes
import gc
import platform
import sys
import threading
import time
from collections.abc import Callable, Iterator, MutableMapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState
from streamlit.typing import UploadedFile

Value = TypeVar("Value")

BROWSER = Path(__file__).parent / "browser"
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
SECONDS_BETWEEN_SWEEPS = 1


@cache
def configure() -> None:
    """Settings of the server process for which Streamlit has no option."""
    # Uploads over 1 MB would pass through a temporary file. Streamlit's own size limit still holds.
    MultiPartParser.spool_max_size = sys.maxsize

    # Each rerun has a thread of its own, and glibc would keep up to 64 MB of freed arrays for each.
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, 4 * 2**20)
        libc.mallopt(M_TRIM_THRESHOLD, 16 * 2**20)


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
    context = get_script_run_ctx()
    assert context is not None
    return context.session_state._state


class _Session(MutableMapping[str, Any]):
    def __getitem__(self, key: str) -> Any:
        return _state()[key]

    def __setitem__(self, key: str, value: Any) -> None:
        _state()[key] = value

    def __delitem__(self, key: str) -> None:
        del _state()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(_state())

    def __len__(self) -> int:
        return len(_state())


def session() -> MutableMapping[str, Any]:
    """The session's state. Unlike `st.session_state`, using it never stops a run that has been overtaken."""
    return _Session()


def own(key: str, make: Callable[[], Value]) -> Value:
    """The session's value under `key`, made on first use."""
    if key not in session():
        session()[key] = make()
    value: Value = session()[key]
    return value


def take(file: UploadedFile) -> bytes:
    """The upload's bytes, which Streamlit would hold until the visit ends. Its chat input frees them so."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
    with file:
        return file.getvalue()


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
    import pyarrow as pa  # a reader of a link needs none of the file readers

    # Arrow's own allocator keeps what finished threads have freed, and every rerun is a thread.
    pa.set_memory_pool(pa.system_memory_pool())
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
    from core.data import release_memory  # a reader of a link needs none of the file readers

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
