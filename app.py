"""Trimtab: `streamlit run app.py`."""

import sys

import streamlit as st

if sys.version_info >= (3, 14):  # noqa: UP036 - Community Cloud runs an older one unless it is told
    from ui import navigation

    navigation.run()
else:
    st.error("Trimtab needs Python 3.14 or later. On Community Cloud, choose it under Advanced settings.")
