"""A DuckDB of our own, for files. What does not fit in memory goes to a temporary folder."""

import glob
import itertools
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from pathlib import Path

import duckdb
import psutil
from duckdb import DuckDBPyRelation as Relation

from ..importing.limits import MEGABYTE, MEMORY_VARIABLE, Budget
from .duckdb_engine import DuckDB, literal
from .engine import first_line

LEAST_MEMORY = 200 * MEGABYTE


class Embedded(DuckDB):
    def __init__(self) -> None:
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(prefix="trimtab-"))
        self.numbers = itertools.count()  # to name what is stored
        is_set = os.environ.get(MEMORY_VARIABLE)
        memory = Budget.of(None, 0).limit if is_set else psutil.virtual_memory().available / 2
        self.database = duckdb.connect(
            config={
                "temp_directory": str(self.folder / "spilled"),
                "memory_limit": f"{max(memory, LEAST_MEMORY):.0f}B",
                "enable_external_file_cache": False,  # the operating system has one
                "autoinstall_known_extensions": False,
            }
        )
        self.database.execute("SET enable_progress_bar = false")  # it would print into the output
        # Without it, each step of a query reads the files' footers again.
        self.database.execute("SET parquet_metadata_cache = true")
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)

    def kept(self, native: Relation) -> Relation:
        native.create(name := f"kept{next(self.numbers)}")
        return self.database.table(name)

    def explain(self, error: Exception, title: str) -> str:
        if isinstance(error, duckdb.OutOfMemoryException):
            return (
                f"There is too little memory or temporary space for {title}: {first_line(error)} "
                f"{MEMORY_VARIABLE} sets the memory, and TMPDIR the folder."
            )
        return super().explain(error, title)


def paths_literal(paths: Iterable[Path]) -> str:
    """DuckDB would take brackets and stars in a name for a pattern."""
    return f"[{', '.join(literal(glob.escape(str(path.absolute()))) for path in paths)}]"
