"""False winners, power and length of a test that is looked at every day; and the cost of its chart.

Each simulated test is followed over 28 looks to its planned size; every second one makes the 14 looks.
Our verdicts come from `analyze`, with the recipe suggested afresh. It is skipped at looks whose closed-form
z is far from the boundary, and `--only screen` shows that this changes nothing.
"""

import time
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pyarrow as pa

from core import Experiment, Group, Metric, Settings, Spec, analyze, suggest
from core.data import from_frame, load
from core.inference.boundary import Look, confidence_sequence
from core.inference.estimate import Estimate
from core.inference.noise import Noise
from core.inference.stopping import fixed
from core.outliers.recipe import RAW
from core.studies.running import course, look_back

from .design_error_rates import repeat_buyers
from .simulation import SHAPES, WINS, main, settings_for

LOOKS = 28
PLANNED = 5600  # users in all groups
SCREEN = 0.85  # of the threshold
CEILING = 0.065
HEAVY = "10% buyers, lognormal σ=2"
TUNED_PRIOR = 0.122  # of the planned size, which makes a 95% confidence sequence narrowest there
EFFECT = 2.8016 * 0.3 * (4 / PLANNED) ** 0.5  # the lift of the normal shape that has 80% power when read once


def arrivals(shape):
    """One value for each user, known as they arrive."""

    def group(random, name, users, lift):
        values = shape(random, users, lift)
        return lambda share: Group(name, values[: round(share * users)])

    return group


def orders(random, name, users, lift):
    """Several rows for each user."""
    whole = repeat_buyers(random, name, users)
    return lambda share: whole.subset(whole.units < share * users)


def growing_totals(random, name, users, lift):
    """Users go on ordering after they arrive, so that values already seen keep changing."""
    buyer = np.repeat(np.arange(users), random.poisson(4, users))
    when, amounts = random.uniform(0, users, len(buyer)), random.lognormal(3, 0.7, len(buyer))

    def known(share):
        seen = (buyer <= when) & (when < round(share * users))
        return Group(name, np.bincount(buyer[seen], amounts[seen], round(share * users)))

    return known


def heavy(random, users, lift):
    return random.lognormal(0, 2, users) * (random.random(users) < 0.1) * (1 + lift)


def fewer_big_buyers(random, users, lift):
    """With a lift, there are more small buyers and fewer big ones, and the total falls 8%."""
    small, big = (0.12, 0.0028) if lift else (0.1, 0.004)
    draw = random.random(users)
    return np.select(
        [draw < big, draw < big + small], [random.lognormal(6.5, 0.5, users), random.lognormal(3, 0.6, users)]
    )


DATA = {name: arrivals(shape) for name, shape in (SHAPES | {HEAVY: heavy}).items()}
DATA |= {"repeat buyers, per order": orders, "repeat buyers, totals still growing": growing_totals}
NULL_CELLS = [
    *((name, 0.5) for name in ("normal", "lognormal σ=2", "95% zeros", "0/1 at 5%")),
    ("repeat buyers, per order", 0.5),
    ("repeat buyers, totals still growing", 0.5),
    ("95% zeros", 0.9),
    ("0/1 at 5%", 0.9),
]


def z_score(experiment, recipe):
    estimate = Estimate.of(experiment, recipe, Settings(), None)
    error = Noise.of(estimate, 1, None).error
    return abs(estimate.difference(1)) / error if error else 0.0


@cache
def threshold(users, planned):
    return Look(users, planned).threshold(0.05)


def follow(random, data, control_share, lift, planned, length, screen=SCREEN):
    """For each method, the first of 14 and of 28 looks that names a winner, as a share of the plan."""
    sizes = [round(length * planned * share) for share in (control_share, 1 - control_share)]
    groups = [DATA[data](random, *each) for each in zip("AB", sizes, (0, lift), strict=True)]
    settings = settings_for(random, running=True)
    stops = {method: {14: np.inf, 28: np.inf} for method in ("plan", "no plan", "plain", "sequence")}
    for look in range(1, length * LOOKS + 1):
        share, schedules = look / LOOKS, (28,) if look % 2 else (14, 28)
        undecided = [method for method, stop in stops.items() if max(map(stop.get, schedules)) == np.inf]
        if not undecided:
            continue
        experiment = Experiment("value", tuple(known(share / length) for known in groups))
        users, recipe = sum(group.unit_count for group in experiment.groups), suggest(experiment).recipe
        z = z_score(experiment, recipe)
        for method in undecided:
            if method == "plain":
                wins = z > 1.96
            elif method == "sequence":
                wins = share <= 1 and (z if recipe == RAW else z_score(experiment, RAW)) > (
                    confidence_sequence(0.05, share, TUNED_PRIOR)
                )
            else:
                own = replace(settings, planned_users=planned if method == "plan" else None)
                wins = z >= screen * threshold(users, own.planned_users) and (
                    analyze(experiment, None, own).comparisons[0].verdict in WINS
                )
            for schedule in schedules if wins else ():
                stops[method][schedule] = min(stops[method][schedule], share)
    return {method: np.array(list(stop.values())) for method, stop in stops.items()}


