"""Trimtab: `streamlit run app.py`."""

from ui import navigation

navigation.run()
