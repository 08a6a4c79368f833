import io
import json
import os
import re
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from tests.browser import harness


def write(path, control, test):
    pd.DataFrame(
        {"group": ["A"] * len(control) + ["B"] * len(test), "revenue": np.append(control, test)}
    ).to_csv(path, index=False)
    return path


def test_upload_then_method_then_result(visit, server, tmp_path, order_values):
    analyst = visit(server.url)
    analyst.upload(write(tmp_path / "orders.csv", *order_values))
    analyst.go("Outliers")
    analyst.pick("Rule", "Percentile")
    analyst.sees("212 of 2,100 values (10.1%) were removed")
    analyst.charts(5)
    treated = pd.read_csv(io.BytesIO(analyst.download("Download all rows")))
    assert treated.groupby("group").revenue_treated.mean().tolist() == pytest.approx([10.175225, 11.741476])

    analyst.go("Result")
    analyst.sees("15.4% higher")

    analyst.go("Robustness")
    analyst.page.locator(".st-key-forest .scatterlayer .trace:last-child .point").first.click(force=True)
    analyst.settle()
    analyst.go("Outliers")
    analyst.sees("All 2,100 values are kept")
    assert not [url for url in analyst.requests if not url.startswith((server.url, "blob:", "data:"))]


def result(visitor):
    """The metrics of the JSON file, each as its groups' sizes and means."""
    visitor.go("Result")
    if not visitor.page.get_by_role("button", name="JSON").count():
        visitor.share()
    metrics = json.loads(visitor.download("JSON"))["metrics"]
    return {
        metric["name"]: [
            figure for key in ("n", "mean") for figure in (group[key] for group in metric["groups"])
        ]
        for metric in metrics
    }


def test_public_pairs_of_files(visit, server, public_data):
    def near(*figures):
        return pytest.approx(figures, abs=1e-6)

    analyst = visit(server.url)
    analyst.drop(public_data / "globox_groups.csv", public_data / "globox_activity.csv")
    analyst.wait_for_file("globox_groups.csv")
    found = result(analyst)
    assert found["revenue per user"] == near(24343, 24600, 3.374518, 3.390867)
    assert found["conversion"] == near(24343, 24600, 0.039231, 0.046301)
    assert found["order value"][2:] == near(81.011739, 68.429308)

    analyst.go("Data")
    analyst.click("tab", "Filters")
    analyst.pick("Filter on", "device")
    analyst.pick("Values", "I")
    analyst.page.keyboard.press("Escape")
    analyst.click("button", "Add the filter")
    assert result(analyst)["revenue per user"] == near(9142, 9218, 5.072231, 4.918564)

    analyst.go("Data")
    analyst.drop(public_data / "practicum_orders.csv", public_data / "practicum_visitors.csv")
    analyst.wait_for_file("practicum_orders.csv")
    found = result(analyst)
    assert found["revenue per user"] == near(18736, 18916, 218.018947, 312.3155)
    assert found["orders per user"][2:] == near(0.029729, 0.033834)

    analyst.go("Data")
    analyst.upload(public_data / "control_group.csv", public_data / "test_group.csv")
    analyst.click("button", re.compile("#.* of Purchase"))
    assert result(analyst)["# of Purchase"] == pytest.approx([29, 30, 522.7931, 521.2333])


def test_two_visitors_whose_files_differ_in_one_cell(visit, server, tmp_path):
    ones, visitors = np.ones(50_000), []
    for folder, test in (("first", ones), ("second", np.where(np.arange(50_000) == 31_337, 50_001, 1))):
        (tmp_path / folder).mkdir()
        visitors.append(visit(server.url))
        visitors[-1].upload(write(tmp_path / folder / "data.csv", ones, test))
    assert [result(visitor)["revenue"][2:] for visitor in visitors] == [[1, 1], [1, 2]]


@pytest.mark.skipif(
    not hasattr(psutil.Process, "io_counters") or os.name != "posix", reason="needs Linux's write counter"
)
def test_an_upload_reaches_neither_the_disk_nor_the_log(visit, tmp_path, random):
    path = write(tmp_path / "confidential.csv", *random.random((2, 200_000)))
    with harness.serve(PYTHONDONTWRITEBYTECODE="1") as fresh:
        analyst = visit(fresh.url)
        analyst.sees("Load your data")
        before = psutil.Process(fresh.pid).io_counters().write_chars
        analyst.upload(path)
        assert psutil.Process(fresh.pid).io_counters().write_chars - before < path.stat().st_size / 10
        assert "confidential" not in Path(fresh.log).read_text()


def test_a_visitors_data_is_freed_after_they_leave(visit, tmp_path, random):
    path = write(tmp_path / "large.csv", *random.random((2, 1_000_000)))
    with harness.serve(STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="2") as fresh:
        analyst, process = visit(fresh.url), psutil.Process(fresh.pid)
        analyst.upload(path)
        analyst.go("Outliers")
        target = process.memory_info().rss - 2 * path.stat().st_size
        analyst.context.close()
        deadline = time.monotonic() + 30
        while process.memory_info().rss > target and time.monotonic() < deadline:
            time.sleep(0.2)
        assert process.memory_info().rss <= target
