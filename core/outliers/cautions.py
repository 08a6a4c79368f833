"""The ways in which a recipe can mislead, each said in a sentence."""

from collections.abc import Callable, Iterator, Sequence

from ..formats import counted, listed, number, percent
from .recipe import TREATMENTS, Recipe
from .rules import IQR, KNN, Percentile
from .treatment import Fit

LARGE_SHARE = 0.15


def recipe_cautions(fits: Sequence[Fit], treated_stds: Sequence[float]) -> Iterator[str]:
    recipe = fits[0].boundary.recipe
    if recipe.keeps_all or all(fit.group.sample.minimum == fit.group.sample.maximum for fit in fits):
        return

    def where(test: Callable[[Fit], object]) -> str:
        names = [fit.group.label for fit in fits if test(fit)]
        return listed(names) if names else ""

    sizes = [
        int(f.group.sample.count_above(0)) if recipe.log else f.group.size - _zeros(f) * recipe.ignore_zeros
        for f in fits
    ]
    too_few = recipe.rule.caution(max(sum(sizes) if recipe.is_pooled else min(sizes), 1))
    if names := where(lambda fit: not fit.boundary.has_spread):
        has_zeros = not recipe.ignore_zeros and where(_zeros)
        yield (
            f"The spread that this rule measures is 0 in {names}, as most values are equal. "
            "Its fences would make "
            "the metric constant, so nothing was flagged there. "
            + (
                "Ignore zeros to fit the fences to the other values."
                if has_zeros
                else "Fixed bounds still work."
            )
        )
    elif too_few:
        yield too_few
    elif isinstance(recipe.rule, Percentile) and not where(lambda fit: fit.flagged):
        yield (
            "Nothing lies beyond the fences: 0 values were flagged, because a value equal to a fence is kept."
        )
    elif isinstance(recipe.rule, KNN) and (wanted := recipe.rule.count):
        found = sum(fit.flagged for fit in fits) if recipe.is_pooled else min(fit.flagged for fit in fits)
        if found < wanted:
            yield (
                f"Only {found:,} of the {wanted:,} farthest values were flagged: "
                "equally distant values are treated alike."
            )

    stds = dict(zip(fits, treated_stds, strict=True))
    if names := where(lambda fit: fit.flagged and stds[fit] == 0):
        yield f"This recipe makes the metric constant in {names}: every value that differed was flagged."
    yield from _large_shares(fits, recipe)
    if recipe.is_pooled:
        yield from _uneven_cuts(fits)
    if recipe.side != "both":
        yield from _untreated_extremes(fits, recipe.side)
    if recipe.log and (names := where(lambda fit: fit.flagged and fit.outliers().minimum <= 0)):
        yield (
            "Values of 0 or less have no logarithm and fall below the lower fence, "
            f"so they were flagged in {names}."
        )


def _zeros(fit: Fit) -> int:
    return int(fit.group.sample.count_equal(0))


def _large_shares(fits: Sequence[Fit], recipe: Recipe) -> Iterator[str]:
    # Among mostly zeros, a small share of the rows can be all of the buyers.
    def base(fit: Fit) -> tuple[int, str]:
        nonzero = fit.group.size - _zeros(fit)
        among_nonzero = 0 < nonzero < fit.group.size / 2 and (
            recipe.ignore_zeros or not fit.boundary.lower > 0
        )
        return (nonzero, "non-zero values") if among_nonzero else (fit.group.size, "values")

    worst = max(fits, key=lambda fit: fit.flagged / base(fit)[0])
    size, noun = base(worst)
    if worst.flagged > max(LARGE_SHARE * size, 1):
        yield (
            f"{percent(worst.flagged / size)} of the {noun} in {worst.group.label} were "
            f"{TREATMENTS[recipe.treatment].done}. "
            "So large a share is part of the data, not a few outliers."
        )


def _uneven_cuts(fits: Sequence[Fit]) -> Iterator[str]:
    for side in ("high", "low"):
        cuts = []
        for fit in fits:
            high = int(fit.outliers().count_above(fit.boundary.upper))
            cuts.append((high if side == "high" else fit.flagged - high, fit.group))
        (few, spared), *_, (many, cut) = sorted(cuts * 2, key=lambda each: each[0] / each[1].size)
        expected = (few + many) * cut.size / (cut.size + spared.size)
        error = (expected * spared.size / (cut.size + spared.size)) ** 0.5
        if many / cut.size > 2 * few / spared.size and many - expected > 3 * error + 1:
            yield (
                f"The pooled fences cut {percent(many / cut.size)} of {cut.label} on the {side} "
                "side but only "
                f"{percent(few / spared.size)} of {spared.label}, which can shrink a real difference. "
                "Compare with each group's own fences."
            )
            return


def _untreated_extremes(fits: Sequence[Fit], side: str) -> Iterator[str]:
    for fit in fits:
        sample = fit.group.sample
        lower, upper, _ = Recipe(IQR(k=3), ignore_zeros=True).fit_fences(sample)
        count, extreme, word = (
            (sample.count_below(lower), sample.minimum, "low")
            if side == "upper"
            else (sample.count_above(upper), sample.maximum, "high")
        )
        if count and extreme != 0:
            yield (
                f"{fit.group.label} has {counted(int(count), 'extreme value')} on the {word} side, "
                "which this recipe "
                f"leaves untreated, as far out as {number(extreme)}."
            )
            return
