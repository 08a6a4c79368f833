"""Bytes as UTF-8 text, and the separator between its cells."""

import codecs
import io
import re
from itertools import takewhile

from ..errors import InputError, Question
from ..formats import quoted
from . import spellings
from .limits import MEGABYTE

# A table of figures gives chardet so little to go on that it takes the £ of Windows-1252 for the Ł of 1250
# or the Ј of 1251. So 1250 must be asked for, and 1251 is a candidate only where whole words are not Latin.
NO_LATIN_WORD = rb"[\xc0-\xff]{4}"
DETECTED = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "gb18030", "cp949"),
)
SAMPLE_BYTES = 200_000
SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"  # stands in for the separator of a lone column
QUOTED = r'"[^"]*"'


def decode(content: bytes, chosen: str | None) -> tuple[bytes, str]:
    """The text in UTF-8, and the name of the encoding that it had."""
    import chardet

    telling = content[:SAMPLE_BYTES] if content.isascii() else content  # more of the same would add nothing
    known = (*DETECTED, "cp1251") if re.search(NO_LATIN_WORD, telling[:MEGABYTE]) else DETECTED
    name = chosen or chardet.detect(telling, max_bytes=len(content), include_encodings=known)["encoding"]
    if name is None:
        raise InputError("It is not a table: expected CSV or other text, Excel, Parquet or JSON Lines.")
    if not chosen and name in ("ascii", "utf-8"):
        return content, name
    text = io.BytesIO()
    try:
        with io.TextIOWrapper(io.BytesIO(content), name, "strict" if chosen else "replace", "") as reader:
            while piece := reader.read(MEGABYTE):
                text.write(piece.encode())
    except UnicodeError:
        raise InputError(f"It is not {name} text. Choose another encoding (--encoding).") from None
    except LookupError, ValueError:
        raise InputError(f"{quoted(name)} is no encoding. Try utf-8, utf-16 or windows-1252.") from None
    return text.getvalue().removeprefix(codecs.BOM_UTF8), name.lower()


def first_lines(text: bytes, count: int) -> list[str]:
    """The first rows as lines: a quoted cell is cut short, and loses its line breaks."""
    head = text[:MEGABYTE].decode(errors="replace")
    cell = r'"(?<![^,;\t| \r\n]")((?:[^"]|"")*+)(?:"|\Z)'
    flat = re.sub(
        cell, lambda found: '"' + re.sub(r'["\r\n]', " ", found[1][:80]) + '"', head, count=20 * count
    )
    return re.split(r"\r\n?|\n", flat, maxsplit=count)[:count]


def find_separator(lines: list[str], is_tabbed: bool) -> str | Question:
    """A question, when commas could equally part two columns or be the decimal marks of one."""
    if declared := re.fullmatch(r'"?sep=([!#-~ \t])"?\s*', lines[0]):
        return declared[1]
    lines = [line for line in lines if line.strip()]
    body = [line for line in lines if not line.startswith("#")] or lines
    bare = [re.sub(QUOTED, "x", line) for line in body]
    shares = {mark: sum(mark in line for line in bare) / len(bare) for mark in SEPARATORS}
    found = [mark for mark, share in shares.items() if share and share >= max(shares.values()) / 2]
    if found in ([], [","]) and (separator := _separator_of_numbers(body, is_tabbed)):
        return separator
    if len(found) > 1:
        import clevercsv

        sample = "\n".join(line[:2000] for line in body[:3] + body[3:][-20:]).replace("\0", "")
        dialect = clevercsv.Detector().detect(sample, delimiters=found)
        if dialect and dialect.delimiter:
            # Commas also stand inside numbers, so they yield to a separator that is on as many lines.
            rivals = [mark for mark in found if mark != "," and shares[mark] >= max(shares[","], 0.9)]
            return rivals[0] if dialect.delimiter == "," and rivals else str(dialect.delimiter)
    if found:
        return max(reversed(found), key=shares.__getitem__)
    widths = {len(line.split()) for line in bare[-20:]}
    return " " if len(widths) == 1 and widths != {1} else NO_SEPARATOR


def _separator_of_numbers(lines: list[str], is_tabbed: bool) -> str | Question | None:
    """None unless most lines could each be one number."""
    whole = [re.sub(f"^{QUOTED}$", lambda found: found[0][1:-1], line.strip()).strip() for line in lines]
    numbers = list(filter(spellings.is_number, whole))
    first = whole.index(numbers[0]) if numbers else 0
    if not numbers or len(numbers) < 0.6 * sum(not spellings.is_missing(line) for line in whole[first:]):
        return None
    split = [line for line in numbers if "," in line]
    if not split or any(re.fullmatch('"[^"]*,[^"]*"', line) for line in lines[first:]):
        # Only a program that parts cells by commas puts quotes around them.
        return "," if split else NO_SEPARATOR
    # Two columns have a pair on each line, until the second column ends.
    pairs = list(takewhile(lambda line: re.fullmatch("-?[0-9]*,[0-9.]*", line), numbers))
    are_pairs = pairs == split and (len(pairs) == len(numbers) or 2 <= len(pairs) <= len(numbers) - 2)
    header = re.sub(QUOTED, "x", lines[first - 1]) if first else ""
    names_two = re.search(r",(?!\s)", header)
    if 1 < header.count(",") == split[0].count(",") or (names_two and are_pairs and not is_tabbed):
        return ","
    is_open = (
        (names_two and pairs == numbers) if is_tabbed else (names_two or (pairs == numbers and not first))
    )
    if not is_open:
        return NO_SEPARATOR
    return Question(
        f"A line such as {quoted(split[0])} could be one number or two columns. Which is the decimal mark?",
        "decimal",
        {"comma": "A comma: each line is one number", "point": "A point: commas part the columns"},
    )
