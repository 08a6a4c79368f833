"""From files or a data frame to typed tables, with an account of the lines that are no data."""

from .cells import release_memory
from .files import Upload
from .framing import Skipped
from .limits import TooLarge
from .numbers import Numbers
from .profiles import Profile
from .source import Source, from_frame, read_files, read_table
from .table import Table

__all__ = [
    "Numbers",
    "Profile",
    "Skipped",
    "Source",
    "Table",
    "TooLarge",
    "Upload",
    "from_frame",
    "read_files",
    "read_table",
    "release_memory",
]
