"""The command's options for `Choices`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields

from .choices import ALLOWED, Choices

COLUMNS = {
    "metric": "the column to compare",
    "group": "the column that names each row's group",
    "unit": 'the user column, or "none" to treat all rows as independent',
    "count": 'in a frequency table, the column that counts each value, or "none"',
    "covariate": "a column measured before the experiment, to narrow the interval",
}
ONE_OF = {
    "per": "compare the mean per row (the default), or sum each user's rows first",
    "rows_are": "what a row stands for; only users can reveal a broken split",
    "layout": "how the groups are laid out",
    "decimal": "the decimal mark, where numbers such as 1.200 leave it open",
}
SWITCHES = {
    "header": "whether the first row holds the column names",
    "total_row": "whether a last value that equals the sum of the others is a total",
    "day_first": "whether 01/02/2024 is the first of February",
    "blanks_as_zero": "count missing values as zero instead of leaving them out",
    "keep_shared_users": "keep the users seen in more than one group",
}


def add_arguments(parser: ArgumentParser) -> None:
    about = "COL is a name or a position from 1. What is not given is guessed."
    add = parser.add_argument_group("reading the data", about).add_argument
    for field, text in COLUMNS.items():
        add(f"--{field}", metavar="COL", help=text)
    add("--control", metavar="LABEL", help="the group that the others are compared with")
    add("--columns", metavar="COL", nargs="+", help="the groups, when each is a column")
    add("--sheet", metavar="NAME", help="the one sheet of a workbook to read")
    for field, text in ONE_OF.items():
        add(f"--{field.replace('_', '-')}", choices=ALLOWED[field], help=text)
    for field, text in SWITCHES.items():
        add(f"--{field.replace('_', '-')}", action=BooleanOptionalAction, help=text)


def choices_from(args: Namespace) -> Choices:
    given = {field.name: getattr(args, field.name) for field in fields(Choices)}
    given["columns"] = tuple(args.columns) if args.columns else None
    return Choices(**given)
