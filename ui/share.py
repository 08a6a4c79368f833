"""Share: a link, a summary, a file and JSON, all from the report on the screen."""

import os

import streamlit as st

from core import InputError, to_html, to_json, to_link
from core.link import address
from core.present.text import chat_summary
from core.report.model import LONGEST_NOTE, LONGEST_TITLE, Report

from . import controls, handover, show, state


def button() -> None:
    is_open = state.kept("sharing", False)
    st.button(
        "Close sharing" if is_open else "Share",
        icon=":material/close:" if is_open else ":material/share:",
        type="secondary" if is_open else "primary",
        **controls.action("share", lambda: state.work().kept.update(sharing=not is_open)),
    )


def panel(report: Report) -> None:
    with st.container(border=state.kept("sharing", False)):
        if not state.kept("sharing"):
            return
        words, ways = st.columns(2, gap="large")
        with words:
            _words(report)
        with ways:
            _ways(report)


def _words(report: Report) -> None:
    title = controls.bound("title", report.title, lambda text: state.change(title=text))
    st.text_input("Title", max_chars=LONGEST_TITLE, placeholder="Optional", **title)
    note = controls.bound("note", report.note, state.set_note)
    st.text_area("Your note", max_chars=LONGEST_NOTE, placeholder="What you recommend, and why", **note)
    st.text_input(
        "Public address of this app",
        placeholder="https://your-app.streamlit.app",
        help="Any Trimtab can open the link. Leave empty to use this one.",
        **controls.kept("public_address", ""),
    )


def _ways(report: Report) -> None:
    base = state.kept("public_address") or os.environ.get("TRIMTAB_PUBLIC_URL") or st.context.url
    base = base or "http://localhost:8501"
    with st.container(horizontal=True):
        handover.copy_button("Copy link", lambda: to_link(report, base), "share-link", primary=True)
        handover.copy_button("Copy summary for chat", lambda: chat_summary(report), "share-summary")
        handover.download_button(
            "HTML file", lambda: to_html(report), "trimtab-report.html", "text/html", "share-html"
        )
        handover.download_button(
            "JSON", lambda: to_json(report), "trimtab-report.json", "application/json", "share-json"
        )
    try:
        _warn_about(to_link(report, base))
    except InputError as problem:
        show.error(problem)
    st.caption(
        "The link holds the report itself, so it needs no account and never expires. Anyone who has it sees "
        "this page: your title and note, the names of the groups, segments and columns, the results, and "
        "each group's smallest and largest value. It holds no rows, ids, filter values or file names."
    )


def _warn_about(link: str) -> None:
    if address.is_local(link):
        st.warning(
            "Others cannot open this link, as it points to your own computer. Send the HTML file, "
            "or give a public address.",
            icon=":material/lan:",
        )
    elif len(link) > address.MAIL_SAFE_LENGTH:
        where = "mail and chat" if len(link) > address.CHAT_SAFE_LENGTH else "mail"
        st.caption(
            f"At {len(link):,} characters, some {where} programs will cut this link. "
            "The HTML file is safe to send."
        )
