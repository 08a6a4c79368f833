"""Effects cut down to what a forest plot or a table row shows, and so to what a link has room for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ..analysis import Comparison
from ..inference.effect import Effect, Verdict


@dataclass(frozen=True)
class Span:
    difference: float
    ci_low: float
    ci_high: float
    direction: Literal[-1, 0, 1]  # of a significant difference; 0 for none

    @classmethod
    def of(cls, effect: Effect) -> Span:
        return cls(effect.difference, effect.ci_low, effect.ci_high, effect.direction)


@dataclass(frozen=True)
class Finding:
    treated: Span
    lift: float | None
    raw_difference: float
    verdict: Verdict

    @classmethod
    def of(cls, comparison: Comparison) -> Finding:
        return cls(
            Span.of(comparison.treated),
            comparison.treated.lift,
            comparison.raw.difference,
            comparison.verdict,
        )
