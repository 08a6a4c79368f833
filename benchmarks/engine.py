"""The speed of `compare`: against scipy and arch, and across rules, designs and sizes."""

import tracemalloc

import numpy as np
from arch.bootstrap import IndependentSamplesBootstrap
from scipy import stats

from core import IQR, Experiment, Group, Recipe, analyze, compare, compare_recipes
from core.outliers.rules import RULES

from .timing import KINDS, head, row, seconds

RESAMPLES = 10_000
MILLION = 1_000_000


def raw_difference(control, test, axis=-1):
    return test.mean(axis=axis) - control.mean(axis=axis)


def removed_difference(control, test, axis=-1):
    def mean(values):
        q1, q3 = np.quantile(values, [0.25, 0.75], axis=axis, keepdims=True)
        kept = (values >= q1 - 1.5 * (q3 - q1)) & (values <= q3 + 1.5 * (q3 - q1))
        return (values * kept).sum(axis=axis) / kept.sum(axis=axis)

    return mean(test) - mean(control)


def peer_seconds(control, test, statistic):
    """The faster of scipy (at its best batch size) and arch, on fewer resamples and scaled up."""
    resamples = max(20, 2_000_000 // len(control))

    def with_scipy(batch):
        return seconds(
            lambda: stats.bootstrap(
                (control, test), statistic, n_resamples=resamples, batch=batch, method="percentile"
            ),
            1,
        )

    batches = {max(1, values // len(control)) for values in (30_000, 200_000, 2_000_000)}
    with_arch = seconds(
        lambda: IndependentSamplesBootstrap(control, test).conf_int(
            statistic, resamples, method="percentile"
        ),
        1,
    )
    return min(with_arch, *map(with_scipy, batches)) * RESAMPLES / resamples


def against_peers(random):
    head("Raw and IQR-removed intervals, against the faster of scipy and arch")
    for size, target in ((1050, 5), (100_000, 100), (MILLION, 1000)):
        control, test = random.lognormal(0, 1, size), random.lognormal(0.05, 1, size)
        peer = peer_seconds(control, test, raw_difference) + peer_seconds(control, test, removed_difference)
        row(f"{size:,} a group", time_compare(control, test, Recipe(IQR())), peer, faster_by=target)


def time_compare(control, test, recipe=None):
    return seconds(lambda: compare(control, test, recipe), 3)


def rules(random):
    head("The slowest rule against IQR, a million values a group")
    for kind, draw in KINDS.items():
        control, test = draw(random, MILLION), draw(random, MILLION)
        times = {
            name: time_compare(control, test, Recipe(rule(), ignore_zeros=kind == "mostly zero"))
            for name, rule in RULES.items()
        }
        slowest = max(times, key=times.get)
        row(f"{kind}: {slowest}", times[slowest], times["iqr"], at_most=4)


def all_recipes(random):
    head("`compare_recipes` against one `compare`")
    for size in (1050, MILLION):
        for kind, draw in (
            ("lognormal", KINDS["continuous"]),
            ("normal with strays", lambda r, n: r.standard_t(4, n)),
        ):
            groups = draw(random, size), draw(random, size)
            ours = seconds(lambda groups=groups: compare_recipes(*groups), 3)
            row(
                f"{len(compare_recipes(*groups))} recipes, {kind}, {size:,} a group",
                ours,
                time_compare(*groups),
                at_most=4,
            )


def repeat_buyers(random):
    head("Whole users against independent rows")
    values, users = random.lognormal(3, 1, (2, MILLION // 2)), random.integers(0, 150_000, (2, MILLION // 2))

    def run(units):
        return seconds(
            lambda: (
                analyze(
                    Experiment(
                        "", tuple(Group(n, v, units=u) for n, v, u in zip("AB", values, units, strict=True))
                    )
                ).notices
            )
        )

    row("A million orders from 300,000 users", run(users), run([None, None]), at_most=4)


def scaling(random):
    head("Ten times the rows, in `compare`")
    for kind, draw in KINDS.items():
        times, peaks = [], []
        for rows in (10**3, 10**4, 10**5, 10**6, 10**7):
            groups = draw(random, rows // 2), draw(random, rows // 2)
            times.append(time_compare(*groups))
            tracemalloc.start()
            compare(*groups)
            peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
            tracemalloc.stop()
        for name, figures, limit, unit in (("time", times, 12, "s"), ("memory", peaks, 10, "MB")):
            step = int(np.argmax(np.divide(figures[1:], figures[:-1])))
            row(
                f"{kind}, {name}, worst step: to {10 ** (step + 4):,}",
                figures[step + 1],
                figures[step],
                at_most=limit,
                unit=unit,
            )


if __name__ == "__main__":
    for part in (against_peers, rules, all_recipes, repeat_buyers, scaling):
        part(np.random.default_rng())
