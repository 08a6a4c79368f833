"""One table, whose columns are given a type when they are asked for."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Flags, Ints
from ..reading import Reading
from . import cells, dates, names, numbers, spellings
from .numbers import Numbers
from .profiles import Profile
from .sheet import Sheet

SAMPLE_SIZE = 500
ROUNDED_ID = r"[0-9](?:[.,][0-9]{1,8})?E\+[0-9]+"  # what a spreadsheet leaves of a long id
NO_ID = rf"{spellings.MISSING}|\(not set\)|{ROUNDED_ID}"


@dataclass(frozen=True)
class Skipped:
    line: int
    kind: Literal["title", "header", "total", "note"]
    text: str


class Table:
    def __init__(self, sheet: Sheet, reading: Reading) -> None:
        self._sheet, self._reading = sheet, reading
        self._profiles: dict[str, Profile] = {}
        self.file, self.sheet, self.title = sheet.file, sheet.name, sheet.title
        self.upload: str = sheet.file.partition("/")[0]
        self.names, self.size = sheet.names, sheet.size
        self.has_header = sheet.header is not None
        self.encoding: str | None = "utf-8" if sheet.separator else None
        self.skipped = (
            *(Skipped(int(line), "title", "") for line in sheet.titles),
            *(Skipped(int(line), "total", "") for line in sheet.asides),
        )

    def profile(self, name: str) -> Profile:
        if name not in self._profiles:
            sample = self._draw(name, np.arange(self.size))
            if sample.total() < SAMPLE_SIZE / 10 < self.size / 10:
                sample = self._draw(name, np.flatnonzero(~self.is_blank(name)))
            self._profiles[name] = Profile(sample)
        return self._profiles[name]

    def _draw(self, name: str, rows: Ints) -> Counter[str]:
        drawn = np.random.default_rng(0).choice(rows, min(len(rows), SAMPLE_SIZE), replace=False)
        return Counter(filter(None, cells.trimmed(self.text(name, drawn)).to_pylist()))

    def numbers(self, name: str) -> Numbers:
        return numbers.read_numbers(self._sheet, name, self._reading.decimal)

    def moments(self, name: str) -> pa.Array:
        days = dates.read_dates(self._sheet, name, self._reading.day_first)
        return pa.array(days).cast(pa.timestamp("us"))

    def labels(self, name: str) -> pa.DictionaryArray:
        coded = cells.trimmed(self._sheet.column(name)).dictionary_encode()
        texts, codes = coded.dictionary.to_pylist(), coded.indices.to_numpy()
        uses = np.bincount(codes[~self._sheet.overlong], minlength=len(texts))
        keys = [re.sub(r"^(-?[0-9]+)[.,]0{1,2}$|(?<=\w)\.$", r"\1", names.key(text)) for text in texts]
        commonest: dict[str, str] = {}
        for index in np.argsort(-uses, kind="stable"):
            if uses[index] and keys[index]:
                commonest.setdefault(keys[index], " ".join(texts[index].split()))
        places = {key: place for place, key in enumerate(commonest)}
        recoded = pa.array([places.get(key) for key in keys], pa.int32()).take(coded.indices)
        return pa.DictionaryArray.from_arrays(recoded, pa.array(list(commonest.values()), pa.string()))

    def ids(self, name: str) -> pa.Array:
        column = self._sheet.column(name)
        if pa.types.is_signed_integer(column.type):
            return column.cast(pa.int64())
        text = pc.replace_substring_regex(cells.trimmed(column), r"^([0-9]+)\.0$", r"\1")
        return pc.if_else(cells.matches(text, NO_ID), None, text)

    def rounded_ids(self, name: str) -> int:
        return int(cells.matching_words(self._sheet.column(name), ROUNDED_ID).sum())

    def text(self, name: str, rows: Ints | None = None) -> pa.Array:
        column = self._sheet.column(name)
        return cells.as_text(column if rows is None else column.take(rows))

    def is_blank(self, name: str) -> Flags:
        return cells.is_blank(self._sheet.column(name))

    def place(self, row: int) -> str:
        return f"line {self._sheet.lines[row]}"

    def preview(self, size: int = 100) -> pa.Table:
        return pa.table({name: self.text(name, np.arange(min(size, self.size))) for name in self.names})
