import io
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
    treated = pd.read_csv(io.BytesIO(analyst.download("Download treated data")))
    assert treated.groupby("group").revenue_treated.mean().tolist() == pytest.approx([10.175225, 11.741476])

    analyst.go("Result")
    analyst.sees("B beats A: average revenue is 15.4% higher with outliers removed.")
    analyst.charts(4)

    analyst.go("Robustness")
    analyst.page.locator(".st-key-forest .scatterlayer .trace:last-child .point").first.click(force=True)
    analyst.settle()
    analyst.go("Outliers")
    analyst.sees("All 2,100 values are kept")
    assert not [url for url in analyst.requests if not url.startswith((server.url, "blob:", "data:"))]


def test_public_files(visit, server, public_data):
    analyst = visit(server.url)
    analyst.upload(public_data / "cookie_cats.csv")
    analyst.go("Result")
    analyst.sees("No clear difference between gate_40 and gate_30")
    assert "Raw\t52.46\t51.30" in analyst.text()

    analyst.go("Data")
    analyst.upload(public_data / "control_group.csv", public_data / "test_group.csv")
    analyst.click("button", re.compile("#.* of Purchase"))
    analyst.go("Result")
    analyst.sees("Missing values were left out: 1 in Control")
    assert "Raw\t522.8\t521.2" in analyst.text()
    analyst.charts(4)


def test_two_visitors_whose_files_differ_in_one_cell(visit, server, tmp_path):
    ones, visitors = np.ones(50_000), []
    for folder, test in (("first", ones), ("second", np.where(np.arange(50_000) == 31_337, 50_001, 1))):
        (tmp_path / folder).mkdir()
        visitors.append(visit(server.url))
        visitors[-1].upload(write(tmp_path / folder / "data.csv", ones, test))
    for visitor, means in zip(visitors, ("Raw\t1\t1\t", "Raw\t1\t2\t"), strict=True):
        visitor.go("Result")
        assert means in visitor.text()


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
