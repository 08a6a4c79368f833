"""The command's options that say what the data is."""

from __future__ import annotations

import re
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields
from typing import TYPE_CHECKING, Any, get_args

from ..choices import Choices
from ..filters import Filter
from ..metrics import Per, Total
from ..remote import open_small, open_tables
from ..spec import ALLOWED, Spec
from . import database_options, process

if TYPE_CHECKING:
    from ..data.dataset import Dataset

COLUMNS = {
    "metric": 'the column to compare, or a metric that the data offers, such as "conversion"',
    "group": "the column that names each row's group",
    "unit": 'the user column, or "none" to treat all rows as independent',
    "count": 'in a frequency table, the column that counts each value, or "none"',
    "out_of": "the metric counts successes out of this many trials",
    "denominator": "the metric is a ratio: its sum over this column's",
    "covariate": "a column measured before the experiment, to narrow the interval",
    "date": 'when each user joined the test, or "none"',
    "events_unit": "the user column of the events, if it has another name",
    "event_date": 'when each event happened, or "none"',
}
ONE_OF = {
    "per": "compare the mean per row, or sum each user's rows first",
    "total": "how a user's rows become one value",
    "rows_are": "what a row stands for; only users can reveal a broken split",
    "layout": "how the groups are laid out",
    "joined": "what the second of two files or sheets holds",
    "decimal": "the decimal mark, where numbers such as 1.200 leave it open",
}
SWITCHES = {
    "header": "whether the first row holds the column names",
    "total_row": "whether a last value that equals the sum of the others is a total",
    "day_first": "whether 01/02/2024 is the first of February",
    "blanks_as_zero": "count missing values as zero instead of leaving them out",
    "keep_shared_users": "keep the users seen in more than one group",
    "drop_repeated_rows": "count exact repeats of a user's row once",
}


def add_to(parser: ArgumentParser) -> None:
    database_options.add_to(parser)
    about = "COL is a name or a position from 1. What is not given is guessed."
    add = parser.add_argument_group("reading the data", about).add_argument
    add("--events", metavar="FILE", action="append", help="rows to join to the assigned users, by --unit")
    add("--window-days", metavar="N", type=int, help="count a user's events for this long after they joined")
    add("--visitors", metavar="FILE|N/N", help="the users assigned to each group, when the rows are buyers")
    for field, text in COLUMNS.items():
        add(_flag(field), metavar="COL", help=text)
    add(
        "--where",
        metavar='"COL OP VALUE"',
        action="append",
        help="keep these rows; OP is =, !=, <, <=, > or >=. Repeat for more",
    )
    add("--control", metavar="LABEL", help="the group that the others are compared with")
    add("--groups", metavar="LABEL", nargs="+", help="only these groups")
    add(
        "--columns", metavar="COL", nargs="+", help="the groups, when each is a column; or each file's metric"
    )
    add("--sheet", metavar="NAME", help="the one sheet of a workbook to read")
    add("--encoding", metavar="NAME", help="the text's encoding, such as cp1251")
    add("--keep-lines", metavar="LINE", nargs="+", help="lines that are data, though they were skipped")
    allowed = ALLOWED | {"per": get_args(Per), "total": get_args(Total)}
    for field, text in ONE_OF.items():
        add(_flag(field), choices=allowed[field], help=text)
    for field, text in SWITCHES.items():
        add(_flag(field), action=BooleanOptionalAction, help=text)


def _flag(field: str) -> str:
    return f"--{field.replace('_', '-')}"


def choices_from(given: Namespace) -> Choices:
    chosen: dict[str, Any] = {field.name: getattr(given, field.name, None) for field in fields(Choices)}
    chosen["where"] = _filters(given.where or [])
    chosen["visitors"] = _typed_visitors(given.visitors)
    chosen["keep_lines"] = [int(own) if own.isdecimal() else own for own in given.keep_lines or ()]
    return Choices(**chosen)


def _filters(texts: list[str]) -> tuple[Filter, ...]:
    """No row has two values in one column, so two of `=` can only mean either."""
    found: dict[object, Filter] = {}
    for own in map(Filter.parse, texts):
        place = own.column.casefold() if own.operator == "=" else own
        earlier = found[place].values if own.operator == "=" and place in found else ()
        found[place] = Filter(own.column, own.operator, earlier + own.values)
    return tuple(found.values())


def _typed_visitors(text: str | None) -> tuple[int, ...] | None:
    number = r"\s*(?:[0-9]{1,18}|[0-9]{1,3}(?:,[0-9]{3}){1,5})\s*"
    if text is None or not re.fullmatch(rf"{number}(?:/{number})*", text):
        return None
    return tuple(int(part.replace(",", "")) for part in text.split("/"))


def visitors_file(given: Namespace) -> str | None:
    return None if _typed_visitors(given.visitors) else given.visitors


def input_files(given: Namespace) -> list[str]:
    """Every file of data that the command reads."""
    return [*given.files, *(given.events or ()), *filter(None, [visitors_file(given)])]


def load_from(given: Namespace, spec: Spec) -> Dataset:
    spec = choices_from(given).applied_to(spec)
    tables = database_options.tables_or_files(given)
    decoding = ["chardet"] if given.files else []
    joining = ["pyarrow.acero"] if given.files and given.events else []
    process.import_meanwhile(*decoding, "..data", ".reporting", *joining, "scipy.special")
    source, events = open_tables(*tables, spec.reading)
    visitors = open_small(path, spec.reading) if (path := visitors_file(given)) else None
    from ..data import load

    return load(source, spec, events=events, visitors=visitors)
