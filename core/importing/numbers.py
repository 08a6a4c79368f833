"""A column as numbers. The decimal mark is settled from all the cells, never cell by cell."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Flags, Floats
from ..errors import InputError, Question
from ..reading import DecimalMark
from . import cells, spellings
from .cells import matches

MARKS: dict[DecimalMark, str] = {"point": ".", "comma": ","}
STRAY_SHARE = 0.1  # up to this share of cells may need the other mark, and are unreadable
FIRST_CELLS = 1000  # which as a rule settle the mark
STORED = r"-?[0-9]+\.[0-9]+(?:e[-+][0-9]+)?"  # how the readers of workbooks and records spell a number
CHOICES = {
    "point": "A point: 1,200 is twelve hundred, and 1.200 is just over one",
    "comma": "A comma: 1.200 is twelve hundred, and 1,200 is just over one",
}


@dataclass(frozen=True, eq=False)
class Numbers:
    values: pa.Array  # float64; null where blank or unreadable
    unreadable: Flags
    mark: DecimalMark | None = None  # None when no cell depends on it
    signs: frozenset[str] = frozenset({""})  # currency signs and "%"; "" for bare numbers


def read_numbers(
    column: pa.Array,
    is_written: bool,
    chosen: DecimalMark | None,
    mark_elsewhere: Callable[[], DecimalMark | None],
    describe: Callable[[str, Flags], str],
) -> Numbers:
    """`describe` words a trouble with the column, citing the first of the flagged cells."""
    if pa.types.is_decimal(column.type):
        column = column.cast(pa.string()).cast(pa.float64())  # a direct cast misses the nearest float
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        values = np.asarray(column.cast(pa.float64(), safe=False))
        return Numbers(pa.array(values, from_pandas=True), np.zeros(len(column), bool))
    text, stored = cells.spellings(column), None
    if not is_written:
        is_stored = matches(text, STORED) & ~matches(text, spellings.TWO_WAYS)
        text, stored = pc.if_else(is_stored, "", text), _cast(pc.if_else(is_stored, text, None), ".")

    def cite(trouble: str, pattern: str) -> str:
        return describe(trouble, cells.spread(column, matches(cells.trimmed(text), pattern)))

    bare = _bare(text, ".")
    mark = _settle_mark(text, bare is not None, chosen, mark_elsewhere, cite)
    if bare is not None and mark != "comma":
        values, unreadable, signs = bare, np.zeros(len(text), bool), {""}
    else:
        parts = (_parse(part, MARKS[mark or "point"]) for part in cells.slices(text))
        amounts, flags, seen = zip(*parts, strict=True)
        values, unreadable, signs = np.concatenate(amounts), np.concatenate(flags), set().union(*seen)
    if stored is not None:
        values = np.where(np.isnan(stored), values, stored)
    if unreadable.any() and np.isin(values[~np.isnan(values)], (0, 1)).all():
        for pattern, value in ((spellings.TRUE, 1), (spellings.FALSE, 0)):
            found = matches(cells.trimmed(text), pattern)
            values[found], unreadable[found] = value, False
    unreadable = cells.spread(column, unreadable) if unreadable.any() else np.zeros(len(column), bool)
    return Numbers(
        cells.spread(column, pa.array(values, from_pandas=True)), unreadable, mark, frozenset(signs)
    )


def _settle_mark(
    text: pa.Array,
    is_bare: bool,
    chosen: DecimalMark | None,
    mark_elsewhere: Callable[[], DecimalMark | None],
    cite: Callable[[str, str], str],
) -> DecimalMark | None:
    votes, is_open = count_votes(text, is_bare)
    leading = max(votes, key=votes.__getitem__)
    is_mixed = min(votes.values()) > STRAY_SHARE * sum(votes.values())
    if chosen and votes[leading] and leading != chosen and not is_mixed:
        example = cite(f"has a decimal {leading}", f".*[{MARKS[leading]}](?:[0-9]{{1,2}}|[0-9]{{4,}})\\D*")
        raise InputError(f"{example}. It cannot be read with a decimal {chosen} (--decimal).")
    if not (votes[leading] or is_open):
        return None
    if chosen:
        return chosen
    if is_mixed:
        trouble = cite("mixes decimal points and decimal commas", ".*[0-9],[0-9].*")
    elif mark := leading if votes[leading] else mark_elsewhere():
        return mark
    else:
        trouble = cite("can be read in two ways", spellings.TWO_WAYS)
    raise Question(f"{trouble}. Which is the decimal mark?", "decimal", CHOICES)


def count_votes(text: pa.Array, is_bare: bool = False) -> tuple[dict[DecimalMark, int], bool]:
    """How many cells can have only this decimal mark, and whether any can have either."""
    votes, is_open = dict.fromkeys(MARKS, 0), False
    for part in (text[:FIRST_CELLS], *cells.slices(text[FIRST_CELLS:])):
        if is_bare and not cells.contains(part, "."):
            continue
        part = _tidy(part)
        by_point, by_comma = (
            matches(part, f"{spellings.number(mark, not is_bare)}|{spellings.scientific(mark)}")
            for mark in ".,"
        )
        votes["point"] += int((by_point & ~by_comma).sum())
        votes["comma"] += int((by_comma & ~by_point).sum())
        is_open = is_open or bool(matches(part.filter(by_point & by_comma), spellings.TWO_WAYS).any())
        if is_bare and votes["point"]:  # the usual case: there is no comma to outvote them
            break
    return votes, is_open


def groups_by_commas(column: pa.Array) -> bool:
    """As in 950 beside "1,200": a program that kept the zeros of a decimal would have written "950,000"."""
    text = cells.trimmed(cells.spellings(column))
    has = [
        matches(text, rf"\D*{digits}\D*").any()
        for digits in ("[1-9][0-9]{0,2}", "[0-9]+,[0-9]{2}0", "[0-9]{4,}")
    ]
    return has == [True, True, False]


def _tidy(text: pa.Array) -> pa.Array:
    is_wide = not pc.all(pc.string_is_ascii(text)).as_py() and matches(text, spellings.FULL_WIDTH).any()
    return cells.trimmed(pc.utf8_normalize(text, "NFKC") if is_wide else text)


def _bare(text: pa.Array, mark: str) -> Floats | None:
    """The values, if every cell is blank or a number without dress. Far quicker than any pattern."""
    with suppress(pa.ArrowInvalid):
        return _cast(text, mark)
    return None


def _parse(text: pa.Array, mark: str) -> tuple[Floats, Flags, set[str]]:
    """The values, which cells are unreadable, and the signs seen."""
    if (mark == "." or not cells.contains(text, ".")) and (bare := _bare(text, mark)) is not None:
        return bare, np.zeros(len(text), bool), set() if np.isnan(bare).all() else {""}
    text = _tidy(text)
    values, settled = np.full(len(text), np.nan), matches(text, spellings.number(mark))
    amounts = text.filter(settled)
    signs = _signs(amounts)
    values[settled] = _undress(amounts, mark, signs)
    others: dict[str, Callable[[pa.Array], Floats | float]] = {
        spellings.MISSING: lambda _: np.nan,
        spellings.scientific(mark): lambda found: _cast(pc.replace_substring_regex(found, "[−–]", "-"), mark),
        spellings.DURATION: _seconds,
        spellings.INFINITE: lambda _: np.inf,
        spellings.accounting_zero(): lambda _: 0,
    }
    for pattern, convert in others.items():
        if not settled.all():
            found = matches(text, pattern)
            values[found], settled = convert(text.filter(found)), settled | found
    return values, ~settled, signs


def _cast(text: pa.Array, mark: str) -> Floats:
    pointed = text if mark == "." else pc.replace_substring(text, ",", ".")
    return np.asarray(cells.converted(pointed, pa.float64()))


def _undress(amounts: pa.Array, mark: str, signs: set[str]) -> Floats:
    """Well-formed amounts as numbers: all but the digits and the decimal mark goes."""
    negative = np.asarray(pc.match_substring_regex(amounts, f"[{spellings.MINUS}(]"))
    percent = np.asarray(pc.match_substring(amounts, "%")) if "%" in signs else False
    if any("." in sign for sign in signs):  # the full stop of "kr." is no decimal point
        amounts = pc.replace_substring_regex(amounts, r"\pL\.", "")
    bare = pc.utf8_trim(amounts, "".join(signs).replace(".", "") + spellings.MINUS + "()" + cells.SPACES)
    try:
        values = _cast(pc.replace_substring(bare, "," if mark == "." else ".", ""), mark)
    except pa.ArrowInvalid:  # rarer dress, which takes a far slower pattern
        values = _cast(pc.replace_substring_regex(bare, f"[^0-9{mark}]", ""), mark)
    return np.where(negative, -np.abs(values), values) / np.where(percent, 100, 1)


def _seconds(durations: pa.Array) -> Floats:
    parts = pc.extract_regex(durations, spellings.DURATION).flatten()
    days, hours, minutes, seconds = (np.nan_to_num(_cast(part, ",")) for part in parts[1:])
    return np.where(pc.equal(parts[0], "-"), -1, 1) * (((days * 24 + hours) * 60 + minutes) * 60 + seconds)


def _signs(amounts: pa.Array) -> set[str]:
    """The currency and percent signs among well-formed amounts, and "" if some have none."""
    found, any_sign = set(), f"%|{spellings.currency()}"
    while len(amounts):
        sign = re.search(any_sign, amounts[0].as_py())
        found.add(sign[0] if sign else "")
        if sign:
            amounts = amounts.filter(pc.invert(pc.match_substring(amounts, sign[0])))
        else:
            amounts = amounts.filter(pc.match_substring_regex(amounts, any_sign))
    return found
