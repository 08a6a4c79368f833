"""Save the analysis, and run it again: here, from the command, or in Python."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from core.data import Dataset, Source
from core.remote import URL_VARIABLE
from core.saved import to_toml

from . import handover, state

FILE = "analysis.toml"


def panel() -> None:
    loaded = state.dataset()
    st.markdown(
        "The file holds every choice and none of the data, apart from the values in your filters. "
        "Upload it with next week's export, or run either of these."
    )
    handover.download_button(
        "Save the analysis", lambda: to_toml(loaded.spec), FILE, "application/toml", "save-analysis"
    )
    st.code(command(loaded), language="bash", wrap_lines=True)
    st.code(python(loaded), language="python", wrap_lines=True)
    if loaded.is_remote:
        st.caption(f"Both take the database's URL from the environment variable {URL_VARIABLE}.")
    elif not all(Path(name).suffix for name in _uploads(loaded, loaded.source)):
        st.caption("This data came from no file, so save it as CSV under the name above.")


def _uploads(loaded: Dataset, source: Source) -> list[str]:
    """An archive by its own name, not by its members'."""
    return list(dict.fromkeys(table.upload for table in source.tables(loaded.spec.reading)))


def _second(loaded: Dataset) -> dict[str, Sequence[str]]:
    sources = {"events": loaded.events, "visitors": loaded.visitors}
    return {kind: _uploads(loaded, source) for kind, source in sources.items() if source}


def command(loaded: Dataset) -> str:
    if loaded.is_remote:
        events = [f"--events={loaded.events.title}"] if loaded.events else []
        return shlex.join(["trimtab", "analyze", f"--table={loaded.source.title}", *events, "--spec", FILE])
    words = ["trimtab", "analyze", *map(_path, _uploads(loaded, loaded.source)), "--spec", FILE]
    for kind, files in _second(loaded).items():
        words += [f"--{kind}", *map(_path, files)]
    return shlex.join(words)


def _path(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name


def python(loaded: Dataset) -> str:
    if loaded.is_remote:
        events = f", events=database.table({loaded.events.title!r})" if loaded.events else ""
        return (
            "import os\n\nfrom trimtab.core import build_report\nfrom trimtab.core.remote import Database\n\n"
            f"database = Database(os.environ[{URL_VARIABLE!r}])\n"
            f"report = build_report(database.table({loaded.source.title!r}), spec={FILE!r}{events})"
        )
    second = "".join(f", {kind}={_literal(files)}" for kind, files in _second(loaded).items())
    call = f"build_report({_literal(_uploads(loaded, loaded.source))}, spec={FILE!r}{second})"
    return f"from trimtab.core import build_report\n\nreport = {call}"


def _literal(files: Sequence[str]) -> str:
    return repr(list(files) if files[1:] else files[0])
