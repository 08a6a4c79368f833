"""The read-only report that a link opens."""

import streamlit as st

from core import InputError, to_html
from core.link import address, token
from core.present import document
from core.report.model import Report

from . import show, state


def _leave(report: Report | None = None) -> None:
    if report:
        state.borrow(report.reusable)
    st.query_params.clear()


def view() -> None:
    with st.container(horizontal_alignment="center"), st.container(width=1080):
        try:
            report = token.decode(st.query_params.get(address.PARAMETER, ""))
        except InputError as problem:
            st.title("This report cannot be opened", anchor=False)
            show.error(problem)
            st.button("Open Trimtab", on_click=_leave)
            return
        st.caption(
            "A shared Trimtab report. Its figures come from the link itself and were not recomputed, "
            "so trust it as you trust its sender."
        )
        show.parts(document.whole(report))
        with st.container(horizontal=True):
            st.button("Use these settings on my data", type="primary", on_click=_leave, args=[report])
            st.download_button(
                "Save as HTML", lambda: to_html(report), "trimtab-report.html", "text/html", on_click="ignore"
            )
            st.button("Open Trimtab", type="tertiary", on_click=_leave)
