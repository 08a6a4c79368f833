"""How often the verdict is wrong, by simulation, beside "clean, then Welch's test"."""

from dataclasses import replace

import numpy as np
from scipy import stats

from core import ESD, IQR, Bounds, Experiment, Recipe, analyze, analyze_recipes, suggest, treat
from core.inference.effect import verdict
from core.inference.estimate import Estimate
from core.inference.measure import from_draws
from core.inference.settings import INTERVALS, Settings
from core.outliers.recipe import SCOPES, TREATMENTS
from core.outliers.rules import RULES
from core.outliers.treatment import fit_groups

from .simulation import SHAPES, WINS, main, settings_for

SIZES = [(30, 30), (300, 300), (1000, 1000), (1800, 200)]
CEILING = 0.065
EVERY_RULE = [rule() for name, rule in RULES.items() if name not in ("none", "bounds")] + [
    RULES["knn"](10, 10),
    Bounds(0.2, 15),
]
EVERY_RECIPE = [
    Recipe(rule, treatment, scope=scope)
    for rule in EVERY_RULE
    for scope in SCOPES
    for treatment in TREATMENTS
]


def welch_wins(control, test):
    with np.errstate(all="ignore"):
        return (
            stats.ttest_ind_from_stats(
                *(s for x in (control, test) for s in (x.mean(), x.std(ddof=1), len(x))), equal_var=False
            ).pvalue
            < 0.05
        )


def default_aa(random, shape, sizes):
    """False winners: ours, cleaning by IQR then Welch, and each kind of interval taken alone."""
    control, test = (SHAPES[shape](random, size) for size in sizes)
    analysis = analyze(Experiment.of(control, test), settings=settings_for(random))
    result = analysis.comparisons[0]
    draws = np.array([result.treated_draws.control, result.treated_draws.test])
    alone = [
        from_draws(analysis.treated, 1, draws, 1, replace(analysis.settings, interval=kind)).excludes_zero
        for kind in INTERVALS
    ]
    return [
        result.verdict in WINS,
        welch_wins(*(treat(x, Recipe(IQR())).values for x in (control, test))),
        *alone,
    ]


def defaults(tables):
    tables.head(
        "A/A with the defaults",
        "Data",
        "Sizes",
        "Trimtab",
        "Clean, then Welch",
        *(f"{kind} alone" for kind in INTERVALS),
    )
    for shape in SHAPES:
        for sizes in SIZES:
            ours, *others = tables.average(default_aa, shape, sizes)
            floor = 0.03 if shape == "normal" and sizes[0] == sizes[1] else 0
            tables.row(shape, "{:,}/{:,}".format(*sizes), ours, *others, met=floor <= ours <= CEILING)


def recipes_aa(random, shape):
    experiment = Experiment.of(SHAPES[shape](random, 1000), SHAPES[shape](random, 1000))
    return [
        [
            analysis.comparisons[0].verdict in WINS,
            analysis.comparisons[0].treated.excludes_zero,
            welch_wins(*(fit.treated().values for fit in analysis.treated.fits)),
        ]
        for analysis in analyze_recipes(experiment, EVERY_RECIPE, settings_for(random))
    ]


def recipes(tables):
    for shape in ("normal", "lognormal σ=1"):
        tables.head(
            f"A/A, {shape}, 1,000/1,000",
            "Rule",
            "Scope",
            *TREATMENTS,
            "Interval alone, worst",
            "Clean, then Welch, worst",
        )
        rates = tables.average(recipes_aa, shape).reshape(-1, len(TREATMENTS), 3)
        for recipe, rate in zip(EVERY_RECIPE[:: len(TREATMENTS)], rates, strict=True):
            tables.row(
                recipe.rule.label(),
                recipe.scope,
                *rate[:, 0],
                *rate[:, 1:].max(axis=0),
                met=rate[:, 0].max() <= CEILING,
            )


TRUTHS = {}


def covered(random, shape):
    experiment = Experiment.of(SHAPES[shape](random, 1000), SHAPES[shape](random, 1000, 0.2))
    result = analyze(experiment, settings=settings_for(random)).comparisons[0]
    if (shape, result.recipe) not in TRUTHS:
        fixed = np.random.default_rng(0)
        huge = Experiment.of(SHAPES[shape](fixed, 4_000_000), SHAPES[shape](fixed, 4_000_000, 0.2))
        TRUTHS[shape, result.recipe] = Estimate.of(huge, result.recipe, Settings(), None).difference(1)
    return result.treated.ci_low <= TRUTHS[shape, result.recipe] <= result.treated.ci_high


def coverage(tables):
    tables.head("Coverage of the 95% interval, true lift 20%, 1,000/1,000", "Data", "Covered")
    for shape in SHAPES:
        rate = tables.average(covered, shape)
        tables.row(shape, rate, met=rate >= 0.935)


def estimated_lift(random, contaminated):
    control, test = random.normal(10, 3, 1000), random.normal(12, 3, 1000)
    if contaminated:
        control, test = (
            np.append(control, random.uniform(20, 30, 50)),
            np.append(test, random.uniform(1, 5, 50)),
        )
    experiment = Experiment.of(control, test)
    before, after = (fit.treated().mean() for fit in fit_groups(experiment, suggest(experiment).recipe))
    return after - before, test.mean() - control.mean()


