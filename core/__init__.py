"""Trimtab's statistics and data handling. Nothing here imports streamlit."""

from .errors import InputError

__all__ = ["InputError"]
