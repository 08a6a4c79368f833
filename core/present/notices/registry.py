"""Each notice's code is the name of the function that words it."""

from collections.abc import Callable
from typing import TypeVar

Wording = TypeVar("Wording", bound=Callable[..., str])
SENTENCES: dict[str, Callable[..., str]] = {}


def words(function: Wording) -> Wording:
    SENTENCES[function.__name__] = function
    return function
