"""Files that are too large to load, and folders of parts."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import unquote

from ..errors import InputError
from ..formats import counted, listed
from ..importing import Source, names
from ..importing.files import CLUTTER, PARQUET
from ..reading import Reading
from . import text_files
from .embedded import Embedded
from .parquet_files import FILE_COLUMN, ParquetFiles
from .staging import Staging
from .table import RemoteTable, check_is_typed

HIVE_BLANK = "__HIVE_DEFAULT_PARTITION__"
MOST_NAMED = 3


def can_read(paths: Sequence[Path]) -> bool:
    return all(
        path.is_dir() or _is_parquet(path) or (path.is_file() and text_files.is_ordinary(path))
        for path in paths
    )


def read_large(engine: Embedded, paths: Sequence[Path], reading: Reading) -> RemoteTable:
    """One table. With several paths, a column says which each row is from."""
    given = [path.resolve().name for path in paths]
    title = listed(given) if len(given) <= MOST_NAMED else counted(len(given), "file")
    labels = names.unique([name.removesuffix(".gz").rsplit(".", 1)[0] for name in given]) if paths[1:] else ()
    with engine.asking(title):
        parts = [(part, place) for place, path in enumerate(paths) for part in _parts(path)]
        shown = [str(part.relative_to(paths[place].parent)) for part, place in parts]
        kinds = {_is_parquet(part): name for (part, _), name in zip(parts, shown, strict=True)}
        if len(kinds) > 1:
            raise InputError(
                f"{kinds[True]} is Parquet and {kinds[False]} is not, so they are not one table."
            )
        if True in kinds:
            check_is_typed(reading, title)
            files = ParquetFiles(
                engine, [part for part, _ in parts], [labels[at] for _, at in parts if labels]
            )
            files.check_alike(shown)
            return RemoteTable(engine, files.rows(), title, parts=labels, spread=files.spread)
        staging, of_pieces = Staging(engine), []
        for (part, place), name in zip(parts, shown, strict=True):
            if not text_files.is_ordinary(part):
                raise InputError(f"Cannot read {name}. The parts of a table must be CSV or Parquet.")
            for piece in text_files.pieces(engine, part, name, reading):
                staging.add(piece, _partition(part.relative_to(paths[place]).parts[:-1]))
                of_pieces.append(place)
        return _staged(engine, staging, title, labels, [labels[place] for place in of_pieces if labels])


def read_loaded(engine: Embedded, source: Source, reading: Reading) -> RemoteTable:
    """A small table, put beside the large one that it is joined with."""
    staging = Staging(engine)
    with engine.asking(source.title):
        for table in source.tables(reading):
            staging.add(table, {})
        return _staged(engine, staging, source.title)


def _staged(
    engine: Embedded, staging: Staging, title: str, parts: Sequence[str] = (), labels: Sequence[str] = ()
) -> RemoteTable:
    if not staging.paths:
        raise InputError(f"Cannot read {title}. It has no rows of data.")
    files = ParquetFiles(engine, staging.paths, labels)
    shown = names.unique([FILE_COLUMN, *staging.names])[1:] if parts else staging.names
    faults = {
        own: staging.faults[name]
        for own, name in zip(shown, staging.names, strict=True)
        if name in staging.faults
    }
    return RemoteTable(engine, files.rows(), title, parts=parts, faults=faults, spread=files.spread)


def _is_parquet(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(PARQUET)) == PARQUET


def _parts(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = {part.relative_to(path).as_posix(): part for part in sorted(path.rglob("*")) if part.is_file()}
    if any(re.match(r"_delta_log/|\.hoodie/|metadata/.*\.metadata\.json$", name) for name in found):
        raise InputError(
            f"{path} is a Delta, Hudi or Iceberg table, whose files may hold deleted rows. "
            "Read it with Spark or Ibis, or export it."
        )
    if any(name.startswith("_temporary/") for name in found):
        raise InputError(f"{path} is still being written, or its export failed: it holds _temporary.")
    parts = [part for name, part in found.items() if not re.search(CLUTTER, name) and part.stat().st_size]
    if not parts:
        raise InputError(f"The folder {path} holds no data file.")
    return parts


def _partition(folders: Iterable[str]) -> dict[str, str | None]:
    """The columns that folders such as `variant=B` stand for. For Parquet, DuckDB reads them itself."""
    pairs = (map(unquote, folder.split("=", 1)) for folder in folders if "=" in folder)
    return {name: None if value == HIVE_BLANK else value for name, value in pairs}
