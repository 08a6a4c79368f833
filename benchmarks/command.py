"""The speed and memory of `analyze --json` as a whole process, and of its refusals. Needs Linux."""

import gzip
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from .timing import KINDS, head, row, seconds, write_csv

ANALYZE = [sys.executable, "-m", "core", "analyze", "--json"]
MEMORY_CAP = 690 * 10**6


def run(*command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def peak_megabytes(*command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
        peak = max([peak, *(int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM"))])
        time.sleep(0.005)
    return peak / 1e6


def against_pandas(folder):
    head("`analyze --json` against a process that only reads the file with pandas, 2 million rows")
    for kind in KINDS:
        path = write_csv(folder / "data.csv", 2_000_000, kind)
        reading = seconds(
            lambda path=path: run(sys.executable, "-c", f"import pandas; pandas.read_csv({str(path)!r})")
        )
        row(kind, seconds(lambda path=path: run(*ANALYZE, path)), reading, at_most=4)


def scaling(folder):
    head("`analyze --json`, 10 million rows against 1 million")
    paths = [write_csv(folder / f"{rows}.csv", rows) for rows in (10**7, 10**6)]
    row("time", *(seconds(lambda path=path: run(*ANALYZE, path), 1) for path in paths), at_most=12)
    row("peak memory", *(peak_megabytes(*ANALYZE, path) for path in paths), at_most=10, unit="MB")


def frequency_table(folder):
    head("A frequency table for a billion rows against a CSV with as many lines")
    random = np.random.default_rng(0)
    for lines in (2_000, 200_000):
        frame = pd.DataFrame(
            {
                "group": ["control", "test"] * (lines // 2),
                "revenue": np.round(random.lognormal(3, 1.2, lines), 6),
            }
        )
        counts = random.integers(1, 2 * 10**9 // lines, lines)
        frame.assign(count=counts).to_csv(folder / "counts.csv", index=False)
        frame.assign(clicks=counts).to_csv(folder / "rows.csv", index=False)
        table = seconds(lambda: run(*ANALYZE, folder / "counts.csv", "--count", "count"))
        row(
            f"{lines:,} lines",
            table,
            seconds(lambda: run(*ANALYZE, folder / "rows.csv", "--metric", "revenue")),
            at_most=1,
        )


def refusals(folder):
    print(
        f"\n### Refusals, with data memory capped at {MEMORY_CAP // 10**6} MB\n\n| Input | Time | "
        "Message |\n|---|---|---|"
    )
    with open(folder / "a 600 MB file.csv", "wb") as file:
        file.truncate(600 * 10**6)
    with gzip.open(folder / "2 GB when unpacked.csv.gz", "wb", compresslevel=1) as file:
        for _ in range(200):
            file.write(b"a,1\n" * 2_500_000)
    (folder / "50,000 columns.csv").write_text(
        "\n".join(",".join(f"{prefix}{n}" for n in range(50_000)) for prefix in ("c", "", ""))
    )
    (folder / "100,000 groups.csv").write_text(
        "group,value\n" + "".join(f"g{n},{n % 7}\n" for n in range(100_000))
    )
    for path in sorted(folder.glob("* *")):
        started = time.perf_counter()
        done = subprocess.run(
            [*ANALYZE, path, "--group", "group"],
            capture_output=True,
            text=True,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP)),
        )
        message = done.stderr.strip().splitlines()[-1] + ("" if done.returncode == 2 else " (not a refusal)")
        print(f"| {path.name} | {time.perf_counter() - started:.2f} s | {message} |")


if __name__ == "__main__":
    for part in (against_pandas, scaling, frequency_table, refusals):
        with tempfile.TemporaryDirectory() as scratch:
            part(Path(scratch))
