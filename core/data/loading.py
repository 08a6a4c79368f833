"""Tables, read as an experiment, wherever their rows are."""

from ..choices import Choices
from ..errors import InputError
from ..importing import Source
from ..remote import RemoteTable
from ..spec import Spec
from .dataset import Dataset
from .remote import RemoteDataset

GUESS = Spec()


def load(
    source: Source | RemoteTable,
    spec: Spec | Choices = GUESS,
    *,
    events: Source | RemoteTable | None = None,
    visitors: Source | RemoteTable | None = None,
) -> Dataset:
    """Read the tables as an experiment, guessing what `spec` leaves open, or raising a Question."""
    if isinstance(source, RemoteTable):
        return RemoteDataset.of(source, events, visitors, spec, None)
    if isinstance(second := events or visitors, RemoteTable):
        raise InputError(f"{second.title} is in {second.engine}, so {source.title} must be there too.")
    return Dataset.of(source, events, visitors, spec, None)
