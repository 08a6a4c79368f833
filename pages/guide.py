"""Guide: how to choose a method and read the result, for readers who are not statisticians."""

from pathlib import Path

import streamlit as st

from core.outliers.recipe import TREATMENTS
from core.outliers.rules import RULES
from ui import navigation, page

navigation.guard()

with st.container(width=820):
    st.title("Guide", anchor=False)
    st.markdown(
        (Path(navigation.__file__).parent / "guide.md")
        .read_text(encoding="utf-8")
        .format(
            rules="\n".join(f"- **{rule.title}.** {rule.explanation}" for rule in RULES.values()),
            treatments="\n".join(f"- **{each.title}.** {each.explanation}" for each in TREATMENTS.values()),
        )
    )
    page.links(("data", "Load your data"), ("result", "See the result"))
