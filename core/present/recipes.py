"""Recipes in words that a reader can parse."""

from ..outliers.recipe import TREATMENTS, Recipe
from ..outliers.rules import ESD, IQR, KNN, MAD, Bounds, Percentile, QuartileSD, ZScore

ALL_VALUES = "Keep all values"
ACTIONS = {
    "remove": "Remove {}",
    "cap": "Cap {}",
    "median": "Replace {} by the median",
    "mean": "Replace {} by the mean",
}


def name(recipe: Recipe) -> str:
    """Such as "Cap the highest 1%". The finer points are in `details`."""
    return ALL_VALUES if recipe.keeps_all else ACTIONS[recipe.treatment].format(_flagged(recipe))


def outliers_done(recipe: Recipe) -> str:
    """Such as "outliers capped"."""
    return f"outliers {TREATMENTS[recipe.treatment].done.partition(' ')[0]}"


def details(recipe: Recipe) -> str:
    if recipe.keeps_all:
        return ""
    points = []
    if recipe.rule.fitted:
        points.append("One limit serves all groups" if recipe.is_pooled else "Each group has its own limits")
        if recipe.log:
            points.append("values are judged by how many times larger they are (log scale)")
    if recipe.ignore_zeros:
        points.append("zeros always stay" if points else "Zeros always stay")
    return f"{'; '.join(points)}." if points else ""


def _flagged(recipe: Recipe) -> str:
    far = {"both": "far", "upper": "far above", "lower": "far below"}[recipe.side]
    outside, away = (f"{far} {word}" if recipe.side == "both" else far for word in ("outside", "from"))
    match recipe.rule:
        case Percentile(lower=lower, upper=upper):
            ends = _on_side(
                recipe, lower and f"lowest {lower:g}%", upper < 100 and f"highest {100 - upper:g}%"
            )
            return f"the {' and '.join(ends)}" if ends else "no values"
        case Bounds(lower=lower, upper=upper):
            ends = _on_side(
                recipe,
                lower is not None and f"below {lower:,.10g}",
                upper is not None and f"above {upper:,.10g}",
            )
            return f"values {' or '.join(ends)}" if ends else "no values"
        case IQR(k=k):
            return f"values {outside} the middle half ({k:g} IQR)"
        case QuartileSD(k=k):
            return f"values {outside} the middle half ({k:g} SD)"
        case ZScore(k=k):
            return f"values {away} the mean ({k:g} SD)"
        case MAD(k=k):
            return f"values {away} the median ({k:g} MAD)"
    side = {"both": "", "upper": "high ", "lower": "low "}[recipe.side]
    match recipe.rule:
        case KNN(count=count):
            return f"the {count:,} most isolated {side}values" if count else f"isolated {side}values"
        case ESD(max_outliers=most):
            return f"up to {most} {side}values that fail a bell-curve test"
    return f"{side}values flagged by {recipe.rule.label()}"


def _on_side(recipe: Recipe, low: object, high: object) -> list[str]:
    ends = {"both": (low, high), "upper": (high,), "lower": (low,)}[recipe.side]
    return [str(end) for end in ends if end]
