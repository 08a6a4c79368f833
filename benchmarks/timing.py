"""Shared by the speed benchmarks: timing, inputs and a table that checks its ratios."""

import statistics
import time

import numpy as np
import pyarrow as pa
import pyarrow.csv

KINDS = {
    "continuous": lambda r, n: r.lognormal(3, 1.2, n),
    "cents": lambda r, n: np.round(r.gamma(1.5, 30, n) * r.pareto(3, n), 2),
    "counts": lambda r, n: r.negative_binomial(0.6, 0.02, n).astype(float),
    "mostly zero": lambda r, n: np.round(r.lognormal(3.5, 1.4, n), 2) * (r.random(n) < 0.04),
}


def seconds(work, repeats=5):
    """The median of a few runs, after one to warm up."""
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


def in_turns(ours, theirs, rounds=3):
    """Both times, taken in alternating rounds, so that a slow spell of the machine falls on both."""
    pairs = [(seconds(ours, 2), seconds(theirs, 2)) for _ in range(rounds)]
    return map(statistics.median, zip(*pairs, strict=True))


def write_csv(path, rows, kind="continuous", seed=0, *, wide=False):
    """A user id, a group and a metric; `wide` adds a date, a country and an earlier measure."""
    random = np.random.default_rng(seed)
    columns = {
        "user_id": random.permutation(rows) + 10**7,
        "group": pa.array(["control", "test"]).take(random.integers(0, 2, rows)),
        "revenue": np.round(KINDS[kind](random, rows), 6),
    }
    if wide:
        columns["date"] = np.datetime64("2026-03-02") + random.integers(0, 28, rows).astype("timedelta64[D]")
        columns["country"] = pa.array(["DE", "FR", "US", "BR"]).take(random.integers(0, 4, rows))
        columns["spend_before"] = np.round(random.lognormal(3, 1, rows), 2)
    pyarrow.csv.write_csv(pa.table(columns), path, pyarrow.csv.WriteOptions(quoting_style="none"))
    return path


def head(title):
    print(f"\n### {title}\n\n| Case | Trimtab | Against | Ratio | Target |\n|---|---|---|---|---|")


def row(case, ours, theirs, *, at_most=None, faster_by=None, unit="s"):
    ratio = theirs / ours if faster_by else ours / theirs
    met = ratio >= faster_by if faster_by else at_most is None or ratio <= at_most
    target = f"{faster_by:,}x faster" if faster_by else f"at most {at_most}x" if at_most else ""
    shown = f"{ratio:,.0f}x" if ratio >= 100 else f"{ratio:.2f}x"
    print(
        f"| {case} | {ours:.3g} {unit} | {theirs:.3g} {unit} | {shown} | "
        f"{target}{'' if met else ', missed'} |",
        flush=True,
    )
