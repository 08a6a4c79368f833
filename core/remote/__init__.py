"""Tables whose rows stay where they are: in large files, a database or Spark."""

from .engine import Unreachable
from .natives import from_native, is_remote
from .table import RemoteTable

__all__ = ["RemoteTable", "Unreachable", "from_native", "is_remote"]
