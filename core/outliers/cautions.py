"""The ways in which a recipe can mislead."""

from collections.abc import Callable, Iterator, Sequence

from ..notices import Gravity, Notice
from .recipe import Recipe
from .rules import IQR
from .treatment import Fit

LARGE_SHARE = 0.15


def recipe_cautions(fits: Sequence[Fit], treated_stds: Sequence[float]) -> Iterator[Notice]:
    recipe = fits[0].boundary.recipe
    if recipe.keeps_all or all(fit.group.sample.minimum == fit.group.sample.maximum for fit in fits):
        return

    def where(test: Callable[[Fit], object]) -> tuple[str, ...]:
        return tuple(fit.group.label for fit in fits if test(fit))

    over_groups = sum if recipe.is_pooled else min
    seen, flagged = over_groups(map(_fitted_size, fits)), over_groups(fit.flagged for fit in fits)
    if groups := where(lambda fit: not fit.boundary.has_spread):
        has_zeros = not recipe.ignore_zeros and bool(where(_zeros))
        yield Notice.of("no_spread", Gravity.CAUTION, groups=groups, has_zeros=has_zeros)
    elif caution := recipe.rule.caution(max(seen, 1), flagged):
        yield caution

    stds = dict(zip(fits, treated_stds, strict=True))
    if groups := where(lambda fit: fit.flagged and stds[fit] == 0):
        yield Notice.of("made_constant", Gravity.CAUTION, groups=groups)
    yield from _large_shares(fits, recipe)
    if recipe.is_pooled:
        yield from _uneven_cuts(fits)
    if recipe.side != "both":
        yield from _untreated_extremes(fits, recipe.side)
    if recipe.log and (groups := where(lambda fit: fit.flagged and fit.outliers().minimum <= 0)):
        yield Notice.of("no_logarithm", Gravity.CAUTION, groups=groups)


def _fitted_size(fit: Fit) -> int:
    """How many of the group's values the rule saw."""
    recipe, sample = fit.boundary.recipe, fit.group.sample
    if recipe.log:
        return int(sample.count_above(0))
    return sample.size - _zeros(fit) if recipe.ignore_zeros else sample.size


def _zeros(fit: Fit) -> int:
    return int(fit.group.sample.count_equal(0))


def _large_shares(fits: Sequence[Fit], recipe: Recipe) -> Iterator[Notice]:
    # Among mostly zeros, a small share of the rows can be all of the buyers.
    def base(fit: Fit) -> tuple[int, bool]:
        nonzero = fit.group.size - _zeros(fit)
        among_nonzero = 0 < nonzero < fit.group.size / 2 and (
            recipe.ignore_zeros or not fit.boundary.lower > 0
        )
        return nonzero if among_nonzero else fit.group.size, among_nonzero

    worst = max(fits, key=lambda fit: fit.flagged / base(fit)[0])
    size, among_nonzero = base(worst)
    if worst.flagged > max(LARGE_SHARE * size, 1):
        yield Notice.of(
            "large_share",
            Gravity.CAUTION,
            group=worst.group.label,
            share=worst.flagged / size,
            among_nonzero=among_nonzero,
            treatment=recipe.treatment,
        )


def _uneven_cuts(fits: Sequence[Fit]) -> Iterator[Notice]:
    for side in ("high", "low"):
        cuts = []
        for fit in fits:
            high = int(fit.outliers().count_above(fit.boundary.upper))
            cuts.append((high if side == "high" else fit.flagged - high, fit.group))
        (few, spared), *_, (many, cut) = sorted(cuts * 2, key=lambda each: each[0] / each[1].size)
        expected = (few + many) * cut.size / (cut.size + spared.size)
        error = (expected * spared.size / (cut.size + spared.size)) ** 0.5
        if many / cut.size > 2 * few / spared.size and many - expected > 3 * error + 1:
            yield Notice.of(
                "uneven_cut",
                Gravity.DETAIL,  # the comparison of outlier rates gives the warning
                side=side,
                cut=cut.label,
                cut_share=many / cut.size,
                spared=spared.label,
                spared_share=few / spared.size,
            )
            return


def _untreated_extremes(fits: Sequence[Fit], side: str) -> Iterator[Notice]:
    for fit in fits:
        sample = fit.group.sample
        lower, upper, _ = Recipe(IQR(k=3), ignore_zeros=True).fit_fences(sample)
        count, extreme, word = (
            (sample.count_below(lower), sample.minimum, "low")
            if side == "upper"
            else (sample.count_above(upper), sample.maximum, "high")
        )
        if count and extreme != 0:
            yield Notice.of(
                "extremes_on_other_side",
                Gravity.CAUTION,
                group=fit.group.label,
                count=int(count),
                side=word,
                extreme=extreme,
            )
            return
