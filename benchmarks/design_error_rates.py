"""Error rates and power beyond two plain groups: users, variants, segments, CUPED, notices and plans."""

from dataclasses import replace
from functools import cache

import numpy as np

from core import IQR, Experiment, Group, Recipe, analyze, suggest
from core.inference.influence import treated_rows
from core.inference.outlier_rate import compare_outlier_rates
from core.outliers.recipe import RAW
from core.studies.planning import Goal, plan_from_data
from core.studies.segments import by_segment
from core.studies.timeline import fading

from .error_rates import CEILING, welch_wins
from .simulation import SHAPES, WINS, main, settings_for


def any_winner(analysis):
    return any(comparison.verdict in WINS for comparison in analysis.comparisons)


def repeat_buyers(random, name, users):
    """About four orders a user, with nine tenths of the log variance between users."""
    units = np.repeat(np.arange(users), random.geometric(0.25, users))
    return Group(
        name, np.exp(random.normal(3, 0.95, users)[units] + random.normal(0, 0.3, len(units))), units=units
    )


def users_aa(random, users):
    groups = tuple(repeat_buyers(random, name, users) for name in "AB")
    ours = any_winner(analyze(Experiment("value", groups), settings=settings_for(random)))
    return ours, welch_wins(*(group.values for group in groups))


def variants_aa(random, shape):
    groups = tuple(Group(name, SHAPES[shape](random, 1000)) for name in "ABCDE")
    ours = any_winner(analyze(Experiment("value", groups), settings=settings_for(random)))
    return ours, any(welch_wins(groups[0].values, group.values) for group in groups[1:])


def numbered(control, test):
    """An experiment whose rows are the control's and then the test's."""
    rows = np.split(np.arange(len(control) + len(test)), [len(control)])
    return Experiment("value", (Group("A", control, rows=rows[0]), Group("B", test, rows=rows[1])))


def segments_aa(random, shape):
    experiment = numbered(SHAPES[shape](random, 1500), SHAPES[shape](random, 1500))
    codes = random.choice(4, 3000, p=[0.5, 0.25, 0.15, 0.1])
    found = by_segment(experiment, "", "wxyz", codes, suggest(experiment).recipe, settings_for(random))
    naive = any(
        welch_wins(*(g.values[codes[g.rows] == code] for g in experiment.groups)) for code in range(4)
    )
    return any(s.findings[0].verdict in WINS for s in found.segments), naive, found.p_differs[0] <= 0.05


def cuped_aa(random, sizes=(600, 600)):
    habits = [random.normal(0, 0.9, size) for size in sizes]
    groups = tuple(
        Group(
            name,
            np.exp(random.normal(habit, 0.4)),
            covariate=np.exp(random.normal(habit, 0.4)),
        )
        for name, habit in zip("AB", habits, strict=True)
    )
    return any_winner(analyze(Experiment("value", groups), settings=settings_for(random)))


def large_aa(random, shape, sizes):
    experiment = Experiment.of(*(SHAPES[shape](random, size) for size in sizes))
    return any_winner(analyze(experiment, settings=settings_for(random)))


def many_variants_aa(random):
    groups = tuple(Group(str(number), SHAPES["lognormal σ=1"](random, 60)) for number in range(9))
    return any_winner(analyze(Experiment("value", groups), settings=settings_for(random)))


def many_segments_aa(random, shape, sizes):
    experiment = numbered(*(SHAPES[shape](random, size) for size in sizes))
    codes, settings = random.integers(0, 8, sum(sizes)), replace(settings_for(random), resamples=500)
    found = by_segment(experiment, "", "stuvwxyz", codes, suggest(experiment).recipe, settings)
    return any(segment.findings[0].treated.p_adjusted <= 0.05 for segment in found.segments)


def median_aa(random, shape):
    experiment = Experiment.of(SHAPES[shape](random, 1000), SHAPES[shape](random, 1000))
    return any_winner(analyze(experiment, settings=settings_for(random, quantile=0.5)))


def clicks_per_view(random, name, users, lift=0):
    """Heavy-tailed views, a rate of each user's own, and one bot in 500 that never clicks."""
    views = np.floor(random.lognormal(1, 1.2, users))
    clicks = random.binomial(views.astype(int), random.beta(2, 18, users) * (1 + lift))
    is_bot = random.random(users) < 0.002
    return Group(name, np.where(is_bot, 0.0, clicks), denominators=np.where(is_bot, 5000, views))


def revenue_per_order(random, name, users, lift=0):
    """One user in five orders; those who order more also spend more on each."""
    orders = random.geometric(0.5, users) * (random.random(users) < 0.2)
    return Group(name, orders**1.2 * random.lognormal(3, 1, users) * (1 + lift), denominators=orders * 1.0)


RATIOS = {"clicks per view, with bots": clicks_per_view, "revenue per order": revenue_per_order}


def ratio_winners(random, shape, sizes, lift=0):
    """Winners by the verdict, and by the delta method on all values."""
    groups = RATIOS[shape](random, "A", sizes[0]), RATIOS[shape](random, "B", sizes[1], lift)
    analysis = analyze(Experiment("ratio", groups), settings=settings_for(random))
    return any_winner(analysis), welch_wins(*map(treated_rows, analysis.raw.fits))


def ratios(tables):
    tables.head(
        "Winners for a ratio, with the suggested recipe",
        "Data",
        "Users",
        "True lift",
        "Trimtab",
        "Delta method",
    )
    for shape in RATIOS:
        for sizes, lift in (((200, 200), 0), ((2000, 2000), 0), ((3600, 400), 0), ((2000, 2000), 0.15)):
            ours, delta = tables.average(ratio_winners, shape, sizes, lift)
            met = ours >= delta if lift else ours <= CEILING
            tables.row(shape, "{:,}/{:,}".format(*sizes), f"{lift:.0%}", ours, delta, met=met)


