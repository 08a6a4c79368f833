"""Decides where a table and its events are worked on: in memory if they fit, else where they are."""

import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..importing import Source, TooLarge, from_frame, limits, read_files, release_memory
from ..reading import Reading
from ..threads import in_parallel
from .natives import from_native, is_remote
from .passwords import URL
from .table import RemoteTable, check_is_typed

Opened = Source | RemoteTable
MOST_READ_AT_ONCE = 128 * limits.MEGABYTE  # as reading takes three times a file's size for a moment


def open_tables(given: Any, events: Any, reading: Reading) -> tuple[Opened, Opened | None]:
    """Each is a path or several, a data frame, or a table of DuckDB, Ibis or Spark."""
    both = [given] if events is None else [given, events]
    if any(map(is_remote, both)):
        tables: Sequence[Opened] = _where_they_are(both, reading)
    else:
        read = partial(_loaded_or_paths, reading=reading)
        is_small = sum(_size(_paths(each) or []) for each in both) <= MOST_READ_AT_ONCE
        found = in_parallel(read, both) if is_small else [*map(read, both)]
        loaded = [each for each in found if isinstance(each, Source)]
        tables = loaded if len(loaded) == len(found) else _on_duckdb(found, reading)
    return tables[0], None if events is None else tables[1]


def open_small(given: Any, reading: Reading) -> Source:
    if isinstance(given, Source):
        return given
    if is_remote(given):
        raise InputError("Give the visitors as numbers, a file or a data frame in memory.")
    return read_files(paths, reading) if (paths := _paths(given)) is not None else from_frame(given)


def _where_they_are(both: list[Any], reading: Reading) -> list[RemoteTable]:
    tables = [from_native(each) for each in both if is_remote(each)]
    if len(tables) < len(both) or not tables[0].is_beside(tables[-1]):
        raise InputError("The users and their events must be tables of one connection, to be joined there.")
    check_is_typed(reading, tables[0].title)
    return tables


def _paths(given: Any) -> list[Path] | None:
    several = given if isinstance(given, tuple | list) else [given]
    if not all(isinstance(each, str | os.PathLike) for each in several):
        return None
    if any(re.match(URL, str(each)) for each in several):  # not repeated here, as it may hold a password
        raise InputError(
            "A URL is no file. For a database, use --connect URL --table NAME, or an Ibis table."
        )
    return list(map(Path, several))


def _size(paths: list[Path]) -> int:
    return sum(path.stat().st_size for path in paths if path.is_file())


def _loaded_or_paths(given: Any, reading: Reading) -> Source | list[Path]:
    """Whatever can be loaded is: that copes with any mess, and keeps every value exact."""
    paths = _paths(given)
    if paths is None:
        return open_small(given, reading)
    if any(path.is_dir() for path in paths):
        return paths
    if (_size(paths) > limits.FILE_BYTES or len(paths) > limits.FILES) and _can_read_large(paths):
        return paths
    try:
        return read_files(paths, reading)
    except TooLarge:
        if not _can_read_large(paths):
            raise
    release_memory()
    return paths


def _can_read_large(paths: list[Path]) -> bool:
    from .files import can_read  # a small file should not wait for DuckDB to be imported

    return can_read(paths)


def _on_duckdb(found: list[Source | list[Path]], reading: Reading) -> list[RemoteTable]:
    from .embedded import Embedded
    from .files import read_large, read_loaded

    engine = Embedded()
    return [
        read_loaded(engine, each, reading) if isinstance(each, Source) else read_large(engine, each, reading)
        for each in found
    ]
