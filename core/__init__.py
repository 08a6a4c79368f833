"""Trimtab's statistics and data handling. Nothing here imports streamlit.

The names in `public.py` are imported on first use, so that the command can set up its process before NumPy
loads, and start the app without loading it at all.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        return getattr(import_module(".public", __name__), name)

    def __dir__() -> list[str]:
        return __getattr__("__all__")
