"""The query that counts values by bin."""

from collections.abc import Sequence

import narwhals as nw
import numpy as np

from ..arrays import Flags, Ints
from ..guessing.remote import Found, RemoteStack
from ..preparing.expressions import Frame
from .rounding import Rounded, Scale

FINE_STEPS = 2000  # values that share a bin differ by 0.05% at most


def binned(
    stack: RemoteStack,
    frame: Frame,
    keys: Sequence[str],
    scales: dict[str, Scale],
    more: Sequence[str] = (),
    unbinned: Sequence[str] = (),
) -> Found:
    """The "rows", and each figure's sum and ends, in the order of the keys, the bins and any `more`."""
    for name, scale in scales.items():
        frame = scale.binned(stack.table, frame, name)
    figures = [
        getattr(nw.col(name), how)().alias(f"{name}_{how}")
        for name in (*scales, *unbinned)
        for how in ("sum", "min", "max")
    ]
    keys = [*keys, *(f"{name}_bin" for name in scales), *more]
    found = stack.run(frame.group_by(keys).agg(*figures, rows=nw.len()))
    return among(found, np.lexsort([found[key] for key in reversed(keys)]))


def among(found: Found, chosen: Flags | Ints) -> Found:
    return {name: column[chosen] for name, column in found.items()}


def bins_of(found: Found, name: str = "value") -> Rounded:
    figures = (found[f"{name}_{how}"].astype(float) for how in ("sum", "min", "max"))
    return Rounded(found["rows"].astype(np.int64), *figures)
