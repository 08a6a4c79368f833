"""Does the conclusion survive another method, or another threshold?"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..analysis import Analysis, analyze_recipes
from ..experiment import Experiment
from ..inference.effect import Effect
from ..inference.resampling import Progress
from ..inference.settings import Settings
from ..outliers.alternatives import leaves_enough, sensible_recipes
from ..outliers.recipe import Recipe
from ..outliers.suggest import protective_cap

MOST_RESAMPLES = 100_000  # for the methods beside the chosen one, since every draw of each is held at once


@dataclass(frozen=True)
class Method:
    recipe: Recipe
    touched: float  # the share of values flagged
    effects: tuple[Effect, ...]  # one for each variant

    @classmethod
    def of(cls, analysis: Analysis) -> Method:
        return cls(analysis.recipe, analysis.touched, tuple(each.treated for each in analysis.comparisons))

    def repeats(self, other: Method) -> bool:
        """Whether both flag nothing, or as many values to the same effect."""
        return self.touched == other.touched and all(
            math.isclose(own.difference, theirs.difference, abs_tol=1e-9 * (own.ci_high - own.ci_low))
            for own, theirs in zip(self.effects, other.effects, strict=True)
        )


def try_methods(
    experiment: Experiment,
    recipes: Sequence[Recipe],
    settings: Settings,
    progress: Progress | None = None,
    family: int = 1,
) -> tuple[Method, ...]:
    bounded = replace(settings, resamples=min(settings.resamples, MOST_RESAMPLES))
    return tuple(map(Method.of, analyze_recipes(experiment, recipes, bounded, progress, family=family)))


def analyze_with_methods(
    experiment: Experiment,
    recipe: Recipe,
    settings: Settings,
    progress: Progress | None = None,
    family: int = 1,
) -> tuple[Analysis, tuple[Method, ...]]:
    """One analysis and the sensible recipes beside it, from shared draws unless those are very many."""
    others = sensible_recipes(experiment)
    if settings.resamples <= MOST_RESAMPLES:
        own, *analyses = analyze_recipes(
            experiment, [recipe], settings, progress, family=family, beside=others
        )
        return own, tuple(map(Method.of, analyses))
    raw, own = analyze_recipes(experiment, [others[0], recipe], settings, progress, family=family)
    return own, (Method.of(raw), *try_methods(experiment, others[1:], settings, family=family))


def including(methods: Sequence[Method], chosen: Method) -> tuple[Method, ...]:
    """The methods with the chosen one among them, after the raw one."""
    if any(method.recipe.label() == chosen.recipe.label() for method in methods):
        return tuple(
            chosen if method.recipe.label() == chosen.recipe.label() else method for method in methods
        )
    return (*methods[:1], chosen, *methods[1:])


def folded(methods: Sequence[Method], chosen: Recipe) -> tuple[Method, ...]:
    """The methods in their order, without those that repeat another. The raw and the chosen one stay."""
    kept = [method for method in methods if method.recipe.keeps_all or method.recipe == chosen]
    for method in methods:
        if not any(method.repeats(other) for other in kept):
            kept.append(method)
    return tuple(method for method in methods if method in kept)


def counted_once(methods: Sequence[Method], chosen: Recipe) -> tuple[Method, ...]:
    """The methods that vote: a chosen one that flags nothing is the raw one again, and votes in its place."""
    kept = folded(methods, chosen)
    is_repeated = any(not method.touched and not method.recipe.keeps_all for method in kept)
    return tuple(method for method in kept if not (is_repeated and method.recipe.keeps_all))


@dataclass(frozen=True)
class Agreement:
    """What most methods find for one variant. A tie goes to "no clear difference"."""

    direction: int
    agreeing: int
    total: int
    with_chosen: int  # how many find what the chosen method finds, itself included

    @classmethod
    def of(cls, methods: Sequence[Method], variant: int, chosen_direction: int) -> Agreement:
        votes = Counter(int(method.effects[variant].direction) for method in methods)
        direction = max((0, 1, -1), key=lambda each: votes[each])
        return cls(direction, votes[direction], len(methods), votes[chosen_direction])

    @property
    def chosen_in_minority(self) -> bool:
        return self.with_chosen < self.agreeing


def sweep(
    experiment: Experiment, recipe: Recipe, settings: Settings, progress: Progress | None = None
) -> tuple[Method, ...]:
    """The recipe from loose to strict, its own setting included. Without a rule, a suitable cap."""
    base = protective_cap(experiment) if recipe.keeps_all else recipe
    steps = [replace(base, rule=rule) for rule in base.rule.loose_to_strict(experiment.pooled)]
    recipes = list(dict.fromkeys([*(step for step in steps if leaves_enough(experiment, step)), recipe]))
    return tuple(sorted(try_methods(experiment, recipes, settings, progress), key=_strictness))


def _strictness(method: Method) -> tuple[float, bool]:
    return method.touched, not method.recipe.keeps_all
