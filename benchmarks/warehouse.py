"""Large files and DuckDB, side by side with the bare queries. Needs Linux, and 4 GB of temporary space.

python -m benchmarks.warehouse [--size 0.1] [--repeats 3]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import tea_tasting

from core import Metric, Percentile, Recipe, Settings, Spec, build_report
from core.remote import from_native
from core.saved import to_toml

from .command import ANALYZE
from .timing import head, row

USERS, JOINED_USERS, ORDERS, ROWS = 200_000_000, 50_000_000, 20_000_000, 10_000_000
RESAMPLES, THEIR_RESAMPLES = 10_000, 20


def uniform(salt):
    """Constants have exponents throughout, or DuckDB would work in slow decimals."""
    return f"(((hash(range * 8 + {salt}) >> 12)::BIGINT::DOUBLE + 5e-1) * {2.0**-52:.17e})"


VARIANT = f"if({uniform(0)} < 5e-1, 'control', 'test') AS variant"
LOGNORMAL = f"exp(3 + 12e-1 * sqrt(-2 * ln({uniform(1)})) * cos(2 * pi() * {uniform(2)}))"
KINDS = {
    "continuous": LOGNORMAL,
    "cents": f"round({LOGNORMAL}, 2)",
    "mostly zero": f"if({uniform(3)} < 4e-2, round({LOGNORMAL}, 2), 0)",
}
BARE = "import sys, duckdb; print(duckdb.sql(sys.argv[1]).fetchall())"
MEANS = "SELECT variant, avg(revenue), var_samp(revenue) FROM {} GROUP BY variant"


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float = 0


def of_process(*command):
    """Started by a small process, as a child's peak memory begins at its parent's."""
    measure = (
        "import resource, subprocess, sys, time; started = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6)"
    )
    return Cost(*map(float, subprocess.check_output([sys.executable, "-c", measure, *command]).split()))


def of_call(work):
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return Cost(time.perf_counter() - wall, time.process_time() - cpu)


def side_by_side(case, ours, theirs, repeats, **target):
    """In turns, so that a busy moment hits both. The quickest run of each counts."""
    turns = [(ours(), theirs()) for _ in range(repeats)]
    for clock in ("wall", "cpu"):
        least = [min(getattr(cost, clock) for cost in side) for side in zip(*turns, strict=True)]
        row(f"{case}: {clock} time", *least, **target)
    return max(own.megabytes for own, _ in turns)


def against_bare(case, words, query, repeats, at_most):
    ours, theirs = (*ANALYZE, *words), (sys.executable, "-c", BARE, query)
    return side_by_side(
        case, lambda: of_process(*ours), lambda: of_process(*theirs), repeats, at_most=at_most
    )


def written(query, folder, name):
    """In a folder of its own, which goes to DuckDB at any size."""
    (own := Path(folder, name)).mkdir(exist_ok=True)
    duckdb.sql(f"COPY ({query}) TO '{own}/part.parquet'")
    return own


def users(size, kind):
    return f"SELECT range AS user_id, {VARIANT}, {KINDS[kind]} AS revenue FROM range({size:.0f})"


def one_file(folder, size, repeats):
    head(f"`analyze --unit none` on {USERS * size:,.0f} users in Parquet, against means and variances")
    for kind in KINDS:
        path = written(users(USERS * size, kind), folder, "users")
        peak = against_bare(
            kind, [path, "--unit", "none"], MEANS.format(f"'{path}/part.parquet'"), repeats, at_most=4
        )
        row(f"{kind}: peak memory", peak, 1000, at_most=1, unit="MB")


def join(folder, size, repeats):
    count, orders = round(JOINED_USERS * size), round(ORDERS * size)
    head(
        f"`analyze --events` on {count:,} users and {orders:,} orders, against the join and the sum per user"
    )
    assigned = written(f"SELECT range AS user_id, {VARIANT} FROM range({count})", folder, "users")
    buyer = f"floor({uniform(4)} * {count})::BIGINT AS user_id"
    events = written(f"SELECT {buyer}, {KINDS['cents']} AS revenue FROM range({orders})", folder, "orders")
    per_user = (
        f"(SELECT variant, coalesce(sum(revenue), 0) AS revenue FROM '{assigned}/part.parquet' users "
        f"LEFT JOIN '{events}/part.parquet' orders USING (user_id) GROUP BY user_id, variant)"
    )
    words = [assigned, "--events", events]
    Path(spec := f"{folder}/analysis.toml").write_text(to_toml(Spec(metrics=[Metric("revenue", per="unit")])))
    for case, more in (("revenue per user", ["--spec", spec]), ("with the three metrics that it adds", [])):
        against_bare(case, [*words, *more], MEANS.format(per_user), repeats, at_most=2)


def capped_spec():
    metric = Metric("revenue", recipe=Recipe(Percentile(0, 99), "cap"))
    return Spec(group="variant", unit="none", metrics=[metric], settings=Settings(resamples=RESAMPLES))


def capped_mean(values, axis):
    return np.minimum(values, np.percentile(values, 99, axis=axis, keepdims=True)).mean(axis=axis)


def bootstrap(size, repeats):
    head(f"A capped mean of {ROWS * size:,.0f} rows in DuckDB, against tea-tasting's Bootstrap (scaled up)")
    database = duckdb.connect()
    database.execute(f"CREATE TABLE users AS {users(ROWS * size, 'continuous')}")

    def theirs(resamples):
        metric = tea_tasting.Bootstrap(
            "revenue", capped_mean, n_resamples=resamples, batch=5, method="percentile"
        )
        return of_call(lambda: tea_tasting.Experiment(revenue=metric).analyze(database.table("users")))

    def scaled():
        """Only the resampling grows; fetching the rows is counted once."""
        few, more = theirs(THEIR_RESAMPLES // 4), theirs(THEIR_RESAMPLES)
        times = (RESAMPLES - THEIR_RESAMPLES) / (THEIR_RESAMPLES - THEIR_RESAMPLES // 4)
        return Cost(more.wall + (more.wall - few.wall) * times, more.cpu + (more.cpu - few.cpu) * times)

    def ours():
        return of_call(lambda: build_report(database.table("users"), spec=capped_spec()))

    side_by_side(f"{RESAMPLES:,} resamples", ours, scaled, repeats, faster_by=1000)


def rows_returned(folder, size):
    head(f"Rows returned for {10 * ROWS * size:,.0f} rows, against a tenth as many")
    for kind in KINDS:
        rows = duckdb.read_parquet(f"{written(users(10 * ROWS * size, kind), folder, 'users')}/part.parquet")
        tables = [from_native(own) for own in (rows, rows.filter(f"user_id < {ROWS * size:.0f}"))]
        for table in tables:
            build_report(table, spec=capped_spec())
        row(kind, *(table.traffic.rows / 1000 for table in tables), at_most=2, unit="thousand")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--size", type=float, default=1.0, help="a share of the full size")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=("file", "join", "bootstrap", "rows"))
    given = parser.parse_args()
    duckdb.sql("SET enable_progress_bar = false")
    with tempfile.TemporaryDirectory() as scratch:
        parts = {
            "file": lambda: one_file(scratch, given.size, given.repeats),
            "join": lambda: join(scratch, given.size, given.repeats),
            "bootstrap": lambda: bootstrap(given.size, given.repeats),
            "rows": lambda: rows_returned(scratch, given.size),
        }
        for name, part in parts.items():
            if name in (given.only or parts):
                part()
