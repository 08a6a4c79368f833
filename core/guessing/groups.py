"""Which column names the groups, which of its labels are groups, and which of those is the control."""

from collections.abc import Sequence

from ..errors import InputError, Question
from ..filters import Filter
from ..formats import counted, listing, quoted
from ..spec import MOST_GROUPS, Design
from . import words
from .columns import Column, Columns
from .stack import label_key

# What exports write for a user who was in no group. PostHog's own labels begin with a dollar sign.
NO_GROUP = frozenset(
    (
        "null",
        "\\n",
        "none",
        "na",
        "n/a",
        "#n/a",
        "nan",
        "<na>",
        "undefined",
        "unknown",
        "(not set)",
        "false",
        "-",
    )
)
FEWEST_ROWS = 10  # beside groups of this size, a label on one row is a stray


def evidence(column: Column) -> int:
    """How many of two things say that this column holds the groups: its name, and its labels."""
    if not column.sample or column.is_date:
        return 0
    labels = () if column.is_number else column.seen_labels
    hint = max(map(words.control_score, labels), default=0)
    has_test = any(words.mentions(label, words.TEST) for label in labels)
    is_attribute = words.mentions(column.title, words.ATTRIBUTE | words.USER)
    are_arms = len(labels) <= MOST_GROUPS and (hint == 2 or (hint and has_test and not is_attribute))
    is_named = words.is_group(column.title) and (bool(column.seen_labels) or not column.is_number)
    return int(is_named) + int(bool(are_arms) and not words.is_id(column.title))


def candidates(free: Sequence[Column]) -> list[Column]:
    """The columns that could hold groups, likeliest first."""

    def could_be(column: Column) -> bool:
        size = len(column.seen_labels)
        is_code = not column.is_number or (column.is_whole and size <= 5) or _hints(column)
        is_other = words.is_date(column.title) or words.identifies(column.title, words.USER | words.ORDER)
        is_measured = column.is_number and words.mentions(column.title, words.OUTCOME | words.COUNT)
        fits = 1 < size <= MOST_GROUPS and (size < column.sample.total() or not column.is_number)
        return bool(evidence(column)) or (fits and is_code and not is_other and not is_measured)

    found = [column for column in free if could_be(column)]
    varied = [column for column in found if len(column.seen_labels) != 1] or found
    return sorted(varied, key=lambda column: (-evidence(column), not _hints(column), column.is_number))


def _hints(column: Column) -> bool:
    """Weaker evidence: a name such as "promotion", or a "segment" that got "No E-Mail"."""
    if words.is_only(column.title, words.MAYBE_GROUP, words.ID | {"is", "name"}):
        return not _names_experiments(column) or column.is_number
    has_control = not column.is_number and any(map(words.control_score, column.seen_labels))
    return has_control and words.is_only(column.title, words.vocabulary("segment campaign label"))


def evident(columns: Columns, free: Sequence[Column]) -> list[Column]:
    """The columns with the strongest claim to hold the groups, if any has one."""
    found = candidates(free)
    if best := max(map(evidence, found), default=0):
        return [column for column in found if evidence(column) == best]
    if hinted := [column for column in found if _hints(column)]:
        return hinted
    others = [own for own in columns.values() if not (own.is_measure and words.is_count(own.title))]
    is_plain = len(others) == 2 or (len(columns) <= 3 and len(others) < len(columns))
    texts = [own for own in found if not (own.is_number or words.mentions(own.title, words.ATTRIBUTE))]
    return texts if is_plain else []


def _names_experiments(column: Column) -> bool:
    return words.is_only(column.title, words.EXPERIMENT | {"flag"}, words.ID | {"name", "feature", "ab"})


def check_one_experiment(free: Sequence[Column], design: Design) -> None:
    filtered = {own.column for own in design.where}
    for column in free:
        if not _names_experiments(column) or column.name in filtered or len(column.sample) < 2:
            continue
        if column.is_number and not words.mentions(column.title, words.ID | {"experiment"}):
            continue
        labels = column.stack.labels(column.name).names
        if len(labels) > 1 and not evidence(column):
            options = {(*design.where, Filter(column.name, "=", (own,))): own for own in labels[:MOST_GROUPS]}
            options[(*design.where, Filter(column.name, "!=", ("",)))] = "They are one experiment"
            raise Question(
                f"{quoted(column.name)} names {counted(len(labels), 'experiment')}. "
                "Which one is to be analysed?",
                "where",
                options,
                f'--where "{column.name}=NAME", where NAME is one of {listing(labels, 30)}',
            )


def choose(sizes: dict[str, int], design: Design) -> list[str]:
    """The groups, control first, among labels that have so many rows each."""
    if design.groups:
        labels = list(dict.fromkeys(named(sizes, own, "to compare") for own in design.groups))
    else:
        labels = _without_strays(sizes, design)
    if len(labels) > MOST_GROUPS:
        raise InputError(
            f"The column {quoted(str(design.group))} has more than {MOST_GROUPS} different labels, which is "
            "the limit on groups. Choose another group column, or keep fewer groups."
        )
    labels.sort(key=lambda label: (-words.control_score(label), words.natural_order(label)))
    if design.control is None:
        return labels
    control = named(labels, design.control, "to be the control")
    return [control, *(label for label in labels if label != control)]


def named(labels: Sequence[str] | dict[str, int], choice: object, purpose: str) -> str:
    for label in labels:
        if label_key(label) == label_key(choice):
            return label
    known = listing(labels, MOST_GROUPS)
    raise InputError(f"There is no group {quoted(str(choice))} {purpose}. The groups are {known}.")


def _without_strays(sizes: dict[str, int], design: Design) -> list[str]:
    """Leave out the labels of users who were in no group, provided that two real groups remain."""
    has_large_groups = sorted(sizes.values())[-2:][0] >= FEWEST_ROWS

    def is_doubtful(label: str) -> bool:
        is_placeholder = label_key(label) in NO_GROUP or (label[0] == "$" and label[1:].isalpha())
        is_stray = sizes[label] == 1 and has_large_groups
        return is_placeholder or (is_stray and not words.control_score(label))

    real = [label for label in sizes if not is_doubtful(label)]
    if not 2 <= len(real) <= MOST_GROUPS:
        return list(sizes)
    real += [own for own in sizes if own not in real and label_key(own) == label_key(design.control or "")]
    if any(words.control_score(label) == 2 for label in real):
        return real
    large = [own for own in sizes if own not in real and 2 * sizes[own] > min(sizes[arm] for arm in real)]
    arms = real + [label for label in large if label_key(label) == "none"]  # such as no e-mail
    if (unclear := [label for label in large if label not in arms]) and design.control is None:
        raise Question(
            f"Is {listing(unclear)} a group of the test, or does it mark users who were in none?",
            "groups",
            {tuple(arms): "It marks users in no group", (*arms, *unclear): "It is a group"},
            f"--groups and the groups to compare, out of {listing(sizes, MOST_GROUPS)}",
        )
    return arms
