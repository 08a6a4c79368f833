"""The report as its readers meet it: on the first screen, on paper, on a slide and with a screen reader."""

import io
import itertools
import json
import struct

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from pypdf import PdfReader

from core import Metric, Spec, build_report, to_html, to_json, to_link, to_toml
from core.cli import main
from core.data import load_example
from tests.conftest import ROOT
from tests.report.tables import QUICK, guardrail, report_of, users

PUBLIC = {
    "globox": (["globox_groups.csv", "globox_activity.csv"], Spec()),
    "hillstrom": (["hillstrom.csv"], Spec(metrics=[Metric("spend"), Metric("visit"), Metric("conversion")])),
    "cookie cats": (["cookie_cats.csv"], Spec(metrics=[Metric("retention_7"), Metric("retention_1")])),
    "practicum": (["practicum_orders.csv", "practicum_visitors.csv"], Spec()),
}
BOXES = """selector => [...document.querySelectorAll('.js-plotly-plot')].map(plot =>
  [...plot.querySelectorAll(selector)].map(node => node.getBoundingClientRect()).filter(box => box.height))"""


@pytest.fixture(scope="module")
def weekly():
    frame = users(days=14, revenue=5, load_ms=1, refunds=0, clicks=3)
    return report_of(
        frame, "revenue", guardrail("load_ms"), guardrail("refunds"), "clicks", note="Ship on Monday."
    )


def serious(page, within):
    found = Axe().run(page, context=within).response["violations"]
    return [
        (each["id"], each["nodes"][0]["html"][:150])
        for each in found
        if each["impact"] in ("serious", "critical")
    ]


def assert_accessible(visit, server, report=None, link=None):
    for dark, width in ((False, 1300), (True, 390)):
        reader = visit(link or to_link(report, server.url), dark=dark, width=width)
        reader.sees("How this was measured")
        reader.page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert serious(reader.page, "[data-testid=stMain]") == []
        assert reader.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_the_first_screen_holds_the_decision_the_scorecard_and_the_checks(visit, server, weekly):
    reader = visit(to_link(weekly, server.url))
    reader.sees("Ship it.")
    strip = reader.page.locator(".tt-strip")
    assert "2 Mar 2026 to 15 Mar 2026" in strip.inner_text() and "Split as planned" in strip.inner_text()
    assert strip.bounding_box()["y"] + strip.bounding_box()["height"] < 900
    assert "is still plausible" not in reader.text()
    reader.page.locator("summary", has_text="load_ms").click()
    reader.sees("No clear harm to load_ms, though up to")

    with reader.page.expect_download() as started:
        reader.page.get_by_role("button", name="Download plot as a PNG").click()
    assert struct.unpack(">II", started.value.path().read_bytes()[16:24]) == (1920, 1080)
    assert_accessible(visit, server, weekly)


def test_a_version_1_link_is_accessible(visit, server):
    sent = (ROOT / "tests/report/links/v1-segments-and-metrics.link").read_text(encoding="utf-8")
    assert_accessible(visit, server, link=f"{server.url}/?{sent.strip().partition('?')[2]}")


@pytest.mark.parametrize("name", PUBLIC)
def test_reports_of_public_data_are_accessible(visit, server, public_data, name):
    files, spec = PUBLIC[name]
    assert_accessible(
        visit, server, build_report([public_data / file for file in files], settings=QUICK, spec=spec)
    )


def test_with_nothing_flagged_the_report_prints_on_two_pages(visit, tmp_path, weekly):
    (path := tmp_path / "report.html").write_text(to_html(weekly), encoding="utf-8")
    reader = visit(path.as_uri())
    reader.charts(1)
    assert serious(reader.page, "main") == []
    pages = PdfReader(io.BytesIO(reader.page.pdf(format="A4"))).pages
    assert len(pages) <= 2
    first = " ".join(pages[0].extract_text().split())
    assert all(words in first for words in ("Ship it.", "load_ms", "clicks", "No clear harm"))


@pytest.mark.parametrize("width", [1366, 390])
def test_no_label_crosses_a_line_or_another_label(visit, server, width):
    reader = visit(to_link(build_report(load_example(), settings=QUICK), server.url), width=width)
    reader.charts(5)
    reader.settle()
    labels = reader.page.evaluate(BOXES, ".annotation-text, .textpoint text, .legendtext, .gtitle")
    lines = reader.page.evaluate(BOXES, ".shapelayer path")

    def cross(a, b):
        return (
            a["left"] < b["right"]
            and b["left"] < a["right"]
            and a["top"] + 1 < b["bottom"]
            and b["top"] + 1 < a["bottom"]
        )

    assert all(labels) and any(lines)
    for own, drawn in zip(labels, lines, strict=True):
        pairs = [*itertools.combinations(own, 2), *itertools.product(own, drawn)]
        assert not [pair for pair in pairs if cross(*pair)]


def test_the_app_the_command_and_python_give_the_same_json(visit, server, public_data, tmp_path, capsys):
    metrics = [Metric("spend", covariate="history"), Metric("visit"), guardrail("conversion", "higher")]
    data, saved = public_data / "hillstrom.csv", tmp_path / "analysis.toml"
    saved.write_text(to_toml(Spec(group="segment", metrics=metrics, segment="channel")), encoding="utf-8")
    analyst = visit(server.url)
    analyst.drop(data, saved)
    analyst.wait_for_file(data)
    analyst.go("Result")
    analyst.sees("Ship Mens E-Mail.")
    analyst.share()
    from_app = json.loads(analyst.download("JSON"))

    assert main(["analyze", str(data), "--spec", str(saved), "--json"]) == 0
    from_command = json.loads(capsys.readouterr().out)
    del from_command["reading"]
    assert from_app == from_command == json.loads(to_json(build_report(pd.read_csv(data), spec=saved)))
    assert (len(from_app["metrics"]), from_app["covariate"], len(from_app["segments"]["segments"])) == (
        3,
        "history",
        3,
    )
