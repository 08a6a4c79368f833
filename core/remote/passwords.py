"""Keeps passwords out of whatever is shown."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

HIDDEN = "***"
SECRET_NAME = r"(?i)pass|pwd|secret|token|key|credential"
URL = r"[A-Za-z][A-Za-z0-9+]+://"


def among(settings: Mapping[str, Any]) -> tuple[str, ...]:
    """The values of a connection's settings that are secret."""
    return tuple(
        value for name, value in settings.items() if isinstance(value, str) and re.search(SECRET_NAME, name)
    )


def hidden(text: str, passwords: Iterable[str]) -> str:
    for password in sorted(filter(None, passwords), key=len, reverse=True):
        text = text.replace(password, HIDDEN)
    return text
