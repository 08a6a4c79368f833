"""The server's memory and its answers under load, on loopback. Needs Linux."""

import argparse
import gzip
import json
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tests.browser.harness import Visitor, chromium, serve

from .joining import write_pair
from .timing import write_csv

BUDGET = "690"  # megabytes: the least that Community Cloud gives
ROBUSTNESS = [
    "Thresholds",
    "Source of the difference",
    "Outliers as an effect",
    "Over time",
    "Check on my data",
]


def megabytes(server, figure="VmRSS"):
    line = next(
        line
        for line in Path(f"/proc/{server.pid}/status").read_text().splitlines()
        if line.startswith(figure)
    )
    return int(line.split()[1]) * 1024 / 1e6


def report(server, what, started=None):
    took = f"{time.perf_counter() - started:.1f} s" if started else ""
    print(
        f"| {what} | {took} | {megabytes(server):.0f} MB | {megabytes(server, 'VmHWM'):.0f} MB |", flush=True
    )


def head(title):
    print(f"\n### {title}\n\n| Step | Time | Memory | Peak so far |\n|---|---|---|---|")


def check_result(visitor, path, events=None):
    visitor.click("button", "Share")
    means = [group["mean"] for group in json.loads(visitor.download("JSON"))["groups"]]
    rows = pd.read_csv(path)
    if events:
        rows["revenue"] = rows.user_id.map(pd.read_csv(events).groupby("user_id").revenue.sum()).fillna(0)
    np.testing.assert_allclose(means, rows.groupby("group").revenue.mean())


def every_page(browser, path, *events):
    size = sum(own.stat().st_size for own in (path, *events))
    head(f"{size / 1e6:.0f} MB of CSV through every page: {path.stem}{' and events' if events else ''}")
    with serve(TRIMTAB_MEMORY_MB=BUDGET) as server:
        visitor = Visitor(browser, server.url)

        def step(name, act, *arguments):
            started = time.perf_counter()
            act(*arguments)
            report(server, name, started)

        def open_tabs(*names):
            for name in names:
                if visitor.page.get_by_role("tab", name=name).count():
                    step(name, visitor.click, "tab", name)

        visitor.sees("See the result")
        visitor.drop(path, *events)
        step("Upload", upload_outcome, visitor, path)
        if (outcome := upload_outcome(visitor, path)) != "Read":
            print(f"\n{outcome}")
            return
        step("Outliers", visitor.go, "Outliers")
        open_tabs("Flagged rows")
        step("Result", visitor.go, "Result")
        step("Share", visitor.click, "button", "Share")
        if visitor.page.get_by_role("combobox", name="Split by").count():
            step("Split by country", visitor.pick, "Split by", "country")
        step("Robustness", visitor.go, "Robustness")
        open_tabs(*ROBUSTNESS)
        step("Plan", visitor.go, "Plan")
        visitor.go("Outliers")
        step("Download all rows", visitor.click, "button", "Download all rows")
        for refusal in visitor.page.get_by_test_id("stAlertContentError").locator("p").all_inner_texts():
            print(f"\n{refusal}")
        visitor.context.close()


def many_visitors(browser, folder):
    head("Ten visitors at once, then fifty uploads, each with 100,000 users and 100,000 events")
    pairs = [write_pair(folder, rows=100_000, seed=seed) for seed in range(10)]
    with serve(TRIMTAB_MEMORY_MB=BUDGET) as server:
        visitors = [Visitor(browser, server.url) for _ in pairs]
        for page in ("Result", "Data"):
            visitors[0].go(page)
        report(server, "Ten sessions open")

        started = time.perf_counter()
        for visitor, pair in zip(visitors, pairs, strict=True):
            visitor.drop(*pair)
        for visitor, pair in zip(visitors, pairs, strict=True):
            visitor.wait_for_file(pair[0])
        report(server, "All ten pairs are read", started)
        for visitor in visitors:
            visitor.page.get_by_role("button", name="See the result").dispatch_event("click")
        for visitor, pair in zip(visitors, pairs, strict=True):
            check_result(visitor, *pair)
        report(server, "All ten have their own right answer", started)

        for upload in range(50):
            visitors[0].go("Data")
            visitors[0].drop(*pairs[(upload + 1) % 10])
            visitors[0].wait_for_file(pairs[(upload + 1) % 10][0])
            visitors[0].go("Result")
            if upload + 1 in (10, 50):
                report(server, f"After {upload + 1} uploads in a row")

        for visitor in visitors:
            visitor.context.close()
        time.sleep(130)  # Streamlit keeps a closed session for two minutes, in case it reconnects
        report(server, "Two minutes after all closed")


