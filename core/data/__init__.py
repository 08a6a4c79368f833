"""From files or a data frame to an experiment: `load(read_files(paths), choices).experiment`."""

from ..choices import Choices, changed
from ..errors import Question
from ..importing import Source, Upload, from_frame, read_files, read_table, release_memory
from ..spec import LAYOUTS, NO_COLUMN
from .dataset import Dataset
from .examples import EXAMPLES, load_example
from .loading import load
from .typed import typed_counts

__all__ = [
    "EXAMPLES",
    "LAYOUTS",
    "NO_COLUMN",
    "Choices",
    "Dataset",
    "Question",
    "Source",
    "Upload",
    "changed",
    "from_frame",
    "load",
    "load_example",
    "read_files",
    "read_table",
    "release_memory",
    "typed_counts",
]