def null_trial(random, data, control_share):
    stops = follow(random, data, control_share, 0, PLANNED, 2)
    ours = [stops["plan"] <= 1, stops["plan"] <= 2, stops["no plan"] <= 2]
    return np.transpose([*ours, stops["plain"] <= 1, stops["sequence"] <= 1])


def false_winners(tables):
    tables.head(
        "False winners at any look",
        *("Data", "Split", "Looks", "With a plan", "To twice the plan", "No plan, as long"),
        *("Plain test daily", "Tuned sequence"),
    )
    for data, share in NULL_CELLS:
        for looks, rates in zip(("14", "28"), tables.average(null_trial, data, share), strict=True):
            split = f"{100 * share:.0f}/{100 - 100 * share:.0f}"
            tables.row(data, split, looks, *rates, met=max(rates[:3]) <= CEILING)


def power_trial(random, data, lift, planned):
    stops = follow(random, data, 0.5, lift, planned, 1)
    methods = [stops[method] for method in ("plan", "no plan", "plain", "sequence")]
    return np.transpose([*(stop <= 1 for stop in methods), *(np.minimum(methods[m], 1) for m in (0, 3))])


def power(tables):
    tables.head(
        "Power, and the mean length as a share of the plan",
        *("Data and lift", "Looks", "With a plan", "No plan", "Plain test daily", "Tuned sequence"),
        *("Length with a plan", "Length of the sequence"),
    )
    for label, cell, is_met in (
        ("normal, planned for 80%", ("normal", EFFECT, PLANNED), lambda row: row[0] >= 0.73),
        ("normal, twice that", ("normal", 2 * EFFECT, PLANNED), lambda row: row[4] <= 0.5),
        (
            "30,000 a group, 10% buyers, lognormal σ=2, +15%",
            (HEAVY, 0.15, 60_000),
            lambda row: row[0] >= 5 * row[3],
        ),
    ):
        for looks, row in zip(("14", "28"), tables.average(power_trial, *cell), strict=True):
            tables.row(label, looks, *row, met=is_met(row))


def tail_trial(random):
    groups = [arrivals(fewer_big_buyers)(random, name, 20_000, name == "B") for name in "AB"]
    settings = settings_for(random, running=True, planned_users=40_000)

    def wins(share, settings):
        experiment = Experiment("value", tuple(known(share) for known in groups))
        return analyze(experiment, None, settings).comparisons[0].verdict == "higher"

    return any(wins(look / 14, settings) for look in range(1, 15)), wins(1, fixed(settings))


def tail(tables):
    tables.head("Winners that lose money", "Data", "14 looks, with a plan", "Read once")
    tables.row("More small buyers, fewer big ones: total −8%", *tables.average(tail_trial))


def screen_trial(random, data, control_share):
    """With a lift, so that many looks lie near the boundary."""
    seed = random.integers(2**32)
    screened, whole = (
        follow(
            np.random.default_rng(seed),
            data,
            control_share,
            0.15 * (data != "normal") + EFFECT,
            PLANNED,
            1,
            s,
        )
        for s in (SCREEN, 0)
    )
    return any((screened[method] != whole[method]).any() for method in whole), whole["plan"][1] <= 1


def screen(tables):
    tables.head("With and without skipped looks", "Data", "Control's share", "Runs that differ", "Winners")
    for data, share in NULL_CELLS:
        differ, winners = tables.average(screen_trial, data, share)
        tables.row(data, share, differ, winners, met=not differ)


def dated(random, data, rows):
    """A table of 28 days, whose rows are users, or orders of which a user has about four."""
    users = random.integers(0, rows // 4, rows) if data == "orders" else np.arange(rows)
    days = np.datetime64("2025-03-01") + random.integers(0, LOOKS, rows) * np.timedelta64(1, "D")
    values = (heavy if data == HEAVY else SHAPES.get(data, SHAPES["lognormal σ=1"]))(random, rows, 0)
    frame = pa.table({"user": users, "group": np.where(users % 2, "B", "A"), "day": days, "value": values})
    spec = Spec(group="group", unit="user", date="day", metrics=[Metric("value", per="row")])
    return load(from_frame(frame), spec)


def chart(tables):
    tables.head("The chart of 28 days, in processor time", "Data", "Rows", "One analysis", "Chart", "Ratio")
    for data in (HEAVY, "lognormal σ=1", "0/1 at 5%", "orders"):
        for rows in (10_000, 100_000, 1_000_000):
            timings = []
            for run in range(3):
                dataset = dated(np.random.default_rng(run), data, rows)
                experiment, days = dataset.experiment, dataset.days
                start = time.process_time()
                analysis = analyze(experiment, None, Settings(running=True))
                middle = time.process_time()
                past = look_back(partial(dataset.as_of, None), experiment, None, analysis.settings, days)
                course(past, analysis, days)
                timings.append((middle - start, time.process_time() - middle))
            once, daily = np.min(timings, axis=0)
            cells = (f"{rows:,}", f"{once:.2f} s", f"{daily:.2f} s", f"{daily / once:.1f}x")
            tables.row(data, *cells, met=daily <= 3 * once)


if __name__ == "__main__":
    main(__doc__, false_winners, power, tail, chart, screen)
