"""From bytes to an experiment: `load(read_table(uploads), choices).experiment`."""

from ..errors import Question
from .accounting import Tally, tally_table
from .arguments import add_arguments, choices_from
from .cells import release_memory
from .choices import LAYOUTS, NO_COLUMN, Choices
from .dataset import Dataset, load
from .examples import EXAMPLES, load_example
from .files import Upload, read_files, read_table
from .table import Table

__all__ = [
    "EXAMPLES",
    "LAYOUTS",
    "NO_COLUMN",
    "Choices",
    "Dataset",
    "Question",
    "Table",
    "Tally",
    "Upload",
    "add_arguments",
    "choices_from",
    "load",
    "load_example",
    "read_files",
    "read_table",
    "release_memory",
    "tally_table",
]
