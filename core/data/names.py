"""What column names and group labels suggest."""

import re
import unicodedata


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


GROUP = vocabulary(
    "group grp variant variation arm bucket treatment version cell condition cohort ab abtest gruppe "
    "variante groupe grupo gruppo groep grupa группа вариант"
)
MAYBE_GROUP = vocabulary(
    "experiment exp test segment promotion promo campaign split assignment label treated exposed"
)
CONTROL = vocabulary(
    "control ctrl ctl baseline holdout placebo original kontrolle kontrollgruppe controle controllo temoin "
    "контроль контрольная"
)
FIRST = vocabulary("a 0")
MAYBE_CONTROL = FIRST | vocabulary(
    "false no none off old default current existing before base standard without"
)
TEST = vocabulary(
    "test treatment treated variant variation experiment exposed challenger new after b c d тест"
)
MONEY = vocabulary(
    "revenue spend spent sales amount price gmv aov arpu ltv profit purchase purchases payment basket umsatz "
    "betrag montant ingresos receita выручка"
)
METRIC = MONEY | vocabulary("value values metric outcome wert valeur valor")
EARLIER = vocabulary("pre prior previous prev before history historical baseline past")
ID = vocabulary("id uid uuid guid key")
ROW_NUMBER = vocabulary("index idx row rownum unnamed no nr num number line zip postcode phone code 0")
USER = vocabulary("user visitor customer client account member player buyer shopper subscriber person device")
PLACE = vocabulary("store shop location")
ORDER = vocabulary("order transaction txn invoice purchase receipt booking payment")
DATE = vocabulary("date datetime timestamp ts dt at datum fecha дата")
PERIOD = vocabulary("day week month year quarter hour weekday")
COUNT = vocabulary("count cnt n freq frequency occurrences f0 anzahl")
HEADCOUNT = vocabulary("users visitors customers rows observations weight")


def key(text: str) -> str:
    """The same for spellings that differ only in case, spacing or the encoding of accents."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def words(name: str) -> list[str]:
    """Split "visitorId", "visitor_id" and "visitorid" alike. Accents on Latin letters go."""
    plain = re.sub(r"(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", name))
    found = []
    for word in re.findall(r"[^\W_]+", key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain))):
        is_glued = word.endswith("id") and word[:-2] in USER | PLACE | ORDER | {"session", "event"}
        found += [word[:-2], "id"] if is_glued else [word]
    return found


def mentions(name: str, known: frozenset[str]) -> bool:
    return not known.isdisjoint(words(name))


def is_id(name: str) -> bool:
    found = words(name)
    if not found:
        return name.strip() in ("#", "№")
    return found[-1] in ID or found[0] == "id" or set(found) <= ROW_NUMBER or identifies(name, USER | ORDER)


def identifies(name: str, things: frozenset[str]) -> bool:
    """Whether this is the name of a column of ids of such things: "user", "user_pseudo_id", "Order No"."""
    found = words(name)
    if len(found) == 1:
        return found[0] in things - MONEY
    is_numbered = len(found) == 2 and found[1] in ROW_NUMBER and found[0] in things
    return is_numbered or (mentions(name, things) and mentions(name, ID))


def is_date(name: str) -> bool:
    found = words(name)
    return bool(found) and (found[-1] in DATE or set(found) <= PERIOD | DATE | {"of", "number"})


def control_score(label: str) -> int:
    """2 for a label that says it is the control, 1 for one that hints at it, else 0."""
    if mentions(label, CONTROL):
        return 2
    found = set(words(label)) - GROUP - {"test"}
    is_first = len(found) == 1 and found <= FIRST  # "group A", but not "$0 to $100"
    return int(is_first or (mentions(label, MAYBE_CONTROL - FIRST) and found.isdisjoint(TEST)))


def natural_order(label: str) -> list[tuple[int, str]]:
    """Sorts "v2" before "v10"."""
    return [(len(part) if part.isdigit() else 0, part) for part in re.split(r"(\d+)", key(label))]


def control_first(label: str) -> tuple[int, list[tuple[int, str]]]:
    """A sort key. Without a telling name, the control is the first in natural order, as A, 1 and v1 are."""
    return -control_score(label), natural_order(label)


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
