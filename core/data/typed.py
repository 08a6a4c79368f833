"""Visitors and conversions, typed into a form."""

from collections.abc import Iterable

import pyarrow as pa

from ..checks import check_number
from ..errors import InputError
from ..guessing.stack import label_key
from ..importing import Source, from_frame
from ..spec import MOST_COUNTED


def typed_counts(groups: Iterable[tuple[str, int, int]]) -> Source:
    """From each group's label, visitors and conversions."""
    rows = [(str(label).strip(), visitors, conversions) for label, visitors, conversions in groups]
    if len(rows) < 2 or len({label_key(label) for label, _, _ in rows} - {""}) < len(rows):
        raise InputError("Give at least two groups, each with a name of its own.")
    for label, visitors, conversions in rows:
        check_number(f"The visitors of {label}", visitors, 2, MOST_COUNTED, whole=True)
        check_number(f"The conversions of {label}", conversions, 0, visitors, whole=True)
    table = [{"group": label, "visitors": int(own), "conversions": int(won)} for label, own, won in rows]
    return from_frame(pa.Table.from_pylist(table), "the typed counts")
