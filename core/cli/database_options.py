"""The options that name a database and its tables."""

import os
from argparse import ArgumentParser, Namespace
from typing import Any

from ..errors import InputError
from ..remote import URL_VARIABLE, Database


def add_to(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(
        "a database, in place of FILE", "--events then names a table."
    ).add_argument
    add("--connect", metavar="URL", help=f"such as postgresql://user@host/shop; default: ${URL_VARIABLE}")
    add("--table", metavar="NAME", help="a table or view, such as users or analytics.users")


def tables_or_files(given: Namespace) -> tuple[Any, Any]:
    """The data, and its events if there are any."""
    if given.table is None:
        if given.connect is not None:
            raise InputError("--connect needs --table NAME.")
        if not given.files:
            raise InputError("Give a FILE, or --connect URL --table NAME.")
        return given.files, given.events
    if given.files:
        raise InputError("--table takes the place of a file. Give one or the other.")
    if given.events and given.events[1:]:
        raise InputError("In a database, the events must be one table or view.")
    url = os.environ.get(URL_VARIABLE) if given.connect is None else given.connect
    if not url:
        raise InputError(f"--table needs --connect URL, or the URL in {URL_VARIABLE}.")
    database = Database(url)
    return database.table(given.table), database.table(given.events[0]) if given.events else None
