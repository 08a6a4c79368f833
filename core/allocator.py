"""Settings of glibc's allocator, for a process that is Trimtab's own. Elsewhere they do nothing."""

import ctypes
import platform
import sys
from enum import IntEnum


class Setting(IntEnum):
    """From glibc's malloc.h; see mallopt(3)."""

    TRIM_THRESHOLD = -1
    MMAP_THRESHOLD = -3
    ARENA_MAX = -8


def tune(setting: Setting, value: int) -> None:
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(setting, value)
