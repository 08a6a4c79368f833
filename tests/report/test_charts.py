import json
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest

from core import IQR, Bounds, Experiment, Group, Recipe, build_report, compare, to_html
from core.outliers.recipe import RAW
from core.present import document
from core.present.charts import bootstrap, scatter
from core.present.exploration import Exploration
from core.report.summary import SHARE_UNITS, VIEWS, Box
from core.sample import Sample
from tests.report.tables import QUICK, charts


def explore(experiment, recipe, view="bulk"):
    return Exploration.of(
        experiment, recipe, view, [scatter.scatter_rows(group) for group in experiment.groups]
    )


def test_a_box_has_the_rules_quartiles_and_outlier():
    assert Box.of(Sample.of(np.array([1.0, 2, 3, 4, 5, 9]))) == Box(1, 1, 2.25, 3.5, 4.75, 5, 9)


def test_histograms_equal_numpys_on_shared_bins(order_values):
    report = build_report(Experiment.of(*order_values), Recipe(Bounds(3, 17)), QUICK)
    pictures = report.primary.pictures
    for group, raw in zip(pictures.groups, order_values, strict=True):
        for summary, kept in ((group.before, raw), (group.after, raw[(raw >= 3) & (raw <= 17)])):
            counts = np.histogram(kept, pictures.bins.edges)[0]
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
    chart, _ = bootstrap.distributions(report.primary, 0, compare(control, test), all_values=True)
    heights = chart.figure["data"][0]["y"]
    assert sum(heights) == pytest.approx(1)
    assert min(heights[len(heights) // 4 : -len(heights) // 4]) > 0


def test_users_text_stays_text_in_charts_and_the_html_file():
    name = "</script><b>%{x}</b>"
    groups = (Group(name, np.arange(9.0) ** 5), Group("B", np.arange(9.0)))
    report = replace(build_report(Experiment(name, groups), Recipe(IQR()), QUICK), title=name, note=name)
    assert name not in to_html(report)
    for chart in charts(document.whole(report)):
        assert "<b>" not in str(go.Figure(chart.titled).to_dict())


def test_a_long_group_name_does_not_cut_off_before_and_after(order_values):
    names = [
        f"{name} of the one-page checkout with express payment, second wave" for name in ("Control", "Test")
    ]
    boxes = charts(
        explore(Experiment("value", tuple(map(Group, names, order_values, strict=True))), Recipe(IQR())).parts
    )[2]
    assert [label.rpartition("<br>")[2] for label in boxes.figure["layout"]["yaxis"]["ticktext"]] == [
        "before",
        "after",
    ] * 2


def test_the_scatter_says_when_it_leaves_out_zeros(random):
    values = random.lognormal(size=(2, 400)) * (random.random((2, 400)) < 0.2)
    assert "Zeros are not drawn." in charts(explore(Experiment.of(*values), RAW).parts)[-1].caption
