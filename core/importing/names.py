"""Names of columns, files and labels: when two are the same."""

import unicodedata

INDEX = "index"  # for the row numbers that pandas and R write without a name


def key(text: str) -> str:
    """The same for spellings that differ only in case, spacing or the encoding of accents."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def unique(names: list[str]) -> tuple[str, ...]:
    """Number the repeats: "value", "value (2)"."""
    seen: dict[str, str] = {}
    for name in names:
        candidate, number = name, 1
        while key(candidate) in seen:
            number += 1
            candidate = f"{name} ({number})"
        seen[key(candidate)] = candidate
    return tuple(seen.values())
