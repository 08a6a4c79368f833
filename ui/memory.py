"""One memory budget for all visitors together, so that no upload can take the server down."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

import psutil

from core import InputError
from core.data import Dataset
from core.importing import Source, TooLarge, Upload, read_table, release_memory
from core.importing.limits import MEMORY_VARIABLE, SMALLER

MEGABYTE = 10**6
COMMUNITY_CLOUD = 690 * MEGABYTE  # all that it promises, although its containers' limit is 2.7 GB
LARGEST_SMALL_HOST = 4000 * MEGABYTE
IDLE_SERVER = 250 * MEGABYTE  # with every page's libraries imported
METRIC_BYTES_PER_ROW = 32  # its values, their rows, and both sorted copies
LEFT_FOR_OTHERS = 40 * MEGABYTE
CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")

ADVICE = (
    "On your own computer Trimtab takes far more. If you have other data loaded, "
    "reloading this page frees it and keeps its analysis."
)
FULL = f"This server has too little memory free for that. {SMALLER} {ADVICE}"

_sources: WeakKeyDictionary[Source, int] = WeakKeyDictionary()  # with what its further metrics take
_reserved: list[int] = []
_counting = threading.RLock()
_reading = threading.Lock()


@cache
def budget() -> int:
    """Bytes for the whole server."""
    if stated := os.environ.get(MEMORY_VARIABLE):
        if not stated.isdecimal():
            raise InputError(f"{MEMORY_VARIABLE} must be a whole number of megabytes, such as 2000.")
        return int(stated) * MEGABYTE
    most = min([psutil.virtual_memory().total, *_container_limits()])
    return min(most, COMMUNITY_CLOUD) if most <= LARGEST_SMALL_HOST else most // 2


def _container_limits() -> Iterator[int]:
    """The limits of this process's control group and of those above it, in cgroup versions 2 and 1."""
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else ():
        own = Path(line.split(":", 2)[2].lstrip("/"))
        for group in (own, *own.parents):
            for file in (
                CGROUPS / group / "memory.max",
                CGROUPS / "memory" / group / "memory.limit_in_bytes",
            ):
                if file.exists() and (limit := file.read_text().strip()).isdecimal():
                    yield int(limit)


def largest_upload() -> int:
    """In megabytes. A file is in memory twice while it arrives, and then beside its columns."""
    return max((budget() - IDLE_SERVER) // 3 // MEGABYTE, 1)


def room() -> int:
    """What one more piece of work may take. Loaded data counts at what it will cost once analysed."""
    with _counting:
        promised = IDLE_SERVER + sum(source.cost + extra for source, extra in _sources.items())
        free = budget() - max(promised, psutil.Process().memory_info().rss) - sum(_reserved)
    return max(free - LEFT_FOR_OTHERS, free // 2, 0)


@contextmanager
def reserved(size: int) -> Iterator[None]:
    with _counting:
        if size > room():
            raise InputError(FULL)
        _reserved.append(size)
    try:
        yield
    finally:
        with _counting:
            _reserved.remove(size)


def admit(loaded: Dataset) -> None:
    """A source's cost covers one metric. Charge for the others, or refuse them."""
    extra = (len(loaded.spec.metrics) - 1) * loaded.size * METRIC_BYTES_PER_ROW
    with _counting:
        if loaded.source not in _sources:  # an example, or typed counts
            return
        if extra - _sources[loaded.source] > room():
            raise InputError(f"This server has too little memory free for so many metrics. {ADVICE}")
        _sources[loaded.source] = extra


def read(uploads: Sequence[Upload]) -> Source:
    """One upload is read at a time, since each may take all the room there is."""
    with _reading:
        allowed = room()
        with _counting:
            _reserved.append(allowed)
        try:
            source = read_table(uploads, memory=allowed)
            with _counting:
                _sources[source] = 0
            return source
        except TooLarge as refusal:
            raise InputError(f"{refusal} {ADVICE}") from None
        finally:
            with _counting:
                _reserved.remove(allowed)
            release_memory()
