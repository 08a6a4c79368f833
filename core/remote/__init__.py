"""Tables whose rows stay where they are: in large files, a database or Spark."""

from .database import URL_VARIABLE, Database
from .engine import Unreachable
from .natives import from_native, is_remote
from .opening import Opened, open_small, open_tables
from .table import RemoteTable

__all__ = [
    "URL_VARIABLE",
    "Database",
    "Opened",
    "RemoteTable",
    "Unreachable",
    "from_native",
    "is_remote",
    "open_small",
    "open_tables",
]
