"""Settings of the server process for which Streamlit has no option."""

import ctypes
import platform
import sys
from functools import cache

from starlette.formparsers import MultiPartParser

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


@cache
def configure() -> None:
    # Uploads over 1 MB would pass through a temporary file. Streamlit's own size limit still holds.
    MultiPartParser.spool_max_size = sys.maxsize

    # Each rerun has a thread of its own, and glibc would keep up to 64 MB of freed arrays for each.
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, 4 * 2**20)
        libc.mallopt(M_TRIM_THRESHOLD, 16 * 2**20)
