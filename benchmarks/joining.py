"""Joining 2 million users with 2 million events and reporting, against pandas alone. Needs Linux."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from uuid import NAMESPACE_OID, uuid5

import numpy as np
import pyarrow as pa
import pyarrow.csv

from .command import ANALYZE, MEMORY_CAP, peak_megabytes, run
from .timing import head, in_turns, row

ROWS = 2_000_000
PANDAS = """
import sys, pandas
users, events = map(pandas.read_csv, sys.argv[1:])
users.merge(events.groupby("user_id", as_index=False).revenue.sum(), on="user_id", how="left").fillna(0)
"""
CASES = {
    "number ids": {},
    "number ids in order": {"shuffled": False},
    "text ids": {"spelled": "u{}".format},
    "number ids, with dates": {"unit": "D"},
    "number ids, with times": {"unit": "s"},
    "addresses as ids, with dates": {"unit": "D", "spelled": "u{}@example.com".format},
    "UUIDs, with dates": {"unit": "D", "spelled": lambda number: str(uuid5(NAMESPACE_OID, str(number)))},
}


def write_pair(folder, *, unit=None, spelled=None, shuffled=True, rows=ROWS, seed=0):
    """Each event belongs to a random user, so that about two thirds of the users have one.

    With a `unit` of time, both tables are dated to that precision.
    """
    random = np.random.default_rng(seed)
    ids = pa.array((random.permutation(rows) if shuffled else np.arange(rows)) + 10**7)
    if spelled:
        ids = pa.array(map(spelled, ids.to_pylist()))
    buyers = random.integers(0, rows, rows)
    users = {"user_id": ids, "group": pa.array(["control", "test"]).take(random.integers(0, 2, rows))}
    events = {"user_id": ids.take(buyers), "revenue": np.round(random.lognormal(3, 1.2, rows), 2)}
    if unit:
        step = np.timedelta64(1, unit)
        day = np.timedelta64(1, "D") // step
        users["joined"] = np.datetime64("2026-03-02", unit) + random.integers(0, 14 * day, rows) * step
        events["date"] = users["joined"][buyers] + random.integers(-day, 14 * day, rows) * step
    paths = folder / f"users{seed}.csv", folder / f"events{seed}.csv"
    for path, columns in zip(paths, (users, events), strict=True):
        pyarrow.csv.write_csv(pa.table(columns), path, pyarrow.csv.WriteOptions(quoting_style="none"))
    return paths


def main(folder):
    head("`analyze --events --json`, with four metrics, against a process that reads, sums and merges")
    for case, options in CASES.items():
        users, events = write_pair(folder, **options)
        ours, theirs = (*ANALYZE, users, "--events", events), (sys.executable, "-c", PANDAS, users, events)
        row(case, *in_turns(partial(run, *ours), partial(run, *theirs)), at_most=2)
        row(f"{case}: peak memory", peak_megabytes(*ours), MEMORY_CAP / 1e6, at_most=1, unit="MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
