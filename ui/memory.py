"""One memory budget for all visitors together, so that no upload can take the server down."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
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
DOWNLOAD_BYTES_PER_ROW = 18  # flags, treated values and their places, beside the file itself
BUDGET_PER_TURN = 300 * MEGABYTE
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
_reading = threading.Lock()  # an upload has all the room while it is read, so other claims wait for it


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


@cache
def turns() -> threading.Semaphore:
    """Resamples take some 50 MB whatever the data's size, so only a few visitors' are drawn at a time."""
    return threading.Semaphore(max(budget() // BUDGET_PER_TURN, 2))


def largest_upload() -> int:
    """In megabytes. A file is in memory twice while it arrives, and then beside its columns."""
    return max((budget() - IDLE_SERVER) // 3 // MEGABYTE, 1)


def _free(held: int = 0, promised: int = 0) -> int:
    """Loaded data counts at what it will cost once analysed, or at what it takes now if that is more.

    Work may leave out its own bytes that are `held` already, and those that were `promised` to it.
    """
    with _counting:
        costs = IDLE_SERVER + sum(source.cost + extra for source, extra in _sources.items())
        return budget() - max(costs - promised, psutil.Process().memory_info().rss - held) - sum(_reserved)


def room(held: int = 0) -> int:
    """What may be taken for good. Some is always left for other visitors."""
    free = _free(held)
    return max(free - LEFT_FOR_OTHERS, free // 2, 0)


@contextmanager
def reserved(size: int, available: Callable[[], int] = room, refusal: str = FULL) -> Iterator[None]:
    with _reading, _counting:
        if size > available():
            raise InputError(refusal)
        _reserved.append(size)
    try:
        yield
    finally:
        with _counting:
            _reserved.remove(size)


def for_download(loaded: Dataset, is_zipped: bool) -> AbstractContextManager[None]:
    """Nothing is analysed meanwhile, so the download may use what was promised for that."""
    sources = [each for each in (loaded.source, loaded.events) if isinstance(each, Source)]
    held = sum(source.nbytes for source in sources)
    loaded.make_room()
    return reserved(
        (held if is_zipped else 3 * held) + DOWNLOAD_BYTES_PER_ROW * loaded.size,
        lambda: _free(promised=sum(source.cost for source in sources) - held),
        "This server has too little memory free for so large a download. "
        "Download the flagged rows, or save the analysis and run it on your own computer.",
    )


def admitted(loaded: Dataset) -> Dataset:
    """A source's cost covers one metric, and the others are charged for.

    Those that nobody asked for give way where there is no room. The rest are refused.
    """
    metrics, each = loaded.spec.metrics, loaded.size * METRIC_BYTES_PER_ROW
    if loaded.source not in _sources or _sources[loaded.source] == (len(metrics) - 1) * each:
        return loaded  # an example, typed counts, or nothing new
    with _reading, _counting:
        count = min(len(metrics), 1 + (room() + _sources[loaded.source]) // each)
        if count < min(len(loaded.asked.metrics), len(metrics)):
            raise InputError(f"This server has too little memory free for so many metrics. {ADVICE}")
        _sources[loaded.source] = (count - 1) * each
    if count == len(metrics):
        return loaded
    return replace(loaded.with_spec(replace(loaded.spec, metrics=metrics[:count])), asked=loaded.asked)


def has_room_for_a_metric(loaded: Dataset) -> bool:
    """An upload that is being read has claimed all the room, but only for the moment."""
    is_charged = loaded.source in _sources and not _reading.locked()
    return not is_charged or loaded.size * METRIC_BYTES_PER_ROW <= room()


def read(uploads: Sequence[Upload]) -> Source:
    """One upload is read at a time, since each may take all the room there is."""
    with _reading:
        allowed = room(held=sum(len(upload.content) for upload in uploads))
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
