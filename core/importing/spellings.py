"""How people and programs write numbers and missing values. Each pattern suits both `re` and Arrow."""

import re
import unicodedata
from functools import cache

MISSING = (
    r"(?i:|na|n/a|n\.a\.|#n/a|#nv|<na>|-?nan|nat|null|\(null\)|none|nil|missing|undefined|\\n|[-–—.?]|--)"
)
TRUE = r"(?i:true|yes|y|t|wahr|ja|vrai|oui|sí|si|sim|verdadero|истина|да)"
FALSE = r"(?i:false|no|n|f|falsch|nein|faux|non|não|falso|ложь|нет)"
INFINITE = r"(?i:[-+−]?(?:inf|infinity|∞))"
NO_NUMBER = "[0-9][-/:][0-9]|[a-z]{4}|,[A-Za-z]"  # spares compiling the long patterns for dates and words
FULL_WIDTH = ".*[０-９].*"  # as East Asian keyboards type digits
MINUS = "-−–"
GAP = "[ \u00a0\u202f\u2009]"
# Fits either decimal mark: a thousand times apart.
TWO_WAYS = r"[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9]*"
DURATION = (  # as spreadsheets and pandas write one
    r"(?P<sign>-?)(?:(?P<days>[0-9]+) days?,? )?"
    r"(?P<hours>[0-9]+):(?P<minutes>[0-5][0-9]):(?P<seconds>[0-6][0-9](?:[.,][0-9]+)?)"
)
# Signs that babel's English data lacks.
LOCAL_CURRENCIES = r"(?:kr|Kr|Rs|Fr|руб|р|грн|лв)\.?|zł|Kč|Ft|lei|TL|Rp|RM|R|円|元|원"


@cache
def currency() -> str:
    from babel.numbers import list_currencies

    signs = "".join(sign for sign in map(chr, range(0x20D0)) if unicodedata.category(sign) == "Sc")
    return (
        f"(?:[A-Z]{{0,2}}[{signs}￥]|[$£][A-Z]{{2}}|{'|'.join(sorted(list_currencies()))}|{LOCAL_CURRENCIES})"
    )


def scientific(mark: str) -> str:
    return rf"[{MINUS}+]?[0-9]+(?:[{mark}][0-9]*)?[eE][-+]?[0-9]+"


@cache
def number(mark: str, priced: bool = True) -> str:
    """A number with this decimal mark. Thousands must stand in threes, or in the Indian way."""
    other = "," if mark == "." else "."
    grouped = [rf"[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}})+" for gap in (f"[{other}]", GAP, "['’]")]
    if mark == ".":
        grouped.append(r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}")
    digits = rf"(?:(?:[0-9]+|{'|'.join(grouped)})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    money = currency() if priced else "[$]"
    before, after = f"(?:{money}{GAP}*)?", f"(?:{GAP}*(?:{money}|%))?"
    sign = f"(?:[{MINUS}+]{GAP}?)?"
    forms = [
        f"'?{sign}{before}{sign}{digits}{after}",
        f"{before}{digits}-{after}",
        rf"{before}\({before}{digits}{after}\){after}",
        f"%{digits}",
        f'="-?{digits}"',
    ]
    return "|".join(forms)


def accounting_zero() -> str:
    """A spreadsheet's accounting format shows zero as a dash beside the currency sign."""
    return f"{currency()}{GAP}*-|-{GAP}*{currency()}"


def is_missing(cell: str) -> bool:
    return re.fullmatch(MISSING, cell) is not None


def is_number(cell: str) -> bool:
    if not cell.isascii() and re.fullmatch(FULL_WIDTH, cell):
        cell = unicodedata.normalize("NFKC", cell)
    if re.fullmatch(rf"-?[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?|{INFINITE}|{DURATION}", cell):
        return True
    if len(cell) > 1 and "-" in (cell[0], cell[-1]) and not re.search("[0-9]", cell):
        return re.fullmatch(accounting_zero(), cell) is not None
    if len(cell) > 60 or not re.search("[0-9]", cell) or re.search(NO_NUMBER, cell):
        return False
    priced = re.search("[^-0-9.,]", cell) is not None  # the list of currencies takes long to compile
    return any(re.fullmatch(f"{number(mark, priced)}|{scientific(mark)}", cell) for mark in ".,")


def is_truth(cell: str) -> bool:
    return re.fullmatch(f"{TRUE}|{FALSE}", cell) is not None
