"""What column names and group labels suggest. Where they say nothing, the values decide, or the user."""

import re
import unicodedata
from functools import lru_cache

from ..experiment import Experiment
from ..metrics import Better


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


GROUP = vocabulary(
    "group grp variant variation arm bucket treatment version cell condition cohort ab abtest gruppe "
    "variante groupe grupo gruppo groep grupa группа вариант"
)
EXPERIMENT = vocabulary("experiment exp test")
MAYBE_GROUP = EXPERIMENT | vocabulary("promotion promo split assignment assigned treated exposed")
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
    "revenue spend spent sales amount price gmv aov arpu profit purchase purchases payment basket umsatz "
    "betrag montant ingresos receita выручка"
)
OUTCOME = (MONEY - {"price"}) | vocabulary("value values metric outcome wert valeur valor")
EARLIER = vocabulary("pre prior previous prev before history historical baseline past")
ATTRIBUTE = vocabulary(
    "age gender sex country region city language locale device platform os browser channel source segment "
    "tier type category version code tenure"
)
ID = vocabulary("id uid uuid guid key")
ROW_NUMBER = vocabulary("index idx row rownum unnamed no nr num number line zip postcode phone code 0")
USER = vocabulary("user visitor customer client account member player buyer shopper subscriber person")
ORDER = vocabulary("order transaction txn invoice purchase receipt booking payment")
DATE = vocabulary("date datetime timestamp ts dt at datum fecha дата")
PERIOD = vocabulary("day week month year quarter hour weekday")
COUNT = vocabulary("count cnt n freq frequency occurrences f0 anzahl")
PEOPLE = vocabulary("users visitors customers participants recipients")
HEADCOUNT = PEOPLE | vocabulary("rows observations weight trials sessions")
GOOD = vocabulary("revenue sales gmv aov arpu ltv profit conversion conversions converted retention retained")
BAD = vocabulary("latency errors crashes churn churned refunds")
# Words that leave the direction of the word beside them as it is.
NEUTRAL = vocabulary("per user visitor total sum gross net mean average avg rate usd eur gbp ms day d")


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """Split "visitorId", "visitor_id" and "visitorid" alike. Accents on Latin letters go."""
    plain = re.sub(r"(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", name))
    spaced = unicodedata.normalize("NFKC", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain)).casefold()
    found = []
    for word in re.findall(r"[^\W_]+", spaced):
        is_glued = word.endswith("id") and word[:-2] in USER | ORDER | {"session", "event", "store", "device"}
        found += [word[:-2], "id"] if is_glued else [word]
    return tuple(found)


def mentions(name: str, known: frozenset[str] | str) -> bool:
    return not (vocabulary(known) if isinstance(known, str) else known).isdisjoint(words(name))


def is_only(name: str, known: frozenset[str], beside: frozenset[str] = frozenset()) -> bool:
    """Whether the name has one of the known words, and no other but those allowed beside them."""
    return mentions(name, known) and set(words(name)) <= known | beside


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


def is_user(name: str) -> bool:
    return identifies(name, USER) or words(name) == ("uid",)


def is_date(name: str) -> bool:
    found = words(name)
    return bool(found) and (found[-1] in DATE or set(found) <= PERIOD | DATE | {"of", "number"})


def is_money(name: str) -> bool:
    is_other = mentions(name, "time seconds minutes hours days count number rate items") or "#" in name
    return not is_other and (mentions(name, MONEY) or is_only(name, ORDER, vocabulary("value total")))


def is_takings(name: str) -> bool:
    """Whether an amount of this name is what users paid, and no refund or cost."""
    return is_only(name, MONEY | vocabulary("value total"), ORDER | NEUTRAL | vocabulary("item in"))


def is_group(name: str) -> bool:
    """True of "test_group", but not of "age_group" or "app_version"."""
    return is_only(name, GROUP, MAYBE_GROUP | ID | vocabulary("name is user a b type label"))


def is_count(name: str) -> bool:
    return is_only(name, COUNT | HEADCOUNT, vocabulary("user row num number of star total unique daily"))


def control_score(label: str) -> int:
    """2 for a label that says it is the control, 1 for one that hints at it, else 0."""
    if mentions(label, CONTROL):
        return 2
    found = set(words(label)) - GROUP - {"test", "page"}
    is_first = len(found) == 1 and found <= FIRST  # "group A", but not "$0 to $100"
    return int(is_first or (mentions(label, MAYBE_CONTROL - FIRST) and found.isdisjoint(TEST)))


def natural_order(label: str) -> list[tuple[int, str]]:
    """Sorts "v2" before "v10"."""
    return [(len(part) if part.isdigit() else 0, part) for part in re.split(r"(\d+)", label.casefold())]


def evident_direction(name: str, currency: str | None, *, of_users: bool = False) -> Better | None:
    """Which way is better, where the whole name leaves no doubt. Spend is a cost, unless it is the users'."""
    found = {word for word in words(name) if not word.isdigit()} - NEUTRAL
    if of_users and found in ({"spend"}, {"spent"}):
        return "higher"
    if found in ({"order", "value"}, {"orders"}, {"purchases"}) or (found and found <= GOOD | {"order"}):
        return "higher" if found != {"order"} or currency else None
    return "lower" if found and found <= BAD else None


def direction_of(experiment: Experiment) -> Better | None:
    of_users = experiment.each != "day" and (experiment.each is not None or experiment.is_mostly_zero)
    return evident_direction(experiment.metric, experiment.currency, of_users=of_users)
