"""Hands arrays to the expressions, which Arrow runs, and takes NumPy arrays back."""

from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..arrays import Flags, Ints
from ..importing import release_memory
from .expressions import Frame


def frame(**columns: Any) -> Frame:
    """NaN and NaT become null."""
    arrays = {
        name: pa.array(own, from_pandas=True) if isinstance(own, np.ndarray) else own
        for name, own in columns.items()
    }
    return nw.from_native(pa.table(arrays)).lazy()


def collect(result: Frame) -> dict[str, NDArray[Any]]:
    table = result.collect().to_native()
    release_memory()  # the hash tables of a join or a grouping are larger than its result
    return {name: table[name].to_numpy() for name in table.column_names}


def positions(chosen: Flags) -> Ints:
    return np.flatnonzero(chosen).astype(np.int32)


def dense_codes(values: Ints) -> Ints:
    """Codes from 0 in order of first appearance, so that no result depends on how ids are spelled."""
    return pa.array(values).dictionary_encode().indices.to_numpy()
