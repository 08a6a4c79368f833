"""What is loaded, where its analysis came from, and what became of its rows."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from core.assignment import Check
from core.data import EXAMPLES, Dataset
from core.formats import counted, listed
from core.importing import Table
from core.notices import Gravity
from core.present import accounting, blocks, health, notices

from .. import borrowing, controls, loading, memory, navigation, state
from ..offers import statistic
from ..text import literal, measured
from . import reading

PREVIEW_ROWS = 100
ORIGINS = {
    "kept": "Your earlier analysis is kept: the same metrics, filters and methods.",
    "saved": "Your saved analysis is in use.",
}


def headline(loaded: Dataset) -> None:
    experiment, others = loaded.experiment, len(loaded.spec.metrics) - 1
    groups = [f"{literal(group.label)} ({group.size:,})" for group in experiment.groups]
    metric = f"**{literal(measured(experiment))}**"
    if quantile := loaded.spec.metrics[0].quantile:
        metric = f"the {statistic(quantile).lower()} of {metric}"
    source = "a made-up example" if loaded.example else f"**{literal(loaded.title)}**"
    if groups[1:]:
        more = f" and {counted(others, 'other metric')}" if others else ""
        st.markdown(f"Comparing {metric}{more} in {listed(groups)}, from {source}.")
    else:
        size = counted(experiment.groups[0].size, "value")
        st.markdown(f"One sample of {metric} ({size}), from {source}. A result needs a second group.")
    if loaded.example:
        st.caption(EXAMPLES[loaded.example].description)
    if not memory.has_room_for_a_metric(loaded) and loaded.offered_metrics:
        st.caption("This server has no room for another metric of so many rows.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if groups[1:] and st.button("See the result", type="primary", icon=":material/arrow_forward:"):
            st.switch_page(navigation.page("result"))
        if st.button("Look at the outliers", type="secondary" if groups[1:] else "primary"):
            st.switch_page(navigation.page("outliers"))
        if said := ORIGINS.get(state.work().origin):
            st.markdown(f":material/history: {said}")
            st.button(
                "Start afresh",
                type="tertiary",
                icon=":material/restart_alt:",
                **controls.action("afresh", loading.start_afresh),
            )


def awaited() -> None:
    """Analyses and settings that came from elsewhere."""
    visit = state.visit()
    loan = state.work().loan if loading.has_own_data() else None
    if loan and loan.after.metrics != state.spec().metrics:  # the list would no longer be true
        loan = None
    if visit.saved:
        st.info("Your saved analysis is here. Upload its data.", icon=":material/description:")
    elif loan or visit.borrowed:
        lines = list(loan.applied) if loan else borrowing.described(visit.borrowed or state.spec())
        if loan and loan.unfit:
            lines.append(f"Left out, as it does not fit this data: {listed(loan.unfit)}")
        lead = (
            "The shared report's settings are in use:"
            if loan
            else "Your upload will get the shared report's settings:"
        )
        st.info("\n".join([lead, *(f"- {literal(line)}" for line in lines)]), icon=":material/tune:")
        st.button(
            "Undo these settings",
            type="tertiary",
            icon=":material/undo:",
            **controls.action("give-back", state.give_back),
        )


def account(loaded: Dataset) -> None:
    about = "For each group: the rows read, used, missing and unreadable, and the mean"
    st.html(blocks.table(accounting.tally_table(loaded), about))
    assignment = loaded.assignment
    if any(check.status != "not_checked" for check in assignment.checks):
        st.markdown(" ".join(map(_badge, assignment.checks)))
    if loaded.spec.where:
        st.markdown(
            f":material/filter_alt: Only where {literal(listed([str(each) for each in loaded.spec.where]))}."
        )
    found = (*assignment.notices, *loaded.notices_of(loaded.spec.metrics[0]))
    for notice in found:
        if notice.gravity > Gravity.DETAIL:
            st.warning(literal(notices.sentence(notice)), icon=":material/warning:")
    if split := loaded.confirming_split:
        confirm = controls.action("confirm-split", lambda: state.change_settings(split=split))
        st.button("This split was planned", **confirm)
    details = [notices.sentence(notice) for notice in found if notice.gravity == Gravity.DETAIL]
    if lines := [line for line in (*details, *accounting.notes(loaded), reading.summary(loaded)) if line]:
        st.caption("  \n".join(map(literal, lines)))


def _badge(check: Check) -> str:
    passed, failed, unchecked = health.CHECKS[check.name]
    badges = {
        "passed": f":green-badge[:material/check: {passed}]",
        "failed": f":red-badge[:material/close: {failed}]",
        "not_checked": f":gray-badge[Not checked: {unchecked}]",
    }
    return badges[check.status]


def preview(tables: Sequence[Table], is_remote: bool = False) -> None:
    if not tables:
        return
    place = 0
    if tables[1:]:
        titles = {place: table.title for place, table in enumerate(tables)}
        place = min(state.kept("preview", 0), len(tables) - 1)
        keep = partial(state.visit().kept.__setitem__, "preview")
        controls.select("Table", "preview", place, titles, keep, label_visibility="collapsed", width=320)
    table = tables[place]
    rows = table.preview(PREVIEW_ROWS)
    st.dataframe(rows, hide_index=True, height=280, lazy=False, alt="The first rows of the data, as written")
    whole = "A few of the rows." if is_remote else f"The first of {counted(table.size, 'row')}, as written."
    st.caption(whole)
