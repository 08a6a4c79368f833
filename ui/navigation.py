"""The pages and the way between them."""

from pathlib import Path

import streamlit as st

from core.link.address import PARAMETER
from core.remote import Unreachable

from . import actions, internals, loading, shared_report, show

PAGES = Path(__file__).resolve().parent.parent / "pages"
ICONS = {
    "data": "table",
    "outliers": "scatter_plot",
    "result": "flag",
    "robustness": "balance",
    "plan": "event",
    "guide": "menu_book",
}


def page(name: str) -> Path:
    """The page to give to `st.switch_page` or `st.page_link`."""
    return PAGES / f"{name}.py"


def _to_data() -> None:
    st.switch_page(page("data"))


def run() -> None:
    internals.configure()
    st.set_page_config(page_icon="⛵", layout="wide")  # a Material icon here would be fetched from Google
    st.session_state.update(navigated=True, keys_made=0)
    show.style()
    internals.style()
    if PARAMETER in st.query_params:
        st.navigation([st.Page(shared_report.view, title="Trimtab report")], position="hidden").run()
        return
    pages = [
        st.Page(
            page(name),
            title=name.capitalize(),
            icon=f":material/{icon}:",
            url_path="start" if name == "data" else name,
            default=name == "data",
        )
        for name, icon in ICONS.items()
    ]
    # The default page lives at the root, and has no path of its own unless it is given one.
    chosen = st.navigation(
        [*pages, st.Page(_to_data, title="Data", url_path="data", visibility="hidden")], position="top"
    )
    try:
        chosen.run()
    except Unreachable as problem:  # any part of a page may be the first to need a query
        show.error(problem)
    actions.inbox().clicked.clear()  # of buttons that this run did not draw


def guard() -> None:
    """Call first on every page: after a cold start, Streamlit runs a deep link's page without `app.py`."""
    if "navigated" not in st.session_state:
        run()
        st.stop()
    actions.carry_out()
    loading.meet_tab()
