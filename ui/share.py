"""The Share control: a link, a file, JSON and a summary, all from one report."""

import os
import re

import streamlit as st

from core.link import address as link
from core.present.html_file import to_html
from core.present.plain import chat_summary, to_json
from core.report.model import LONGEST_NOTE, LONGEST_TITLE, Report

from . import controls, show


def _own_address() -> str:
    return os.environ.get("TRIMTAB_PUBLIC_URL") or re.sub(
        r"/result/?$", "", st.context.url or "http://localhost:8501"
    )


def panel(report: Report) -> None:
    st.text_input("Title", max_chars=LONGEST_TITLE, placeholder="Optional", **controls.kept("title", ""))
    st.text_area(
        "Your note",
        max_chars=LONGEST_NOTE,
        placeholder="What you recommend, and why",
        height=80,
        **controls.kept("note", ""),
    )
    extras = ", the segments' names and results" * bool(
        report.segments
    ) + ", the other metrics' results" * bool(report.scores)
    st.caption(
        "The link holds the report itself, so it needs no account and never expires. "
        "Anyone who has it sees the title, your note, "
        "the names of the groups and the columns used, the raw and treated results, "
        f"the notices{extras} and the charts, with each "
        "group's smallest and largest value. It holds no rows, ids or file names."
    )
    with show.refusals():
        _link(report)
    st.text_input(
        "Public address of this app",
        placeholder="https://your-app.streamlit.app",
        help="Any Trimtab can open the link. Leave empty to use this one.",
        **controls.kept("public_address", ""),
    )
    with st.container(horizontal=True):
        st.download_button(
            "HTML file",
            lambda: to_html(report),
            "trimtab-report.html",
            "text/html",
            on_click="ignore",
            icon=":material/download:",
        )
        st.download_button(
            "JSON",
            lambda: to_json(report),
            "trimtab-report.json",
            "application/json",
            on_click="ignore",
            icon=":material/download:",
        )
    show.sentence("A summary to paste into chat", "label")
    st.code(chat_summary(report), language=None, wrap_lines=True)


def _link(report: Report) -> None:
    address = link.to_link(report, st.session_state.get("public_address") or _own_address())
    with st.container(key="share_link"):
        st.code(address, language=None, wrap_lines=True)
    if link.is_local(address):
        st.warning(
            "Others cannot open this address, as it points to your own computer. Send the HTML file, "
            "or give a public address below.",
            icon=":material/lan:",
        )
    elif len(address) > link.MAIL_SAFE_LENGTH:
        where = "mail and chat" if len(address) > link.CHAT_SAFE_LENGTH else "mail"
        st.caption(
            f"At {len(address):,} characters, some {where} programs will cut this link. "
            "The HTML file is safe to send."
        )
