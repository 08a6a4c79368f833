"""The app's speed in Chromium, against bare Streamlit pages."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from core import build_report, to_link
from core.data import load_example
from tests.browser.harness import Visitor, chromium, serve

from .timing import KINDS, head, row, write_csv

BARE_APP = """
import plotly.graph_objects as go
import streamlit as st

k = st.number_input("Distance (k)", value=1.5, step=0.1)
for index in range({charts}):
    st.plotly_chart(go.Figure(go.Bar(y=[k * n + index for n in range(30)]), layout=dict(height=300)))
"""

# Timed inside the page: from the key press until the script has ended and no chart has changed for a while.
TIME_REDRAW = """() => new Promise((done, fail) => {
  setTimeout(() => fail("No chart was redrawn."), 30000);
  const app = document.querySelector("[data-testid=stApp]");
  let started, last, timer;
  document.addEventListener("keydown", () => { started = performance.now(); }, {once: true, capture: true});
  const finish = () => {
    if (app.dataset.testScriptState !== "notRunning") return void (timer = setTimeout(finish, 50));
    observer.disconnect();
    done((last - started) / 1000);
  };
  const observer = new MutationObserver(changes => {
    if (!started || !changes.some(change => change.target.closest?.(".js-plotly-plot"))) return;
    last = performance.now();
    clearTimeout(timer);
    timer = setTimeout(finish, 500);
  });
  observer.observe(app, {subtree: true, childList: true});
})"""


def bare_server(folder, charts):
    (folder / "bare.py").write_text(BARE_APP.format(charts=charts))
    return serve(
        [sys.executable, "-m", "streamlit", "run", "bare.py", "--server.address", "127.0.0.1"], folder
    )


def time_enter(visitor):
    visitor.page.evaluate(f"() => {{ window.timing = ({TIME_REDRAW})(); }}")
    visitor.page.keyboard.press("Enter")
    return visitor.page.evaluate("window.timing")


def time_thresholds(visitor):
    times = []
    for k in (0.3, 0.7, 0.2, 0.6, 0.1, 0.5, 0.4):  # tight enough to change the charts on any data
        visitor.page.get_by_label("Distance (k)", exact=True).fill(str(k))
        times.append(time_enter(visitor))
    return statistics.median(times)


def time_choices(visitor, label, options):
    times = {}
    for option in options:
        visitor.page.get_by_role("combobox", name=label).fill(option)
        visitor.page.get_by_role("option", name=option, exact=True).wait_for()
        times[option] = time_enter(visitor)
    return times


def time_changes(browser, server, path):
    visitor = Visitor(browser, server.url)
    visitor.upload(path)
    visitor.go("Outliers")
    times = {"threshold": time_thresholds(visitor)}
    rules = time_choices(
        visitor,
        "Rule",
        ["Percentile", "Quartile ± SD", "Z-score", "Nearest neighbours", "Generalized ESD", "MAD"],
    )
    times |= {"rule, median": statistics.median(rules.values()), "rule, slowest": max(rules.values())}
    visitor.context.close()
    return times


def redraws(browser, folder):
    with bare_server(folder, charts=5) as server:
        visitor = Visitor(browser, server.url)
        visitor.charts(5)
        bare = time_thresholds(visitor)
        visitor.context.close()
    with serve() as server:
        times = {
            kind: [
                time_changes(browser, server, write_csv(folder / "data.csv", rows, kind))
                for rows in (2_000_000, 2_000)
            ]
            for kind in KINDS
        }
    head("From a change to redrawn charts: 2 million rows against 2,000")
    for kind, (large, small) in times.items():
        for change in large:
            row(f"{kind}, {change}", large[change], small[change], at_most=2)
    head("The same on 2 million rows, against a bare page with five charts")
    for kind, (large, _) in times.items():
        row(f"{kind}, slowest change", max(large.values()), bare, at_most=5)


def time_launch(browser, start, path=""):
    started = time.perf_counter()
    with start() as server:
        visitor = Visitor(browser, server.url + path)
        visitor.page.wait_for_function("document.querySelector('.js-plotly-plot .cartesianlayer')")
        elapsed = time.perf_counter() - started
        visitor.context.close()
    return elapsed


def launches(browser, folder):
    head("From launch to the first chart, against a bare app with one chart")
    shared = to_link(build_report(load_example()), "http://localhost").removeprefix("http://localhost")
    cases = {
        "bare": (lambda: bare_server(folder, charts=1),),
        "The first page": (serve,),
        "A shared link": (serve, shared),
        "Straight to Outliers": (serve, "/outliers"),
        "Straight to Result": (serve, "/result"),
    }
    rounds = [{name: time_launch(browser, *case) for name, case in cases.items()} for _ in range(5)]
    times = {name: statistics.median(each[name] for each in rounds) for name in cases}
    bare = times.pop("bare")
    for name, ours in times.items():
        row(name, ours, bare, at_most=None if name.startswith("Straight") else 1.5)


if __name__ == "__main__":
    with chromium() as started_browser, tempfile.TemporaryDirectory() as scratch:
        for part in (launches, redraws):
            part(started_browser, Path(scratch))
