from dataclasses import replace

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from core import IQR, Experiment, Percentile, Recipe, Settings
from core.data import EXAMPLES, Upload, load, load_example, read_table
from core.link import address as link
from core.outliers.rules import RULES
from core.report.build import build_report
from tests.conftest import ROOT

SECTIONS = {
    "result": ("result_section", ["Bootstrap distributions", "Segments", "Other metrics"]),
    "robustness": (
        "robustness_section",
        [
            "All methods",
            "Thresholds",
            "Source of the difference",
            "Outliers as an effect",
            "Flagged rows",
            "Over time",
            "Check on my data",
        ],
    ),
}


def dataset(text):
    return load(read_table([Upload("data.csv", text.encode())]))


def open_page(name, loaded=None, **state):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    for key, value in (
        {"settings": Settings(resamples=1000)} | ({"dataset": loaded} if loaded else {}) | state
    ).items():
        app.session_state[key] = value
    return app.run().switch_page(f"pages/{name}.py").run()


def text(app):
    assert not app.exception
    return " ".join(
        each.value
        for each in [*app.html, *app.markdown, *app.error, *app.info]
        if "<style>" not in each.value
    ).replace("\u2060", "")


def charts(app):
    return app.get("plotly_chart")


@pytest.mark.parametrize("example", EXAMPLES)
@pytest.mark.parametrize("page", ["outliers", "result", "robustness", "plan"])
def test_every_example_on_every_page(example, page):
    loaded = load_example(example)
    app = open_page(page, loaded)
    if len(loaded.experiment.groups) == 1 and page in SECTIONS:
        assert "only one group" in text(app)
    else:
        assert 'class="tt-lead"' in text(app)
        assert charts(app)
        assert all(len(chart.proto.spec) < 200_000 and chart.proto.alt for chart in charts(app))


@pytest.mark.parametrize(
    ("page", "section"), [(page, section) for page, (_, names) in SECTIONS.items() for section in names]
)
def test_every_section(page, section):
    loaded = next(each for each in map(load_example, EXAMPLES) if each.date_columns)
    app = open_page(page, loaded, segment=loaded.segment_columns[0])
    app.session_state[SECTIONS[page][0]] = section
    (tab,) = (tab for tab in app.run().tabs if len(tab.children))
    assert (tab.label, len(app.error), len(app.exception)) == (section, 0, 0)


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_can_be_picked_and_survives_a_page_switch(rule):
    app = open_page("outliers", recipe=Recipe(IQR()))
    app.selectbox(key="control-rule").set_value(rule).run()
    assert len(charts(app)) == 5
    assert RULES[rule]().label() in text(app.switch_page("pages/result.py").run())
    assert app.switch_page("pages/outliers.py").run().selectbox(key="control-rule").value == rule


def test_an_impossible_setting_is_refused_and_the_recipe_stays():
    app = open_page("outliers", recipe=Recipe(Percentile()))
    app.number_input(key="control-percentile-lower").set_value(99).run()
    assert "must be below the upper" in text(app)
    assert app.session_state["recipe"] == Recipe(Percentile())


def test_returning_to_a_page_or_a_setting_recomputes_nothing(monkeypatch):
    app = open_page("result")
    app.selectbox(key="control-confidence").set_value(0.9).run()
    assert "90% confidence" in text(app)
    app.switch_page("pages/outliers.py").run()
    for name in ("core.analysis.Resampler", "core.outliers.treatment.Boundary"):
        monkeypatch.setattr(name, None)
    app.switch_page("pages/result.py").run().selectbox(key="control-confidence").set_value(0.95).run()
    assert "95% confidence" in text(app)
    assert "were removed" in text(app.switch_page("pages/outliers.py").run())


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,1\nb,2\nb,3", "a has only one value"),
        ("a,0\na,0\nb,0\nb,0", "No variation"),
        ("a,4\na,4\nb,1\nb,9", "No variation in a"),
    ],
)
def test_degenerate_samples_get_a_message_on_every_page(rows, message):
    loaded = dataset(f"group,value\n{rows}\n")
    assert message in text(open_page("result", loaded))
    for page in ("outliers", "plan"):
        assert "nan" not in text(open_page(page, loaded)).lower().split()
    app = open_page("robustness", loaded)
    for section in SECTIONS["robustness"][1]:
        app.session_state["robustness_section"] = section
        assert "nan" not in text(app.run()).lower().split()


def test_ambiguous_dates_are_asked_about():
    rows = "".join(f"{'ab'[i % 2]},{i % 37},{i % 11 + 1:02}/03/2026\n" for i in range(600))
    app = open_page("robustness", dataset(f"group,value,date\n{rows}"))
    app.session_state["robustness_section"] = "Over time"
    assert "day or the month first" in text(app.run())
    app.session_state["robustness_section"] = "Over time"
    app.selectbox(key="control-day_order").set_value(True).run()
    assert "2026-03-11" in charts(app)[0].proto.spec


def test_a_link_leaves_the_visitors_data_alone_and_lends_its_settings():
    loaded, recipe = dataset("group,value\na,1\na,2\nb,3\nb,5\n"), Recipe(IQR(2.5), "cap")
    report = build_report(Experiment.of(np.arange(20), np.arange(20) + 30), recipe, Settings(confidence=0.9))
    app = open_page("data", loaded)
    app.query_params["r"] = link.encode(replace(report, title="Theirs"))
    assert "Theirs" in text(app.run())
    assert "recipe" not in app.session_state
    app.button[0].click().run()
    assert app.session_state["dataset"] is loaded
    assert (app.session_state["recipe"], app.session_state["settings"].confidence) == (recipe, 0.9)


def test_a_plan_from_typed_figures():
    app = open_page("plan", plan_source="rate", plan_lift=10.0, plan_daily=5000)
    assert "You need 31,630 users in each group, 63,260 in all: about 13 days." in text(app)


def test_a_rate_is_a_percentage_on_the_data_page():
    assert ">33.33%<" in text(open_page("data", dataset("group,bought\na,yes\na,no\na,no\nb,yes\nb,no\n")))


def test_a_refused_split_can_be_corrected_where_rows_are_not_users():
    app = open_page("result", dataset("order_id,group,value\n1,a,1\n2,a,2\n3,b,3\n4,b,5\n"), split="half")
    assert "such as 90" in text(app)
    assert "No clear difference" in text(app.text_input(key="control-split").set_value("").run())
