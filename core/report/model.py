"""The report: all that a reader sees, and no rows. Page, link, HTML and JSON all show this one value."""

from dataclasses import dataclass, field

from ..assignment import Assignment
from ..errors import InputError
from ..inference.effect import Outcome
from ..inference.settings import Settings
from ..outliers.recipe import Recipe
from ..spec import Spec
from ..studies.running import Course, Standing
from ..studies.segments import Segments
from .decision import Decision
from .results import MetricResult
from .worth import Traffic

LONGEST_TITLE = 100
LONGEST_NOTE = 1000


@dataclass(frozen=True, kw_only=True)
class Report:
    metrics: tuple[MetricResult, ...]  # the primary one first
    assignment: Assignment = field(default_factory=Assignment)
    reusable: Spec  # the choices that a reader may take for their own data, with no filter or file name
    decisions: tuple[Decision, ...] = ()  # one for each variant; none in a version 1 link
    best_is_clear: bool | None = None  # with several variants: whether the best is clearly ahead of the next
    traffic: Traffic | None = None
    standing: Standing | None = None  # of a test that is looked at while it runs
    course: Course | None = None
    segments: Segments | None = None
    studies: tuple[tuple[str, object], ...] = ()  # those asked for, by name; no link holds them
    is_example: bool = False
    title: str = ""
    note: str = ""

    def __post_init__(self) -> None:
        for name, text, longest in (("title", self.title, LONGEST_TITLE), ("note", self.note, LONGEST_NOTE)):
            if len(text) > longest:
                raise InputError(
                    f"The {name} has {len(text):,} characters; at most {longest:,} fit in a report."
                )

    @property
    def primary(self) -> MetricResult:
        return self.metrics[0]

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        return self.primary.outcomes

    @property
    def recipe(self) -> Recipe:
        return self.primary.recipe

    @property
    def settings(self) -> Settings:
        return self.primary.settings

    @property
    def unit(self) -> str | None:
        return self.primary.unit
