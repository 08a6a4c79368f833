"""The effect within parts of the data, and whether it differs between them."""

import itertools
import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from ..analysis import Analysis, analyze_recipes
from ..arrays import Ints
from ..checks import check_choice
from ..errors import InputError
from ..experiment import Experiment, Group
from ..inference.boundary import Look
from ..inference.effect import Effect, Outcome, decide_together
from ..inference.intervals import NORMAL
from ..inference.resampling import Progress
from ..inference.settings import Settings
from ..inference.stopping import as_of_now
from ..inference.widening import for_unseen_values
from ..outliers.recipe import Recipe
from ..outliers.treatment import Boundary, Held
from ..threads import THREADS

FENCES = {"overall": "One set of fences, from all the data", "segment": "Fences refitted in each segment"}
FEWEST_RESAMPLES = 2000  # for each segment; beyond that, they share the number asked for
FEWEST_USERS = 10  # in each group of a part


@dataclass(frozen=True)
class Segment:
    label: str
    size: int
    findings: tuple[Outcome, ...]  # one for each variant; none when the segment is too small


@dataclass(frozen=True)
class Segments:
    column: str
    overall_fences: bool
    segments: tuple[Segment, ...]
    p_differs: tuple[float | None, ...]  # for each variant: that the effect is the same in all segments


def by_segment(
    experiment: Experiment,
    column: str,
    labels: Sequence[str],
    codes: Ints,
    recipe: Recipe,
    settings: Settings,
    fences: str | None = None,
    progress: Progress | None = None,
) -> Segments:
    """`codes` holds a position in `labels` for each row. Verdicts are Holm-corrected over all segments."""
    fences = fences or default_fences(recipe)
    check_choice("The fences for segments", fences, FENCES)
    parts = split_into_parts(experiment, codes, len(labels))
    shared = max(settings.resamples // max(len(parts), 1), min(settings.resamples, FEWEST_RESAMPLES))
    analyses = analyze_parts(experiment, parts, recipe, replace(settings, resamples=shared), fences, progress)
    every = [outcome for analysis in analyses if analysis for outcome in _outcomes(analysis, experiment)]
    decided = iter(decide_together(every, settings.alpha))
    rows: list[list[Outcome]] = [
        [next(decided) for _ in analysis.comparisons] if analysis else [] for analysis in analyses
    ]
    return Segments(
        column,
        fences == "overall",
        tuple(
            Segment(label, size, tuple(row))
            for label, part, row in zip(labels, parts, rows, strict=True)
            if (size := sum(group.size for group in part.groups))
        ),
        tuple(
            _p_segments_differ([each for each in analyses if each], arm)
            for arm in range(1, len(experiment.groups))
        ),
    )


def _p_segments_differ(analyses: Sequence[Analysis], arm: int) -> float | None:
    """Small segments know their own noise poorly, so it is raised to the spread of Student's t."""
    effects = []
    for analysis in analyses:
        users = min(analysis.experiment.groups[group].unit_count for group in (0, arm))
        effect = analysis.comparisons[arm - 1].treated
        effects.append(replace(effect, error=effect.error * math.sqrt(users / (users - 3))))
    if not analyses or (p := p_effects_differ(effects)) is None:
        return None
    settings = analyses[0].settings
    if settings.is_watched and settings.users_so_far and 0 < p < 1:
        p = Look(settings.users_so_far, settings.planned_users).p_value(-NORMAL.inv_cdf(p / 2))
    return min(1.0, p * len(analyses[0].comparisons))


def _outcomes(part: Analysis, whole: Experiment) -> Iterator[Outcome]:
    """A part without variation cannot say how far its users might differ, but the whole can."""
    control, *tests = (group.unit_count for group in part.experiment.groups)
    for test, comparison in zip(tests, part.comparisons, strict=True):
        raw, treated = (
            for_unseen_values(effect, whole.pooled, (control, test), part.settings.alpha)
            if effect.ci_low == effect.ci_high and not whole.is_ratio
            else effect
            for effect in (comparison.raw, comparison.treated)
        )
        yield replace(comparison.outcome, raw=raw, treated=treated)


def default_fences(recipe: Recipe) -> str:
    """One fence for everything would shrink a shift that each group's own fences keep."""
    return "overall" if recipe.is_pooled else "segment"


def split_into_parts(experiment: Experiment, codes: Ints, count: int) -> list[Experiment]:
    """An experiment for each code from 0 to `count` - 1. Rows with other codes are left out."""

    def pieces(group: Group, own: Ints) -> list[Group]:
        order = np.argsort(own, kind="stable")
        starts = own[order].searchsorted(np.arange(count + 1))
        return [group.subset(order[start:end]) for start, end in itertools.pairwise(starts)]

    return [
        replace(experiment, groups=groups)
        for groups in zip(
            *map(pieces, experiment.groups, experiment.by_group(codes), strict=True), strict=True
        )
    ]


def analyze_parts(
    whole: Experiment,
    parts: Sequence[Experiment],
    recipe: Recipe,
    settings: Settings,
    fences: str,
    progress: Progress | None = None,
    *,
    judged_together: bool = True,
) -> list[Analysis | None]:
    """None for a part that is too small, or of which the recipe leaves too little."""
    if fences == "overall" and recipe.rule.fitted:
        recipe = replace(recipe, rule=Held(Boundary.fit(whole.pooled, recipe)))
    settings = as_of_now(settings, whole)
    family = len(parts) if judged_together else 1

    def analyzed(part: Experiment) -> Analysis | None:
        if any(group.unit_count < FEWEST_USERS for group in part.groups):
            return None
        try:
            return analyze_recipes(part, [recipe], settings, family=family)[0]
        except InputError:
            return None

    analyses, pool = [], ThreadPoolExecutor(THREADS)
    try:
        for analysis in pool.map(analyzed, parts):
            analyses.append(analysis)
            if progress:
                progress(len(analyses) / len(parts))
    finally:
        pool.shutdown(cancel_futures=True)  # reporting progress may raise, to stop the work
    return analyses


def p_effects_differ(effects: Sequence[Effect], family: int = 1) -> float | None:
    """Cochran's Q, corrected for `family` such tests."""
    from scipy.special import chdtrc

    usable = [effect for effect in effects if effect.error > 0]
    if len(usable) < 2:
        return None
    weights = np.array([effect.error for effect in usable]) ** -2.0
    differences = np.array([effect.difference for effect in usable])
    q = (weights * (differences - np.average(differences, weights=weights)) ** 2).sum()
    return min(1.0, family * float(chdtrc(len(usable) - 1, q)))
