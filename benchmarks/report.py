"""The whole report's speed, beside tea-tasting's plain t-tests and beside simpler reports."""

import argparse
import sys
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from core import IQR, Metric, Recipe, Spec, build_report
from core.data import from_frame, load
from core.present import document
from core.report.assembler import Assembler

from .command import ANALYZE, peak_megabytes, run
from .timing import KINDS, head, row, seconds, write_csv

METRICS = {
    "revenue": KINDS["mostly zero"],
    "minutes": lambda r, n: np.round(KINDS["continuous"](r, n), 3),
    "page_views": KINDS["counts"],
    "load_ms": lambda r, n: np.round(r.normal(800, 120, n) + (r.random(n) < 0.002) * 9000),
    "converted": lambda r, n: (r.random(n) < 0.06).astype(int),
}
TEA_TASTING = """
import sys, pandas, tea_tasting as tt
metrics = {name: tt.Mean(name) for name in sys.argv[2:]}
print(tt.Experiment(metrics, variant="group").analyze(pandas.read_csv(sys.argv[1])))
"""


def users(rows, groups=2, metrics=5, **more):
    random = np.random.default_rng(rows)
    names = ["control", *(f"test {number}" for number in range(1, groups))]
    columns = {"user_id": random.permutation(rows) + 10**7}
    columns["group"] = pa.array(names).take(random.integers(0, groups, rows))
    for place, (name, draw) in enumerate([*METRICS.items(), *METRICS.items()][:metrics]):
        columns[name if place < len(METRICS) else f"other {name}"] = draw(random, rows)
    return pa.table(columns | {name: draw(random, rows) for name, draw in more.items()})


def against_tea_tasting(folder):
    head("Five metrics from a CSV file, whole process, against pandas and tea-tasting's five means")
    first, *others = METRICS
    options = ["--metric", first, *(word for name in others for word in ("--scorecard", name))]
    for rows in (2_000_000, 100_000):
        path = folder / "users.csv"
        pyarrow.csv.write_csv(users(rows), path, pyarrow.csv.WriteOptions(quoting_style="none"))
        ours = seconds(lambda path=path: run(*ANALYZE, path, *options))
        theirs = seconds(lambda path=path: run(sys.executable, "-c", TEA_TASTING, path, *METRICS))
        row(f"{rows:,} rows", ours, theirs, faster_by=1.5)


def segments(folder):
    head("Twelve segments against the same report without them, 100,000 rows")
    extra = {
        "country": lambda r, n: pa.array(list("ABCDEFGHIJKL")).take(r.integers(0, 12, n)),
        "minutes_before": KINDS["continuous"],
    }
    cases = ("A covariate", 2, "minutes_before", 2), ("20 groups", 20, None, 3)
    for (case, groups, covariate, at_most), lift in product(cases, (0, 0.1, 0.5)):
        table, spec = users(100_000, groups, **extra), Spec(metrics=[Metric("lifted", covariate=covariate)])
        is_test = table["group"].to_numpy() != "control"
        table = table.append_column("lifted", pa.array(table["minutes"].to_numpy() * (1 + lift * is_test)))
        times = [
            seconds(lambda table=table, own=own: build_report(table, spec=own), 3)
            for own in (replace(spec, segment="country"), spec)
        ]
        row(f"{case}, a lift of {lift:.0%}", *times, at_most=at_most)


def self_check(folder):
    head("“Check on my data” against one report")
    for rows in (100_000, 2_000_000):
        table, spec = users(rows), Spec(metrics=[Metric("minutes")])
        report = seconds(lambda table=table, spec=spec: build_report(table, spec=spec), 3)
        both = seconds(
            lambda table=table, spec=spec: build_report(table, spec=spec, studies=["self-check"]), 1
        )
        row(f"{rows:,} rows", both - report, report, at_most=5)


def one_change(folder):
    head("A new method for one metric, with the report's parts drawn: ten metrics against one")

    def redraw(metrics):
        table = users(100_000, metrics=metrics)
        first = Assembler(load(from_frame(table), Spec(metrics=table.column_names[2:])))
        first.report()
        thresholds = iter(np.arange(1.5, 3, 0.1))

        def change():
            spec = first.dataset.spec.with_metric(0, recipe=Recipe(IQR(next(thresholds)), ignore_zeros=True))
            list(document.whole(Assembler(first.dataset.with_spec(spec), first.cache).report()))

        return seconds(change)

    row("100,000 rows", redraw(10), redraw(1), at_most=1.5)


def many_resamples(folder):
    head("Peak memory of the whole process")
    path = write_csv(folder / "data.csv", 100_000)
    row(
        "A million resamples",
        peak_megabytes(*ANALYZE, path, "--resamples", "1000000"),
        300,
        at_most=1,
        unit="MB",
    )


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (against_tea_tasting, segments, self_check, one_change, many_resamples)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    for name in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
