import json
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest

from core import IQR, Bounds, Experiment, Group, Recipe, Settings, compare
from core.formats import number, p_value, percent
from core.outliers.recipe import RAW
from core.present import document
from core.present.answer import answer
from core.present.charts import bootstrap, scatter
from core.present.exploration import Exploration
from core.present.html_file import to_html
from core.present.plain import to_json
from core.report.build import build_report
from core.report.summary import SHARE_UNITS, VIEWS, Box
from core.sample import Sample

QUICK = Settings(resamples=1000)


def said_of(control, test, recipe=None, **changes):
    return answer(replace(build_report(Experiment.of(control, test, "revenue"), recipe, QUICK), **changes), 0)


def charts(parts):
    return [chart for part in parts if not isinstance(part, str) for chart in part]


def explore(experiment, recipe, view="bulk"):
    return Exploration.of(
        experiment, recipe, view, [scatter.scatter_rows(group) for group in experiment.groups]
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (number(1234567.8), "1,234,568"),
        (number(-0.000123456), "−0.0001235"),
        (number(3.3751805e11), "337.5 billion"),
        (number(9.99996), "10.00"),
        (number(20), "20"),
        (percent(0.190201, 4), "19.02%"),
        (percent(0.07), "7%"),
        (p_value(0.0004), "< 0.001"),
    ],
)
def test_number_formats(text, expected):
    assert text == expected


def test_a_win_says_what_was_estimated_with_the_raw_result_beside_it(order_values):
    said = said_of(*order_values, Recipe(IQR()))
    assert (said.tone, said.headline) == (
        "good",
        "Test beats Control: average revenue is 20.3% higher with outliers removed.",
    )
    assert "83 of 2,100 values (3.95%) were removed" in str(said)
    assert "Raw result, with every value kept: +1.02 or +9.60%" in str(said)


def test_a_cap_is_never_called_a_removal_or_the_total(order_values):
    text = str(said_of(*order_values, Recipe(IQR(), "cap")))
    assert "a capped average, not the total" in text
    assert "removed" not in text


def test_lower_is_better(order_values):
    assert said_of(*order_values, lower_is_better=True).headline.startswith("Test does worse than Control")
    assert said_of(*order_values[::-1], lower_is_better=True).tone == "good"


def test_an_effect_in_the_outliers_alone(random):
    bulk = random.normal(10, 1, 1000)
    said = said_of(bulk, np.append(bulk, [60] * 30), Recipe(IQR()))
    assert said.headline == "Whether Test differs from Control depends on the outliers."


def test_a_method_in_the_minority_is_named(random):
    bulk = random.normal(10, 3, 1000)
    assert "This method is in the minority" in str(
        said_of(bulk, random.normal(10.8, 3, 1000), Recipe(Bounds(10, 10.5)))
    )


def test_rates_are_percentages():
    said = said_of([1] * 100 + [0] * 900, [1] * 105 + [0] * 895)
    assert said.headline == "No clear difference between Test and Control in the revenue rate."
    assert "+0.50 points or +5%" in str(said)


def test_a_box_has_the_rules_quartiles_and_outlier():
    assert Box.of(Sample.of(np.array([1.0, 2, 3, 4, 5, 9]))) == Box(1, 1, 2.25, 3.5, 4.75, 5, 9)


def test_histograms_equal_numpys_on_shared_bins(order_values):
    report = build_report(Experiment.of(*order_values), Recipe(Bounds(3, 17)), QUICK)
    for group, raw in zip(report.groups, order_values, strict=True):
        for summary, kept in ((group.before, raw), (group.after, raw[(raw >= 3) & (raw <= 17)])):
            counts = np.histogram(kept, report.bins.edges)[0]
            assert np.array(summary.heights) == pytest.approx(counts / 1050 * SHARE_UNITS, abs=0.5)
            assert summary.beyond == len(kept) - counts.sum()


@pytest.mark.parametrize("view", VIEWS)
def test_charts_of_a_million_values_are_small_and_hold_the_extremes(view, random):
    control, test = np.append(random.lognormal(size=1_000_000), 2e14), random.lognormal(size=1_000_000)
    drawn = charts(explore(Experiment.of(control, test), Recipe(IQR()), view).parts)
    assert max(len(go.Figure(chart.figure).to_json()) for chart in drawn) < 200_000
    scattered = np.concatenate([trace["customdata"] for trace in drawn[3].figure["data"]])
    assert (scattered.min(), scattered.max()) == (control.min(), 2e14)
    if view == "bulk":
        assert drawn[0].figure["layout"]["xaxis"]["range"][1] < 30
        assert "as far as 200 trillion" in drawn[0].caption


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(
    "sample",
    [[5], [0, 0, 0], [0.1, 0.1], [0, 1, 1], [-3, -1], [0] * 50 + [7], [1e-30, 1e70], [1] * 90 + [49854]],
)
def test_one_awkward_sample_can_be_explored(sample, view):
    seen = explore(Experiment("value", (Group.of("Only", sample),)), Recipe(IQR()), view)
    text = json.dumps([json.loads(go.Figure(chart.figure).to_json()) for chart in charts(seen.parts)]) + str(
        seen.parts[1]
    )
    assert "null" not in text and "nan" not in text and "inf<" not in text
    assert sum(charts(seen.parts)[0].figure["data"][1]["y"]) > 0


def test_bootstrap_distributions_of_a_rate_have_no_gaps(random):
    control, test = random.random((2, 300)) < 0.3
    report = build_report(Experiment.of(control, test))
    heights = bootstrap.distributions(report, 0, compare(control, test).raw_draws, "raw")[0].figure["data"][
        0
    ]["y"]
    assert sum(heights) == pytest.approx(1)
    assert min(heights[len(heights) // 4 : -len(heights) // 4]) > 0


def test_users_text_stays_text_in_charts_and_the_html_file():
    name = "</script><b>%{x}</b>"
    groups = (Group(name, np.arange(9.0)), Group("B", np.arange(9.0)))
    report = replace(build_report(Experiment(name, groups), RAW, QUICK), title=name, note=name)
    assert name not in to_html(report)
    for chart in charts(document.whole(report)):
        assert "<b>" not in str(go.Figure(chart.figure).to_dict())


def test_a_numbered_group_is_not_taken_for_a_figure(order_values):
    groups = tuple(Group(name, values) for name, values in zip("12", order_values, strict=True))
    report = build_report(Experiment("revenue", groups), settings=QUICK)
    assert answer(report, 0).headline.startswith("Group 2 beats Group 1")
    assert json.loads(to_json(report))["comparisons"][0]["test"] == "2"
