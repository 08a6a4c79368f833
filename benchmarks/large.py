"""Small files that unfold into gigabytes, and ordinary large ones, through `analyze`. Needs Linux.

Run as `python -m benchmarks.large [FOLDER]`. A folder keeps the files, for trying them in the app.
"""

import gzip
import json
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import openpyxl
import psutil
import pyarrow as pa
from pyarrow import parquet

from .timing import write_csv

MOST_SECONDS, MOST_MEGABYTES = 10, 690
MEANS = [2.0, 3.0]


def two_groups(rows):
    """Rows whose groups have `MEANS`."""
    return {
        "variant": pa.array(["A", "B"]).take(np.arange(rows) % 2),
        "revenue": np.resize([1, 2, 3, 4], rows),
    }


def short_rows_under_a_wide_header(path):
    names = ["variant", "revenue", *(f"unused_{place}" for place in range(898))]
    path.write_text(",".join(names) + "\n" + "A,1\nB,2\nA,3\nB,4\n" * 250_000)


def wide_parquet(path):
    zeros = pa.array(np.zeros(120_000, np.int64))
    parquet.write_table(pa.table(two_groups(120_000) | {f"unused_{n}": zeros for n in range(998)}), path)


def tall_parquet(path):
    parquet.write_table(pa.table(two_groups(24_900_000)), path)


def parquet_with_a_repeated_blob(path):
    blob = pa.DictionaryArray.from_arrays(np.zeros(50_000, np.int32), [b"x" * 20_000])
    parquet.write_table(pa.table(two_groups(50_000) | {"blob": blob}), path, store_schema=False)


def one_long_json_list(path):
    records = ", ".join(json.dumps(row | {"country": "Spain"}) for row in pa.table(two_groups(4)).to_pylist())
    with gzip.open(path, "wt", compresslevel=1) as file:
        file.write(f"[{records}")
        file.writelines(f", {records}" * 5000 for _ in range(400))
        file.write("]")


def workbook_with_a_far_cell(path):
    book = openpyxl.Workbook()
    for row in [("variant", "revenue"), *zip("ABAB" * 50, [1, 2, 3, 4] * 50, strict=True)]:
        book.active.append(row)
    book.active["CL1048576"] = "stray"
    book.save(path)


UNFOLDING = {
    "short_rows.csv": short_rows_under_a_wide_header,
    "wide.parquet": wide_parquet,
    "tall.parquet": tall_parquet,
    "blob.parquet": parquet_with_a_repeated_blob,
    "list.json.gz": one_long_json_list,
    "far_cell.xlsx": workbook_with_a_far_cell,
}


def analyze(path):
    """Its exit code, what it printed, its time, and the peak megabytes of it and its children together."""
    with tempfile.TemporaryFile("w+") as output:
        started, peak = time.perf_counter(), 0
        command = [sys.executable, "-m", "core", "analyze", "--json", path]
        process = psutil.Popen(command, stdout=output, stderr=output)
        while process.poll() is None:
            peak = max(peak, family_peak(process))
            time.sleep(0.005)
        output.seek(0)
        return process.returncode, output.read(), time.perf_counter() - started, peak / 1e6


def family_peak(process):
    try:
        statuses = [Path(f"/proc/{each.pid}/status").read_text() for each in [process, *process.children()]]
    except OSError, psutil.Error:
        return 0
    return sum(int(line.split()[1]) * 1024 for line in "".join(statuses).splitlines() if "VmHWM" in line)


def cpu_of_children():
    times = os.times()
    return times.children_user + times.children_system


def outcome(code, printed, means):
    if code:
        return "refused" if code == 2 and "memory" in printed else f"FAILED: {printed[-200:]}"
    found = [group["mean"] for group in json.loads(printed[printed.index("{") :])["groups"]]
    return "read" if means is None or np.allclose(found, means) else f"MISREAD: {found}"


def main(folder):
    print("| File | Size | Outcome | Time | CPU | Peak |\n|---|---|---|---|---|---|")
    ordinary = {f"{millions}_million_rows.csv": millions * 10**6 for millions in (2, 4, 10)}
    is_met = True
    for name in [*UNFOLDING, *ordinary]:
        path = folder / name
        if not path.exists():
            UNFOLDING[name](path) if name in UNFOLDING else write_csv(path, ordinary[name])
        before = cpu_of_children()
        code, printed, seconds, peak = analyze(path)
        cpu = cpu_of_children() - before
        result = outcome(code, printed, MEANS if name in UNFOLDING else None)
        is_bounded = result in ("read", "refused") and seconds <= MOST_SECONDS and peak <= MOST_MEGABYTES
        is_met &= is_bounded if name in UNFOLDING else result == "read"
        size = f"{path.stat().st_size / 1e6:.3g} MB"
        print(f"| {name} | {size} | {result} | {seconds:.1f} s | {cpu:.1f} s | {peak:.0f} MB |", flush=True)
    return 0 if is_met else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch)))