def shortcuts(tables):
    """Where counts and sums are drawn from normals, or permutations stop early or are worked out."""
    tables.head("A/A with the defaults, many users or comparisons", "Design", "Trimtab")
    cells = {
        "Lognormal σ=2, 10,000/10,000": (large_aa, "lognormal σ=2", (10_000, 10_000)),
        "95% zeros, 27,000/3,000": (large_aa, "95% zeros", (27_000, 3000)),
        "CUPED, lognormal, 3,600/400": (cuped_aa, (3600, 400)),
        "Any of eight variants, lognormal σ=1, 60 a group": (many_variants_aa,),
        "Any p-value of eight segments, lognormal σ=2, 2,400/2,400": (
            many_segments_aa,
            "lognormal σ=2",
            (2400, 2400),
        ),
        "The same, 95% zeros, 36,000/4,000": (many_segments_aa, "95% zeros", (36_000, 4000)),
    }
    for name, trial in cells.items():
        ours = tables.average(*trial)
        tables.row(name, ours, met=ours <= CEILING)


def designs(tables):
    tables.head("A/A with the defaults, other designs", "Design", "Trimtab", "Welch on rows, uncorrected")
    for users in (300, 2000):
        ours, naive = tables.average(users_aa, users)
        tables.row(f"Correlated orders of {users:,} users a group", ours, naive, met=ours <= CEILING)
    for shape in ("normal", "lognormal σ=1"):
        ours, naive = tables.average(variants_aa, shape)
        tables.row(f"Any of four variants, {shape}", ours, naive, met=ours <= CEILING)
        ours, naive, differs = tables.average(segments_aa, shape)
        tables.row(f"Any of four segments, {shape}", ours, naive, met=ours <= CEILING)
        tables.row(f"The effect differs by segment, {shape}", differs, "", met=differs <= CEILING)
    ours = tables.average(cuped_aa)
    tables.row("CUPED, lognormal", ours, "", met=ours <= CEILING)
    for shape in ("lognormal σ=1", "Poisson(3)"):
        ours = tables.average(median_aa, shape)
        tables.row(f"Median, {shape}", ours, "", met=ours <= CEILING)


def outlier_notice(random, shape, planted):
    """`planted` is the share of the test's users who become big spenders."""
    control, test = SHAPES[shape](random, 2000), SHAPES[shape](random, 2000)
    experiment = Experiment.of(control, np.where(random.random(2000) < planted, 30 * control.mean(), test))
    return compare_outlier_rates(experiment, suggest(experiment).recipe, 0.95)[0].effect.significant


def fading_notice(random, shape, early_lift, late_lift):
    test = np.append(SHAPES[shape](random, 1500, early_lift), SHAPES[shape](random, 1500, late_lift))
    experiment = numbered(SHAPES[shape](random, 3000), test)
    halves = np.tile(np.repeat([0, 1], 1500), 2)
    return fading(experiment, halves, suggest(experiment).recipe, settings_for(random))[0].fades


def notices(tables):
    tables.head("How often a notice appears", "Notice", "Data", "No such effect", "Planted")
    for shape in ("normal, 5% far outliers", "lognormal σ=1"):
        false, found = (tables.average(outlier_notice, shape, share) for share in (0, 0.03))
        tables.row(
            "More extreme values (3% extra big spenders)",
            shape,
            false,
            found,
            met=false <= CEILING and found >= 0.8,
        )
        false, found = (tables.average(fading_notice, shape, lift, 0) for lift in (0, 0.25))
        tables.row(
            "The effect fades (+25%, then nothing)",
            shape,
            false,
            found,
            met=false <= CEILING and found >= 0.8,
        )
    steady = tables.average(fading_notice, "lognormal σ=1", 0.25, 0.25)
    tables.row("The effect fades", "lognormal σ=1, a steady +25%", steady, "", met=steady <= CEILING)


PLANS = {
    "normal, raw": ("normal", RAW, 0.04),
    "normal, 5% far outliers, IQR removal": ("normal, 5% far outliers", Recipe(IQR()), 0.04),
    "lognormal σ=1, suggested cap": ("lognormal σ=1", None, 0.1),
    "lognormal σ=2, suggested cap": ("lognormal σ=2", None, 0.2),
    "0/1 at 5%": ("0/1 at 5%", None, 0.2),
}


@cache
def planned(name):
    shape, recipe, lift = PLANS[name]
    pilot = Experiment("value", (Group("A", SHAPES[shape](np.random.default_rng(0), 200_000)),))
    return plan_from_data(pilot, recipe or suggest(pilot).recipe, Goal(lift=lift))[1].users


def reaches_power(random, name):
    shape, recipe, lift = PLANS[name]
    settings = replace(settings_for(random), resamples=4000)  # noise in the interval costs power
    control, test = SHAPES[shape](random, planned(name)), SHAPES[shape](random, planned(name), lift)
    result = analyze(Experiment.of(control, test), recipe, settings).comparisons[0]
    return result.treated.direction > 0, result.verdict == "higher"


def plans(tables):
    tables.head(
        "Power at the size planned for 80%", "Data and recipe", "Users a group", "Significant", "Winner"
    )
    for name in PLANS:
        power, winners = tables.average(reaches_power, name)
        tables.row(name, f"{planned(name):,}", power, winners, met=abs(power - 0.8) <= 0.03)


if __name__ == "__main__":
    main(__doc__, designs, shortcuts, ratios, notices, plans)
