"""Notices about recipes, intervals and tests."""

from ...formats import counted, listed, number, p_value, percent
from ...outliers.recipe import TREATMENTS
from .registry import words

Names = tuple[str, ...]


# Why a recipe is suggested.


@words
def few_values() -> str:
    return "The metric takes only a few values, as a rate or a rating does, so none is an outlier."


@words
def long_tail(mostly_zero: bool) -> str:
    shape = "is often zero, with a long tail" if mostly_zero else "has a long tail"
    return (
        f"The metric {shape} of high values, as revenue does, so "
        "any beyond one limit for all groups are capped, and no row is lost."
    )


@words
def evenly_spread() -> str:
    return "The values are evenly spread and no more lie far out than chance explains, so all are kept."


@words
def lopsided() -> str:
    return "The metric is lopsided or often tied, so only far values are capped, alike in all groups."


@words
def bell_with_strays() -> str:
    return (
        "The values form a bell shape with strays far from it, so the strays are removed, "
        "each group by its own fences."
    )


@words
def off_the_scale(low: float, high: float) -> str:
    return (
        f"The values run from {number(low)} to {number(high)}, apart from some off that scale, "
        'as a code for "no answer" would be. Those are removed.'
    )


@words
def even_weights() -> str:
    return "No user outweighs the others in either part of the ratio, so all are kept as they are."


@words
def heavy_users() -> str:
    return (
        "A few users weigh far more in this ratio than the rest, so their weight is capped: "
        "both parts shrink by the same factor, and each keeps their own ratio."
    )


# The ways in which a recipe can mislead.


@words
def no_spread(groups: Names, has_zeros: bool) -> str:
    remedy = (
        "Ignore zeros to fit the fences to the other values." if has_zeros else "Fixed bounds still work."
    )
    return (
        f"The spread that this rule measures is 0 in {listed(groups)}, as most values are equal. "
        f"Its fences would make the metric constant, so nothing was flagged there. {remedy}"
    )


@words
def z_score_out_of_reach(size: int, k: float) -> str:
    return (
        f"Among {size} values, none can ever pass a z-score of {k:g}, however extreme it is. "
        "The MAD or IQR rule works on samples this small."
    )


@words
def nothing_beyond_fences() -> str:
    return "Nothing lies beyond the fences: 0 values were flagged, because a value equal to a fence is kept."


@words
def fewer_than_asked(found: int, wanted: int) -> str:
    return (
        f"Only {found:,} of the {wanted:,} farthest values were flagged: "
        "equally distant values are treated alike."
    )


@words
def made_constant(groups: Names) -> str:
    return (
        f"This recipe makes the metric constant in {listed(groups)}: every value that differed was flagged."
    )


@words
def large_share(group: str, share: float, among_nonzero: bool, treatment: str) -> str:
    return (
        f"{percent(share)} of the {'non-zero values' if among_nonzero else 'values'} in {group} were "
        f"{TREATMENTS[treatment].done}. So large a share is part of the data, not a few outliers."
    )


@words
def uneven_cut(side: str, cut: str, cut_share: float, spared: str, spared_share: float) -> str:
    return (
        f"The pooled fences cut {percent(cut_share)} of {cut} on the {side} side but only "
        f"{percent(spared_share)} of {spared}, which can shrink a real difference. "
        "Compare with each group's own fences."
    )


@words
def extremes_on_other_side(group: str, count: int, side: str, extreme: float) -> str:
    return (
        f"{group} has {counted(count, 'extreme value')} on the {side} side, which this recipe "
        f"leaves alone, as far out as {number(extreme)}."
    )


@words
def no_logarithm(groups: Names) -> str:
    return (
        "Values of 0 or less have no logarithm and fall below the lower fence, "
        f"so they were flagged in {listed(groups)}."
    )


@words
def outlier_rates(test: str, test_share: float, control: str, control_share: float, significant: bool) -> str:
    rates = f"{percent(test_share)} of its values against {percent(control_share)} in {control}"
    if not significant:
        return f"{test} has about as many extreme values as chance would give it: {rates}."
    return (
        f"{test} has {'more' if test_share > control_share else 'fewer'} extreme values than chance "
        f"explains: {rates} lie beyond the same fence. That may be an effect of the test, "
        "which capping or removing them would hide."
    )


# The values.


@words
def missing_values(counts: tuple[tuple[str, int], ...]) -> str:
    return f"Missing values were left out: {listed([f'{count:,} in {group}' for group, count in counts])}."


@words
def no_variation(value: float) -> str:
    return f"No variation: every value is {number(value)}, so there is nothing to compare."


@words
def constant_groups(groups: Names) -> str:
    return f"No variation in {listed(groups)}: every value is the same, so the interval is approximate."


@words
def uneven_sizes(found: tuple[float, ...], planned: tuple[float, ...]) -> str:
    seen, wanted = (" / ".join(map(percent, shares)) for shares in (found, planned))
    return (
        f"Users are split {seen}, too far from {wanted} for chance. Unless that split was planned, "
        "assignment or tracking may be broken, and the result with it."
    )


@words
def covariate_unused() -> str:
    return "The covariate was not used: it adjusts means, and a quantile is being compared."


@words
def covariate_differs(group: str) -> str:
    return (
        f"The covariate differs between {group} and the control by more than chance explains. "
        "If it was not measured before the test began, adjusting for it biases the result."
    )


# Intervals and tests.


@words
def fences_held(stretch: float) -> str:
    return (
        "This rule cannot be refitted in resamples, where duplicates hide outliers. Its fences were held, "
        f"and the interval and test widened {number(stretch, 2)} times for the noise seen when "
        "refitting it on random subsamples."
    )


@words
def esd_rerun() -> str:
    return "The ESD test was rerun inside every resample, so the interval and the p-value carry its noise."


@words
def small_for_skew(group: str, size: int, needed: float, all_values: bool) -> str:
    return (
        f"{group} is small for data this skewed: it has {size:,} values, and about "
        f"{number(float(f'{needed:.2g}'))} would be safe. "
        f"Read the interval{' for all values' if all_values else ''} as approximate."
    )


def _interval(group: str, all_values: bool) -> str:
    return f"With all values, the interval for {group}" if all_values else f"The interval for {group}"


@words
def lost_to_correction(group: str, all_values: bool, p: float) -> str:
    return (
        f"{_interval(group, all_values)} excludes zero, but once the several comparisons are allowed for, "
        f"chance gives such a gap too often (p = {p_value(p)}), so it does not count as a clear difference."
    )


@words
def shuffling_alone(group: str, all_values: bool) -> str:
    return (
        f"{_interval(group, all_values)} includes zero, so the gap does not count as a clear difference, "
        "though shuffling the groups rarely gives one like it."
    )


@words
def lift_undefined() -> str:
    return "The lift in percent is undefined, because the control's figure is zero."


@words
def lift_unbounded() -> str:
    return "The lift in percent has no interval, because the control's figure could be zero."


@words
def quantile_on_tie() -> str:
    return (
        "This quantile sits on a value that many rows share, so it cannot show a small change. The mean can."
    )
