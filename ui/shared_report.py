"""The read-only report that a link opens."""

from dataclasses import replace

import streamlit as st

from core import InputError
from core.link import address as link
from core.present import document
from core.present.html_file import to_html
from core.report.model import Report

from . import show


def _leave(report: Report | None = None) -> None:
    if report:
        from . import state  # brings in the file readers, which a reader of the link does not need

        state.borrow_settings(report.recipe, replace(report.settings, split=None), report.lower_is_better)
    st.query_params.clear()


def view() -> None:
    with st.container(horizontal_alignment="center"), st.container(width=980):
        try:
            report = link.decode(st.query_params.get(link.PARAMETER, ""))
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
