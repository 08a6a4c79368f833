"""The server's memory and its answers under load, on loopback. Needs Linux."""

import tempfile
import time
from pathlib import Path

import pandas as pd

from core.formats import number
from tests.browser.harness import Visitor, chromium, serve

from .timing import write_csv

ROBUSTNESS = [
    "Thresholds",
    "Source of the difference",
    "Outliers as an effect",
    "Flagged rows",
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


def every_page(browser, path):
    head(f"A {path.stat().st_size / 1e6:.0f} MB CSV through every page: {path.stem}")
    with serve() as server:
        visitor = Visitor(browser, server.url)

        def step(name, act, *arguments):
            started = time.perf_counter()
            act(*arguments)
            report(server, name, started)

        def open_tabs(*names):
            for name in names:
                if visitor.page.get_by_role("tab", name=name).count():
                    step(name, visitor.click, "tab", name)

        step("Upload", visitor.upload, path)
        step("Outliers", visitor.go, "Outliers")
        step("Result", visitor.go, "Result")
        step("Share", visitor.share)
        open_tabs("Other metrics", "Segments")
        if visitor.page.get_by_role("combobox", name="Split by").count():
            step("Split by country", visitor.pick, "Split by", "country")
        step("Robustness", visitor.go, "Robustness")
        open_tabs(*ROBUSTNESS)
        step("Plan", visitor.go, "Plan")
        visitor.go("Outliers")
        step("Download treated data", visitor.download, "Download treated data")
        visitor.context.close()


def many_visitors(browser, folder):
    head("Ten visitors at once, then fifty uploads, with 100,000 rows a file")
    paths = [write_csv(folder / f"visitor{index}.csv", 100_000, seed=index) for index in range(10)]
    with serve() as server:
        visitors = [Visitor(browser, server.url) for _ in paths]
        for page in ("Result", "Data"):
            visitors[0].go(page)
        report(server, "Ten sessions open")

        started = time.perf_counter()
        for visitor, path in zip(visitors, paths, strict=True):
            visitor.page.locator("input[type=file]").set_input_files(path)
        for visitor, path in zip(visitors, paths, strict=True):
            visitor.wait_for_file(path)
        for visitor in visitors:
            visitor.page.get_by_role("button", name="See the result").dispatch_event("click")
        for visitor, path in zip(visitors, paths, strict=True):
            control, test = pd.read_csv(path).groupby("group").revenue.mean()
            visitor.sees(f"Raw result, with every value kept: {number(test - control, 3, signed=True)} or")
        report(server, "All ten have their own right answer", started)

        for upload in range(50):
            visitors[0].go("Data")
            visitors[0].upload(paths[(upload + 1) % 10])
            visitors[0].go("Result")
            if upload + 1 in (10, 50):
                report(server, f"After {upload + 1} uploads in a row")

        for visitor in visitors:
            visitor.context.close()
        time.sleep(130)  # Streamlit keeps a closed session for two minutes, in case it reconnects
        report(server, "Two minutes after all closed")


if __name__ == "__main__":
    with chromium() as started_browser, tempfile.TemporaryDirectory() as scratch:
        every_page(started_browser, write_csv(Path(scratch, "4 million rows, 3 columns.csv"), 3_950_000))
        every_page(
            started_browser,
            write_csv(Path(scratch, "2.5 million rows, 6 columns.csv"), 2_460_000, "cents", wide=True),
        )
        many_visitors(started_browser, Path(scratch))
