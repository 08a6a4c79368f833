"""A column as a few labels, with a code for every row."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..arrays import Ints
from . import cells, names
from .table import Table

SPELLINGS_PER_LABEL = 20


@dataclass(frozen=True, eq=False)
class Labels:
    names: tuple[str, ...]  # in natural order
    codes: Ints  # a place in `names` for every row; -1 for a blank


def label_key(label: str) -> str:
    """Case, spacing and a closing full stop do not tell labels apart, nor does the ".0" in "1.0"."""
    return re.sub(r"^(-?[0-9]+)[.,]0{1,2}$", r"\1", re.sub(r"(?<=\w)\.$", "", names.key(label)))


def read_labels(table: Table, name: str, limit: int) -> Labels | None:
    """Each label in its commonest spelling, or None when there are more than `limit`."""
    parts = [part if cells.is_coded(part) else part.dictionary_encode("encode") for part in table.parts(name)]
    if max(len(part.dictionary) for part in parts) > limit * SPELLINGS_PER_LABEL:
        return None
    spellings = [cells.trimmed(part.dictionary).to_pylist() for part in parts]
    codes = [cells.to_numpy(part.indices) for part in parts]
    uses: Counter[str] = Counter()
    for texts, own, sheet in zip(spellings, codes, table.sheets, strict=True):
        trusted = own[~sheet.overlong] if sheet.overlong.any() else own  # shifted cells make no labels
        for text, count in zip(texts, np.bincount(trusted, minlength=len(texts)), strict=True):
            uses[text] += int(count)
    commonest: dict[str, str] = {}
    for text, count in uses.most_common():
        if count:
            commonest.setdefault(label_key(text), text)
    commonest.pop("", None)
    if len(commonest) > limit:
        return None
    ordered = sorted(commonest, key=names.natural_order)
    places = {key: place for place, key in enumerate(ordered)}
    recoded = [
        np.array([places.get(label_key(text), -1) for text in texts], np.int8)[own]
        for texts, own in zip(spellings, codes, strict=True)
    ]
    shown = [" ".join(commonest[key].split()) for key in ordered]
    return Labels(tuple(shown), np.concatenate(recoded))
