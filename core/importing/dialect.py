"""Bytes as UTF-8 text, and the separator between its cells."""

from __future__ import annotations

import codecs
import re

from ..errors import InputError
from ..formats import quoted
from . import limits, spellings

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"  # stands in for the separator of a lone column
SPACE = " "


def as_utf8(content: bytes) -> bytes:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    encoding = chardet.detect(content, encoding_era=era, max_bytes=len(content))["encoding"]
    if encoding is None:
        raise InputError("It is not a table: expected CSV or other text, Excel, Parquet or JSON Lines.")
    if codecs.lookup(encoding).name in ("ascii", "utf-8"):
        return content
    pieces = (content[start : start + limits.MEGABYTE] for start in range(0, len(content), limits.MEGABYTE))
    return b"".join(text.encode() for text in codecs.iterdecode(pieces, encoding, errors="replace"))


def find_separator(lines: list[str], is_tabbed: bool) -> str:
    """The separator of these first lines. `is_tabbed` says that a comma alone does not part two numbers."""
    if declared := re.fullmatch(r'"?sep=([ -~\t])"?\s*', lines[0]):
        return declared[1]
    lines = [line for line in lines if line.strip()]
    body = [line for line in lines if not line.startswith("#")] or lines
    bare = [re.sub(r'"[^"]*"', "x", line) for line in body]
    shares = {mark: sum(mark in line for line in bare) / len(bare) for mark in SEPARATORS}
    found = [mark for mark, share in shares.items() if share and share >= max(shares.values()) / 2]
    if found in ([], [","]) and _is_lone_column(lines, is_tabbed):
        # Only a program that parts cells by commas puts quotes around them.
        quotes_commas = any(re.fullmatch(r'"[^"]*[0-9],[0-9][^"]*"', line) for line in body)
        return "," if quotes_commas and not found else NO_SEPARATOR
    if len(found) > 1:
        import clevercsv

        sample = "\n".join(line[:2000] for line in body[:3] + body[3:][-20:])
        dialect = clevercsv.Detector().detect(sample, delimiters=found)
        if dialect and dialect.delimiter:
            # Commas also stand inside numbers, so they yield to a separator that is on as many lines.
            rivals = [mark for mark in found if mark != "," and shares[mark] >= max(shares[","], 0.9)]
            return rivals[0] if dialect.delimiter == "," and rivals else str(dialect.delimiter)
    if found:
        return max(reversed(found), key=shares.__getitem__)
    widths = {len(line.split()) for line in bare[-20:]}
    return SPACE if len(widths) == 1 and widths != {1} else NO_SEPARATOR


def _is_lone_column(lines: list[str], is_tabbed: bool) -> bool:
    whole = [line.strip().removeprefix('"').removesuffix('"').strip() for line in lines]
    is_number = [spellings.is_number(line) for line in whole]
    if not any(is_number):
        return False
    first = is_number.index(True)
    rest = [line for line in whole[first:] if not spellings.is_missing(line)]
    if sum(map(spellings.is_number, rest)) < 0.6 * len(rest):
        return False
    if first:
        return not re.search(r",(?!\s)", re.sub(r'"[^"]*"', "x", lines[first - 1]))
    if not is_tabbed and all(re.fullmatch(r"-?[0-9]+,[0-9.]+", line.strip()) for line in lines):
        raise InputError(
            f"A line such as {quoted(whole[0])} could be one number or two columns. "
            "Add a first line with the name of each column."
        )
    return True
