"""Numbers as a reader sees them."""

from collections.abc import Iterable, Sequence

# A link keeps this many significant digits. Every figure is rounded to them before it is shown,
# so the analyst's screen and the link's cannot differ in a last digit.
KEPT_DIGITS = 7
WORDS_FROM = 1e7  # larger numbers are written in millions, billions and trillions
SMALLEST_SHOWN_P = 0.001


def kept(value: float) -> float:
    return float(f"{value:.{KEPT_DIGITS}g}") + 0.0


def number(value: float, digits: int = 4, *, signed: bool = False, words_from: float = WORDS_FROM) -> str:
    """About `digits` significant digits, with thousands separators and a true minus sign."""
    value = kept(value)
    size = abs(value)
    if size == 0:
        return "0"
    if not 1e-5 <= size < 1e15:
        text = f"{size:.{digits - 1}e}"
    elif size >= words_from:
        unit, name = next(
            scale for scale in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")) if size >= scale[0]
        )
        text = f"{number(size / unit, digits)} {name}"
    elif size >= WORDS_FROM:
        text = f"{float(f'{size:.{digits}g}'):,.0f}"
    else:
        exponent = int(f"{size:.{digits - 1}e}".partition("e")[2])
        decimals = 0 if size == int(size) else max(0, digits - 1 - exponent)
        text = f"{size:,.{decimals}f}"
    return ("−" if value < 0 else "+" if signed else "") + text


def percent(share: float, digits: int = 3, *, signed: bool = False) -> str:
    scaled = kept(kept(share) * 100)
    return number(scaled, digits if abs(scaled) >= 1 else max(digits - 1, 2), signed=signed) + "%"


def p_value(p: float) -> str:
    return f"< {SMALLEST_SHOWN_P}" if kept(p) < SMALLEST_SHOWN_P else f"{kept(p):.3f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def ordinal(value: float) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(int(value) % 10, "th")
    return f"{value:g}{ending if value == int(value) and int(value) % 100 not in (11, 12, 13) else 'th'}"


def from_percent(typed: float) -> float:
    return typed / 100


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def group_label(name: str) -> str:
    """A group's name for use in a sentence, where a bare "2" would read as a figure."""
    return f"Group {name}" if name.replace(".", "", 1).isdecimal() else name


def quoted(text: str, width: int = 60) -> str:
    """A cell or name, short and printable enough for a message."""
    shown = "".join(character if character.isprintable() else " " for character in text[:width])
    return f'"{shown}…"' if len(text) > width else f'"{shown}"'


def listing(names: Iterable[str], limit: int = 12) -> str:
    names = list(names)
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(map(quoted, names[:limit])) + rest
