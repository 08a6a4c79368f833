"""Tables in the databases that the operator has named. A visitor only ever picks from that list."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from core import InputError
from core.remote import Database

from . import controls, loading, state

SECTION = "databases"
EXPECTED = f'In the secrets, each [{SECTION}.NAME] needs url = "…" and tables = ["…"].'


@dataclass(frozen=True)
class Offer:
    url: str = field(repr=False)
    tables: tuple[str, ...]


def is_offered() -> bool:
    return st.secrets.load_if_toml_exists() and bool(st.secrets.get(SECTION))


def _offers() -> dict[str, Offer]:
    section = st.secrets[SECTION]
    if not isinstance(section, Mapping):
        raise InputError(EXPECTED)
    return {name: _offer(entry) for name, entry in section.items()}


def _offer(entry: object) -> Offer:
    match entry:
        case {"url": str(url), "tables": [*tables]} if tables and all(isinstance(own, str) for own in tables):
            return Offer(url, tuple(tables))
    raise InputError(EXPECTED)


def show() -> None:
    offers = _offers()
    name = _pick("Database", list(offers)) if len(offers) > 1 else next(iter(offers))
    offer = offers[name]
    table = _pick("Table", list(offer.tables))
    others = [own for own in offer.tables if own != table]
    about = "When the table has a row for every assigned user, and another has what they did."
    events = _pick("Orders or events", ["", *others], about) if others else ""
    st.button("Use this table", **controls.action("database", partial(_open, name, offer, table, events)))
    st.caption("The rows stay in the database, which sends only summaries. Nothing is written to it.")


def _pick(label: str, options: list[str], about: str | None = None) -> str:
    """Whatever the browser sends, the answer is one of the options."""
    key = f"database {label}"
    chosen = state.kept(key) if state.kept(key) in options else options[0]
    keep = partial(state.visit().kept.__setitem__, key)
    controls.select(label, key, chosen, {own: own or "None" for own in options}, keep, help=about)
    return chosen


def _open(name: str, offer: Offer, table: str, events: str) -> None:
    """Each visit has its own connection, which closes when its data is dropped."""
    database = Database(offer.url)
    digest = repr((name, table, events))
    loading.open_source(database.table(table), digest, events=database.table(events) if events else None)
