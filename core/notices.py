"""What a reader should know, as a code and its facts. `present.notices` makes the sentence."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any


class Gravity(IntEnum):
    DETAIL = 0  # about the method, or a small loss: folded away
    CAUTION = 1  # may change the decision: shown at the top
    GRAVE = 2  # the result cannot be trusted as it stands


@dataclass(frozen=True)
class Notice:
    """Notices go into links, so their facts hold no cell, id, filter value or file name."""

    code: str
    gravity: Gravity
    facts: tuple[tuple[str, Any], ...] = ()

    @classmethod
    def of(cls, code: str, gravity: Gravity, /, **facts: Any) -> Notice:
        return cls(code, gravity, tuple(facts.items()))