def finds_winner(random):
    control, test = (
        random.lognormal(0, 2, 30_000) * (random.random(30_000) < 0.1) * lift for lift in (1, 1.15)
    )
    verdict = analyze(Experiment.of(control, test), settings=settings_for(random)).comparisons[0].verdict
    return verdict == "higher", welch_wins(control, test) and test.mean() > control.mean()


def suggestion(tables):
    tables.head("The suggested recipe", "Data", "Trimtab", "Raw means")
    ours, raw = tables.average(estimated_lift, True)
    tables.row("Order values, true lift 2: mean estimate", f"{ours:.3f}", f"{raw:.3f}", met=ours >= 1.78)
    ours, raw = tables.average(estimated_lift, False)
    tables.row("Clean normals 2 apart: mean estimate", f"{ours:.3f}", f"{raw:.3f}", met=1.97 <= ours <= 2.03)
    ours, raw = tables.average(finds_winner)
    tables.row(
        "30,000 a group, 10% buyers, lognormal σ=2, +15%: winner found", ours, raw, met=ours >= 2 * raw
    )


def shoppers(random, buyers, big_buyers, size=20_000):
    small, big, none = random.multinomial(size, [buyers, big_buyers, 1 - buyers - big_buyers])
    return np.concatenate([random.lognormal(3, 0.6, small), random.lognormal(6.5, 0.5, big), np.zeros(none)])


def latencies(random, usual, hangs, size=3000):
    return np.where(
        random.random(size) < hangs, random.normal(900, 100, size), random.normal(usual, 20, size)
    )


# The bulk moves one way and the tail the other. Each has its ceiling for winners, and draws both groups.
OPPOSED_TAILS = {
    "3,000 lognormal, equal means, σ 1.5 against 1.2": (
        0.10,
        lambda r: [r.lognormal(-(sigma**2) / 2, sigma, 3000) for sigma in (1.5, 1.2)],
    ),
    "20,000; buyers 10% to 12%, big buyers 0.4% to 0.28%; total −8%": (
        0.12,
        lambda r: [shoppers(r, 0.1, 0.004), shoppers(r, 0.12, 0.0028)],
    ),
    "The same with big buyers at 0.336%; total unchanged": (
        0.35,
        lambda r: [shoppers(r, 0.1, 0.004), shoppers(r, 0.12, 0.00336)],
    ),
    "3,000 latencies, 200 to 198 ms; hangs 0.2% to 0.5%; mean unchanged": (
        0.25,
        lambda r: [latencies(r, 200, 0.002), latencies(r, 198, 0.005)],
    ),
}
# The total really rises. Each has its floor for winners.
REAL_LIFTS = {
    "3,000 lognormal σ=1, +15%, one typo of 10⁹ in the control": (
        0.8,
        lambda r: [np.append(r.lognormal(0, 1, 3000), 1e9), 1.15 * r.lognormal(0, 1, 3000)],
    ),
    "1,000 normal, +5%, one typo of 10⁹ in the control": (
        0.9,
        lambda r: [np.append(r.normal(10, 3, 1000), 1e9), r.normal(10.5, 3, 1000)],
    ),
    "20,000; buyers and big buyers both +12%": (
        0.7,
        lambda r: [shoppers(r, 0.1, 0.004), shoppers(r, 0.112, 0.00448)],
    ),
    "20,000; buyers 10% to 12%, big buyers unchanged; total +9%": (
        0.5,
        lambda r: [shoppers(r, 0.1, 0.004), shoppers(r, 0.12, 0.004)],
    ),
}


def tail_winners(random, name):
    """Whether the verdict names a winner, and whether the treated effect alone would."""
    groups = (OPPOSED_TAILS | REAL_LIFTS)[name][1](random)
    result = analyze(Experiment.of(*groups), settings=settings_for(random)).comparisons[0]
    return result.verdict in WINS, verdict(result.raw, result.treated) in WINS


def tails(tables):
    tables.head(
        "Winners when the tail goes the other way",
        "Data, a group",
        "Trimtab",
        "Without the second look",
        "Target",
    )
    for name, (ceiling, _) in OPPOSED_TAILS.items():
        ours, unchecked = tables.average(tail_winners, name)
        tables.row(name, ours, unchecked, f"at most {ceiling:.0%}", met=ours <= ceiling)
    tables.head("Winners when the lift is real", "Data, a group", "Trimtab", "Without the second look")
    for name, (floor, _) in REAL_LIFTS.items():
        ours, unchecked = tables.average(tail_winners, name)
        tables.row(name, ours, unchecked, met=ours >= floor)


def esd_flags(random, size):
    """The share of 20 clean samples in which ESD flags anything."""
    return np.mean([treat(random.normal(size=size), Recipe(ESD())).is_outlier.any() for _ in range(20)])


def clean_samples(tables):
    sizes = (4, 6, 8, 10, 15, 20, 25, 30, 50)
    tables.head("Clean normal samples in which ESD at 0.05 flags a value", "Size", *map(str, sizes))
    rates = [tables.average(esd_flags, size) for size in sizes]
    tables.row("Samples", *rates, met=max(rates) <= CEILING)


if __name__ == "__main__":
    main(__doc__, tails, suggestion, defaults, coverage, recipes, clean_samples)
