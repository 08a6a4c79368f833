"""Whole-column work on text, which is plain or dictionary-encoded, and has "" in place of null."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Flags
from ..threads import in_parallel

SLICE = 2**17  # cells handled at a time, so that temporary arrays stay small
SPACES = " \0\t\r\n\x1a\u00a0\u202f\u2009\u3000\u200b\u200e\u200f\ufeff"


def is_coded(cells: pa.Array) -> bool:
    return bool(pa.types.is_dictionary(cells.type))


def is_text(cells: pa.Array) -> bool:
    return is_coded(cells) or cells.type == pa.string()


def as_text(cells: pa.Array) -> pa.Array:
    return cells.cast(pa.string()).fill_null("")


def spellings(cells: pa.Array) -> pa.Array:
    """The text to work on: a dictionary-encoded column gives each spelling once. `spread` is the way back."""
    return as_text(cells.dictionary if is_coded(cells) else cells)


def spread(cells: pa.Array, answers: Any) -> Any:
    """One answer for each of `spellings(cells)`, in NumPy or Arrow, as one for each cell."""
    if not is_coded(cells):
        return answers
    return (
        answers[np.asarray(cells.indices)] if isinstance(answers, np.ndarray) else answers.take(cells.indices)
    )


def trimmed(text: pa.Array) -> pa.Array:
    return pc.utf8_trim(text, SPACES)


def slices(text: pa.Array) -> Iterator[pa.Array]:
    for start in range(0, max(len(text), 1), SLICE):
        yield text.slice(start, SLICE)


def matches(text: pa.Array, pattern: str) -> Flags:
    """Which cells match the pattern from end to end."""
    return np.asarray(pc.match_substring_regex(text, f"^(?:{pattern})$"))


def contains(text: pa.Array, part: str) -> bool:
    return bool(pc.any(pc.match_substring(text, part)).as_py())


def converted(text: pa.Array, kind: pa.DataType) -> pa.Array:
    """Blanks become null. Raises `ArrowInvalid` if another cell is not of this kind."""
    is_blank = is_empty(text)
    filled = pc.if_else(is_blank, None, text) if is_blank.true_count else text
    filled[:100].cast(kind)  # to fail early, as a cast goes on past a failure
    return pa.concat_arrays(in_parallel(lambda part: part.cast(kind), slices(filled)))


def leads_with_digit(text: pa.Array) -> pa.BooleanArray:
    return pc.and_(pc.greater_equal(text, "0"), pc.less(text, ":"))


def among_words(cells: pa.Array, test: Callable[[pa.Array], Any]) -> Flags:
    """Run a test that no cell with a leading digit can pass, so that figures cost next to nothing."""

    def tested(text: pa.Array) -> Flags:
        are_figures = not leads_with_digit(text).false_count
        return np.zeros(len(text), bool) if are_figures else np.asarray(test(trimmed(text)))

    passes = np.concatenate(in_parallel(tested, slices(spellings(cells))))
    return np.asarray(spread(cells, passes)) if passes.any() else np.zeros(len(cells), bool)


def is_empty(text: pa.Array) -> pa.Array:
    return pc.equal(text, "")


def is_blank(cells: pa.Array) -> Flags:
    if is_text(cells):
        return among_words(cells, is_empty)
    return np.asarray(cells.is_null(nan_is_null=True))


def coded(codes: Any, labels: pa.Array | Sequence[str]) -> pa.DictionaryArray:
    """With the narrowest codes that the labels allow."""
    narrowest = pa.from_numpy_dtype(np.min_scalar_type(-len(labels) - 1))
    return pa.DictionaryArray.from_arrays(pa.array(codes).cast(narrowest), pa.array(labels, pa.string()))


def repeat(text: pa.ChunkedArray) -> bool:
    """Judged by the first cells."""
    first = text.slice(0, 1000)
    return 2 * len(first.unique()) < len(first)


def compact(text: pa.ChunkedArray) -> pa.Array:
    """One array, dictionary-encoded if its cells repeat."""
    if not repeat(text):
        return text.combine_chunks()
    encoded = text.dictionary_encode().combine_chunks()
    return coded(encoded.indices, encoded.dictionary)


def without_unused(cells: pa.Array) -> pa.Array:
    """Drop the spellings that no cell has, such as the header's, so that they are no evidence."""
    if not is_coded(cells):
        return cells
    used = np.zeros(len(cells.dictionary), bool)
    used[np.asarray(cells.indices)] = True
    if used.all():
        return cells
    return coded(np.maximum(np.cumsum(used) - 1, 0), cells.dictionary.filter(used)).take(cells.indices)


def shortened(cells: pa.Array, length: int) -> pa.Array:
    """The start of each cell's text, without unfolding a long one that repeats."""
    if is_coded(cells):  # these may be a few cells of a column with a million spellings
        own = cells.indices.dictionary_encode()
        cells = pa.DictionaryArray.from_arrays(own.indices, cells.dictionary.take(own.dictionary))
    start = pc.utf8_slice_codeunits(spellings(cells), 0, length)
    return spread(cells, start).fill_null("")


def release_memory() -> None:
    """Hand freed memory back to the system: Arrow's, and through the system pool, NumPy's too."""
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()