def upload_outcome(visitor, path):
    """What the page says once it has read the file, or refused it."""
    refusal = visitor.page.get_by_test_id("stAlertContentError")
    visitor.named(path).or_(refusal).first.wait_for()
    return refusal.first.locator("p").inner_text().replace("\u2060", "") if refusal.count() else "Read"


def large_files(browser, folder, paths):
    print(f"\n### Files that expand, under a budget of {BUDGET} MB, beside a second visitor\n")
    print(
        "| File | Size | Answered after | Second visitor's result after | Peak | Answer |\n"
        "|---|---|---|---|---|---|"
    )
    small = write_csv(folder / "small.csv", 10_000)
    for path in paths:
        with serve(TRIMTAB_MEMORY_MB=BUDGET) as server:
            first, second = (Visitor(browser, server.url) for _ in range(2))
            for visitor in (first, second):
                visitor.sees("See the result")
            started = time.perf_counter()
            first.drop(path)
            second.drop(small)
            outcome, answered = upload_outcome(first, path), time.perf_counter() - started
            second.wait_for_file(small)
            second.go("Result")
            check_result(second, small)
            served = time.perf_counter() - started
            if outcome == "Read":
                first.go("Result")
            print(
                f"| {path.name} | {path.stat().st_size / 1e6:.2f} MB | {answered:.1f} s | {served:.1f} s "
                f"| {megabytes(server, 'VmHWM'):.0f} MB | {outcome} |",
                flush=True,
            )
            for visitor in (first, second):
                visitor.context.close()


def write_expanding(folder):
    """Small files that take gigabytes to read naively."""
    ragged, packed, wide, tall = (
        folder / name for name in ("ragged.csv", "packed.csv.gz", "wide.parquet", "tall.parquet")
    )
    ragged.write_text(
        "group,revenue" + "".join(f",c{place}" for place in range(900)) + "\nA,1\nB,2\nA,5\nB,7" * 250_000
    )
    packed.write_bytes(gzip.compress(b"group,revenue\n" + b"A,1.5\nB,2.5\n" * 35_000_000, compresslevel=1))
    for path, rows, others in ((wide, 120_000, 990), (tall, 24_000_000, 0)):
        places = np.arange(rows)
        columns = {"group": pa.array(["A", "B"]).take(places % 2), "revenue": places % 7}
        pq.write_table(
            pa.table(columns | dict.fromkeys((f"c{place}" for place in range(others)), places * 0)), path
        )
    return [ragged, packed, wide, tall]


def pages(browser, folder):
    every_page(browser, write_csv(folder / "4 million rows, 3 columns.csv", 3_950_000))
    every_page(browser, write_csv(folder / "2.5 million rows, 6 columns.csv", 2_460_000, "cents", wide=True))
    every_page(browser, *write_pair(folder, unit="D"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=("pages", "files", "visitors"))
    parser.add_argument("--files", nargs="+", type=Path, help="in place of the files that expand")
    given = parser.parse_args()
    with chromium() as browser, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        parts = {
            "pages": lambda: pages(browser, folder),
            "files": lambda: large_files(browser, folder, given.files or write_expanding(folder)),
            "visitors": lambda: many_visitors(browser, folder),
        }
        for name in given.only or parts:
            parts[name]()
