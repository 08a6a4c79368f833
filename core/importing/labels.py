"""A column as labels or as ids: values that are compared, never added."""

from contextlib import suppress
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Flags, Ints, count_codes
from ..threads import in_parallel
from . import cells, spellings

ROUNDED_ID = r"[0-9](?:[.,][0-9]+)?[Ee]\+[0-9]+"  # what a spreadsheet leaves of a long id
NO_ID = rf"{spellings.MISSING}|\(not set\)|{ROUNDED_ID}"
GAPS = r"[\s\pZ]+"


def read_labels(column: pa.Array, untrusted: Ints) -> pa.DictionaryArray:
    """Each label in its commonest spelling. The `untrusted` rows may share a label, but make none."""
    coded = column if cells.is_coded(column) else column.dictionary_encode("encode")
    text = pc.replace_substring_regex(cells.trimmed(cells.as_text(coded.dictionary)), GAPS, " ")
    if pa.types.is_floating(column.type):
        text = pc.if_else(pc.equal(text, "nan"), "", text)
    codes = np.asarray(coded.indices)
    uses = count_codes(codes, len(text)) - count_codes(codes[untrusted], len(text))
    # Case and a closing full stop do not tell labels apart, nor does the ".0" in "1.0".
    keys = pc.utf8_lower(pc.utf8_normalize(text, "NFKC"))
    keys = pc.replace_substring_regex(keys, r"^(-?[0-9]+)[.,]0{1,2}$|([\pL\pN])\.$", r"\1\2")
    by_use = np.argsort(-uses, kind="stable")
    by_use = by_use[(uses[by_use] > 0) & np.asarray(pc.not_equal(text, ""))[by_use]]
    distinct = keys.take(by_use).unique()
    commonest = by_use[np.asarray(pc.index_in(distinct, keys.take(by_use)))]
    recoded = cells.coded(pc.index_in(keys, distinct), text.take(commonest))
    return recoded.take(coded.indices)


def read_ids(column: pa.Array) -> pa.Array:
    if column.type == pa.int32():
        return column
    if not cells.is_text(column):
        with suppress(pa.ArrowException):  # fails on a fraction, and on a number that int64 cannot keep
            if pa.types.is_floating(column.type):
                column = pc.if_else(cells.is_blank(column) | are_rounded(column), None, column)
            return column.cast(pa.int64())
    text = cells.spellings(column)
    are_digits = pc.all(pc.ascii_is_decimal(text)).as_py()
    if not are_digits:
        are_tidy = in_parallel(lambda part: _tidy_ids(part).equals(part), cells.slices(text))
        if not all(are_tidy):  # a copy of long ids takes much room
            text = pa.concat_arrays(in_parallel(_tidy_ids, cells.slices(text)))
        are_digits = pc.all(pc.ascii_is_decimal(text), min_count=0).as_py()
    if are_digits and not pc.any(pc.not_equal(text.filter(pc.starts_with(text, "0")), "0")).as_py():
        with suppress(pa.ArrowInvalid):
            text = text.cast(pa.int64())
    return cells.spread(column, text)


def _tidy_ids(text: pa.Array) -> pa.Array:
    text = cells.trimmed(text)
    if cells.contains(text, ".0"):
        text = pc.replace_substring_regex(text, r"^(-?[0-9]+)\.0+$", r"\1")
    return pc.if_else(cells.matches(text, NO_ID), None, text)


def are_rounded(column: pa.Array) -> Flags:
    """Which ids have lost digits: to a spreadsheet, or to a floating-point type."""
    if pa.types.is_floating(column.type):
        values = np.asarray(column)
        return np.asarray(np.abs(values) >= 2.0 ** (np.finfo(values.dtype).nmant + 1))
    text = cells.spellings(column) if cells.is_text(column) else None
    if text is None or not any(in_parallel(partial(cells.contains, part="+"), cells.slices(text))):
        return np.zeros(len(column), bool)
    return np.asarray(cells.spread(column, cells.matches(cells.trimmed(text), ROUNDED_ID)))
