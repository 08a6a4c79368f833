"""Each notice's code is the name of the function that words it."""

from collections.abc import Callable

SENTENCES: dict[str, Callable[..., str]] = {}


def words[Wording: Callable[..., str]](function: Wording) -> Wording:
    SENTENCES[function.__name__] = function
    return function
