"""Notices as sentences."""

from collections.abc import Iterable

from ...notices import Notice
from . import data, methods  # noqa: F401 (each registers its sentences)
from .registry import SENTENCES, words


@words
def as_sent(text: str) -> str:
    """A link carries sentences, so that it says what its sender saw."""
    return text


def sentence(notice: Notice) -> str:
    return SENTENCES[notice.code](**dict(notice.facts))


def sentences(notices: Iterable[Notice]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(sentence, notices)))
