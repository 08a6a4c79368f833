"""From files or a data frame to typed tables, with an account of the lines that are no data."""

from .cells import release_memory
from .files import Upload
from .numbers import Numbers
from .profiles import Profile
from .source import Source, from_frame, read_files, read_table
from .table import Skipped, Table

__all__ = [
    "Numbers",
    "Profile",
    "Skipped",
    "Source",
    "Table",
    "Upload",
    "from_frame",
    "read_files",
    "read_table",
    "release_memory",
]
