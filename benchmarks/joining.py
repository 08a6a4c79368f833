"""Joining 2 million users with 2 million events and reporting, against pandas alone. Needs Linux."""

import sys
import tempfile
from pathlib import Path
from uuid import NAMESPACE_OID, uuid5

import numpy as np
import pyarrow as pa
import pyarrow.csv

from .command import ANALYZE, MEMORY_CAP, peak_megabytes, run
from .timing import head, row, seconds

ROWS = 2_000_000
PANDAS = """
import sys, pandas
users, events = map(pandas.read_csv, sys.argv[1:])
users.merge(events.groupby("user_id", as_index=False).revenue.sum(), on="user_id", how="left").fillna(0)
"""
CASES = {
    "number ids": {},
    "number ids, with dates": {"dated": True},
    "addresses as ids, with dates": {"dated": True, "spelled": "u{}@example.com".format},
    "UUIDs, with dates": {"dated": True, "spelled": lambda number: str(uuid5(NAMESPACE_OID, str(number)))},
}


def write_pair(folder, *, dated=False, spelled=None, rows=ROWS, seed=0):
    """Each event belongs to a random user, so that about two thirds of the users have one."""
    random = np.random.default_rng(seed)
    ids = pa.array(random.permutation(rows) + 10**7)
    if spelled:
        ids = pa.array(map(spelled, ids.to_pylist()))
    buyers = random.integers(0, rows, rows)
    users = {"user_id": ids, "group": pa.array(["control", "test"]).take(random.integers(0, 2, rows))}
    events = {"user_id": ids.take(buyers), "revenue": np.round(random.lognormal(3, 1.2, rows), 2)}
    if dated:
        users["joined"] = np.datetime64("2026-03-02") + random.integers(0, 14, rows).astype("m8[D]")
        events["date"] = users["joined"][buyers] + random.integers(-1, 14, rows).astype("m8[D]")
    paths = folder / f"users{seed}.csv", folder / f"events{seed}.csv"
    for path, columns in zip(paths, (users, events), strict=True):
        pyarrow.csv.write_csv(pa.table(columns), path, pyarrow.csv.WriteOptions(quoting_style="none"))
    return paths


def main(folder):
    head("`analyze --events --json`, with four metrics, against a process that reads, sums and merges")
    for case, options in CASES.items():
        users, events = write_pair(folder, **options)
        ours, theirs = (*ANALYZE, users, "--events", events), (sys.executable, "-c", PANDAS, users, events)
        row(case, *(seconds(lambda own=own: run(*own), 3) for own in (ours, theirs)), at_most=2)
        row(f"{case}: peak memory", peak_megabytes(*ours), MEMORY_CAP / 1e6, at_most=1, unit="MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
