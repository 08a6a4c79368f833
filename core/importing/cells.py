"""Whole-column work on Arrow arrays.

`pyarrow.array`, `pyarrow.scalar` and `Array.to_numpy` each import pandas, which a first visit should not
wait for, so arrays cross between Arrow and NumPy as buffers here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..arrays import Flags, Ints

Cells: TypeAlias = pa.Array  # plain or dictionary-encoded text without nulls, or numbers with nulls
Array = NDArray[Any]

SLICE = 2**17  # cells handled at a time, so that temporary arrays stay small
SPACES = " \0\t\r\n\u00a0\u202f\u2009\u3000\u200b\u200e\u200f\ufeff"


def to_arrow(values: Array) -> Cells:
    if values.dtype == bool:
        return to_arrow(values.view(np.uint8)).cast(pa.bool_())
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def to_numpy(cells: Cells) -> Array:
    """Numbers or flags, read-only. Null numbers become NaN."""
    if cells.null_count or not len(cells):
        return np.asarray(cells.to_numpy(zero_copy_only=False))
    if pa.types.is_boolean(cells.type):
        return to_numpy(cells.cast(pa.uint8())).view(bool)
    return np.from_dlpack(cells)


def from_bytes(data: Array | bytes, offsets: Ints) -> Cells:
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def to_bytes(text: Cells) -> tuple[Array, Ints]:
    """The cells' bytes end to end, and where each cell starts, with the end of the last."""
    _, offsets, data = text.buffers()
    starts = np.frombuffer(offsets, np.int32, len(text) + 1, 4 * text.offset)
    return np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]], starts - starts[0]


def strings(texts: Sequence[str]) -> Cells:
    encoded = [text.encode(errors="replace") for text in texts]
    return from_bytes(b"".join(encoded), np.cumsum([0, *map(len, encoded)]))


def coded(labels: Sequence[str], codes: Ints) -> Cells:
    return pa.DictionaryArray.from_arrays(to_arrow(codes), strings(labels))


def blanks(size: int) -> Cells:
    return coded([""], np.zeros(size, np.int8))


def is_coded(cells: Cells) -> bool:
    return bool(pa.types.is_dictionary(cells.type))


def is_numeric(cells: Cells) -> bool:
    kind = cells.type
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def as_text(cells: Cells) -> Cells:
    text = cells.cast(pa.string())
    return text.fill_null("") if text.null_count else text


def are_figures(text: Cells) -> bool:
    """Whether every cell is blank, or digits and "-./" ending in a digit. Far quicker than any pattern."""
    data, offsets = to_bytes(text)
    if not len(data):
        return True
    if data.min() < ord("-") or data.max() > ord("9"):
        return False
    return bool(data.take(offsets[1:] - 1).min() >= ord("0"))


def has_any(text: Cells, characters: bytes) -> bool:
    data, _ = to_bytes(text)
    return any((data == character).any() for character in characters)


def trimmed(cells: Cells) -> Cells:
    text = as_text(cells)
    return text if are_figures(text) else pc.utf8_trim(text, SPACES)


def texts_at(cells: Cells, rows: Ints | Sequence[int]) -> list[str]:
    return list(trimmed(cells.take(to_arrow(np.asarray(rows, dtype=np.int64)))).to_pylist())


def slices(cells: Cells) -> Iterator[Cells]:
    """The trimmed text, a slice at a time. A dictionary-encoded column gives each spelling once."""
    spellings = cells.dictionary if is_coded(cells) else cells
    for start in range(0, max(len(spellings), 1), SLICE):
        yield trimmed(spellings.slice(start, SLICE))


def spread(cells: Cells, answers: Sequence[Array]) -> Array:
    """Turn one answer for each of `slices(cells)` into an entry for every cell."""
    joined = np.concatenate(answers)
    return joined[to_numpy(cells.indices)] if is_coded(cells) else joined


def each(cells: Cells, function: Callable[[Cells], Array]) -> Array:
    return spread(cells, [function(text) for text in slices(cells)])


def matches(text: Cells, pattern: str) -> Flags:
    """Which cells match the pattern from end to end."""
    return to_numpy(pc.match_substring_regex(text, f"^(?:{pattern})$"))


def matching(cells: Cells, pattern: str) -> Flags:
    """`matches` for a whole column, however it is stored."""
    return each(cells, lambda text: matches(text, pattern))


def matching_words(cells: Cells, pattern: str) -> Flags:
    """`matching` for a pattern that no figure can match, so that columns of figures cost next to nothing."""
    if is_numeric(cells):
        return np.zeros(len(cells), bool)
    return each(
        cells, lambda text: np.zeros(len(text), bool) if are_figures(text) else matches(text, pattern)
    )


def exactly(text: str) -> str:
    """A pattern for this text alone."""
    return "".join(f"\\x{{{ord(character):x}}}" for character in text[:1000])


def is_blank(cells: Cells) -> Flags:
    if is_numeric(cells):
        return to_numpy(cells.is_null(nan_is_null=True))
    return each(cells, lambda text: to_numpy(pc.binary_length(text)) == 0)


def select(cells: Cells, chosen: Flags) -> Cells:
    """The chosen cells, without the dictionary entries that only the others used."""
    kept = cells.filter(to_arrow(chosen))
    if not is_coded(kept):
        return kept
    codes = to_numpy(kept.indices)
    used = np.zeros(len(kept.dictionary), bool)
    used[codes] = True
    renumbered = (np.cumsum(used) - 1).astype(codes.dtype)[codes]
    return pa.DictionaryArray.from_arrays(to_arrow(renumbered), kept.dictionary.filter(to_arrow(used)))


def as_integers(cells: Cells) -> Cells:
    """Text such as ids as integers, in a third of the memory, if writing them gives the same text back."""
    if not pa.types.is_string(cells.type) or not pc.all(pc.ascii_is_decimal(cells)).as_py():
        return cells
    data, offsets = to_bytes(cells)
    lengths = np.diff(offsets)
    if lengths.max() > 18 or ((data[offsets[:-1]] == ord("0")) & (lengths > 1)).any():
        return cells
    return cells.cast(pa.int32() if lengths.max() < 10 else pa.int64())


def release_memory() -> None:
    """Hand freed memory back to the system: Arrow's, and through the system pool, NumPy's too."""
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()


def compact(column: pa.ChunkedArray) -> Cells:
    """One array, with the narrowest codes that its dictionary allows."""
    cells = column.combine_chunks()
    if not is_coded(cells):
        return cells
    narrowest = pa.from_numpy_dtype(np.min_scalar_type(-len(cells.dictionary) - 1))
    return cells.cast(pa.dictionary(narrowest, pa.string()))
