"""The pages and the way between them."""

from pathlib import Path

import streamlit as st

PAGES = Path(__file__).resolve().parent.parent / "pages"
ICONS = {"data": "table"}


def page(name: str) -> Path:
    """The page to give to `st.switch_page` or `st.page_link`."""
    return PAGES / f"{name}.py"


def run() -> None:
    st.set_page_config(page_icon=":material/sailing:", layout="wide")
    st.session_state["navigated"] = True
    pages = [
        st.Page(page(name), title=name.capitalize(), icon=f":material/{icon}:", default=name == "data")
        for name, icon in ICONS.items()
    ]
    st.navigation(pages, position="top").run()


def guard() -> None:
    """Call first on every page: after a cold start, Streamlit runs a deep link's page without `app.py`."""
    if "navigated" not in st.session_state:
        run()
        st.stop()
