from dataclasses import replace

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from core import IQR, Experiment, Percentile, Recipe, Settings, build_report
from core.data import EXAMPLES, load_example
from core.link import token
from core.outliers.rules import RULES
from core.present import recipes
from tests.app.driving import choose, click, dataset, go, loaded, open_page, text
from tests.conftest import ROOT


def with_recipe(recipe):
    example = load_example()
    return example.with_spec(example.spec.with_metric(0, recipe=recipe))


def robustness_sections(app):
    """Opens each in turn."""
    for label in [tab.label for tab in go(app, "robustness").tabs]:
        yield go(app, "robustness", robustness_section=label)


def charts(app):
    return app.get("plotly_chart")


@pytest.mark.parametrize("example", EXAMPLES)
@pytest.mark.parametrize("page", ["outliers", "result", "robustness", "plan"])
def test_every_example_on_every_page(example, page):
    app = open_page(page, load_example(example))
    if len(loaded(app).experiment.groups) == 1 and page in ("result", "robustness"):
        assert "only one group" in text(app)
    else:
        assert 'class="tt-lead"' in text(app)
        assert charts(app)
        assert all(len(chart.proto.spec) < 200_000 and chart.proto.alt for chart in charts(app))


def test_every_section():
    dated = next(each for each in map(load_example, EXAMPLES) if each.date_columns)
    app = open_page("result", dated.with_spec(replace(dated.spec, segment=dated.segment_columns[0])))
    click(app, "Share")
    assert "differs by" in text(app) and not app.error
    opened = [(text(each), len(each.error)) for each in robustness_sections(app)]
    assert len(set(opened)) > 4 and not any(errors for _, errors in opened)


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_can_be_picked_and_survives_a_page_switch(rule):
    app = open_page("outliers", with_recipe(Recipe(IQR())))
    choose(app, "rule", rule)
    assert len(charts(app)) == 5
    assert recipes.name(Recipe(RULES[rule]())) in text(go(app, "result"))
    assert go(app, "outliers").selectbox(key="control-rule").value == rule


def test_an_impossible_setting_is_refused_and_the_recipe_stays():
    app = open_page("outliers", with_recipe(Recipe(Percentile())))
    choose(app, "percentile-lower", 99)
    assert "must be below the upper" in text(app)
    assert loaded(app).spec.metrics[0].recipe == Recipe(Percentile())


def test_returning_to_a_page_or_a_setting_recomputes_nothing(monkeypatch):
    app = open_page("result")
    choose(app, "confidence", 0.9)
    assert "90%" in text(app)
    go(app, "outliers")
    for name in ("core.analysis.Resampler", "core.outliers.treatment.Boundary"):
        monkeypatch.setattr(name, None)
    choose(go(app, "result"), "confidence", 0.95)
    assert "95%" in text(app)
    assert "were removed" in text(go(app, "outliers"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,1\nb,2\nb,3", "a has only one value"),
        ("a,0\na,0\nb,0\nb,0", "No variation"),
        ("a,4\na,4\nb,1\nb,9", "No variation in a"),
    ],
)
def test_degenerate_samples_get_a_message_on_every_page(rows, message):
    app = open_page("result", dataset(f"group,value\n{rows}\n"))
    assert message in text(app)
    for page in ("outliers", "plan"):
        assert "nan" not in text(go(app, page)).lower().split()
    for section in robustness_sections(app):
        assert "nan" not in text(section).lower().split()


def test_a_link_leaves_the_visitors_data_alone_and_lends_its_settings():
    own, recipe = dataset("group,value\na,1\na,2\nb,3\nb,5\n"), Recipe(IQR(2.5), "cap")
    report = build_report(Experiment.of(np.arange(20), np.arange(20) + 30), recipe, Settings(confidence=0.9))
    app = open_page("data", own)
    app.query_params["r"] = token.encode(replace(report, title="Theirs"))
    assert "Theirs" in text(app.run())
    assert loaded(app).spec.metrics[0].recipe is None
    click(app, "Use these settings")
    spec = loaded(app).spec
    assert loaded(app).source is own.source
    assert (spec.metrics[0].recipe, spec.settings.confidence) == (recipe, 0.9)


def test_a_rate_is_a_percentage_on_the_data_page():
    assert ">33.33%<" in text(open_page("data", dataset("group,bought\na,yes\na,no\na,no\nb,yes\nb,no\n")))


def test_a_split_that_cannot_be_is_refused_beside_its_field():
    app = open_page("result", dataset("user_id,group,value\nu1,a,0\nu2,a,2\nu3,b,0\nu4,b,5\n"))
    for typed, cause in (("half", "such as 90"), ("1/1/1", "each of the 2 groups")):
        choose(app, "split", typed)
        assert cause in text(app) and loaded(app).spec.settings.split is None


def test_an_older_python_is_told_what_the_app_needs(monkeypatch):
    monkeypatch.setattr("sys.version_info", (3, 12, 1, "final", 0))
    app = AppTest.from_file(str(ROOT / "app.py")).run()
    assert "needs Python 3.14" in app.error[0].value
    assert not app.exception
