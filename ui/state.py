"""What one visitor has loaded and chosen. It all lives in their session, so visitors share nothing."""

import streamlit as st

from core.data import Dataset, load_example


def dataset() -> Dataset:
    """The loaded data; on a first visit, the worked example."""
    if "dataset" not in st.session_state:
        st.session_state["dataset"] = load_example()
    loaded: Dataset = st.session_state["dataset"]
    return loaded


def set_dataset(loaded: Dataset) -> None:
    st.session_state["dataset"] = loaded
