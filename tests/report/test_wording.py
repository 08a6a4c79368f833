import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import (
    IQR,
    Bounds,
    Experiment,
    Group,
    Metric,
    Percentile,
    Recipe,
    Settings,
    Spec,
    build_report,
    compare,
    to_json,
)
from core.data import load_example
from core.formats import number, p_value, percent
from core.outliers.alternatives import FOR_BELL_SHAPES, FOR_LONG_TAILS
from core.present import document, health, recipes, robustness, scorecard, tables, wording
from core.present.answer import answer
from core.present.text import to_text
from core.present.units import Units
from tests.report.tables import QUICK, report_of, shown, users


def result_of(control, test, recipe=None, **more):
    return build_report(Experiment.of(control, test, "revenue"), recipe, QUICK, **more).primary


def said_of(control, test, recipe=None, **more):
    return answer(result_of(control, test, recipe, **more), 0)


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
        (Units().between(-6.01, 1.0123e12), "−6.01 to +1,010,000,000,000"),
        (Units().between(-6.01e9, 1.0123e12), "−6.01 billion to +1.01 trillion"),
        (Units(currency="$").between(-2, 3.5), "−$2 to +$3.50"),
        (Units(currency="CHF").level(12.5), "12.50 CHF"),
        (recipes.name(FOR_LONG_TAILS[3]), "Cap the highest 1%"),
        (
            recipes.name(Recipe(Percentile(5, 90), "median")),
            "Replace the lowest 5% and highest 10% by the median",
        ),
        (recipes.name(Recipe(Bounds(500, 1e6), side="lower")), "Remove values below 500"),
    ],
)
def test_figures_and_names(text, expected):
    assert text == expected


@pytest.mark.parametrize("offered", [FOR_BELL_SHAPES, FOR_LONG_TAILS])
def test_the_offered_recipes_have_names_of_their_own(offered):
    assert len(set(map(recipes.name, offered))) == len(offered)


def test_a_win_says_what_was_estimated_with_the_raw_result_beside_it(order_values):
    said = said_of(*order_values, Recipe(IQR()))
    assert (said.tone, said.headline) == (
        "good",
        "Test beats Control: average revenue is 20.3% higher with outliers removed.",
    )
    assert "The true change in the average of typical values is likely between" in str(said)
    assert "83 of 2,100 values (3.95%) were removed" in str(said)
    assert "With all values: +1.02 or +9.60%" in str(said)


def test_a_cap_says_how_much_of_the_total_it_cut_off():
    control, test = [10, 12] * 499 + [3000] * 2, [11, 13] * 499 + [3000] * 2
    text = str(said_of(control, test, Recipe(Bounds(upper=100), "cap")))
    assert f"{4 * 2900 / (sum(control) + sum(test)):.0%}" == "33%"
    assert "4 of 2,000 values (0.20%) were capped, which cut off 33% of the total." in text
    assert "change in the capped average" in text and "removed" not in text


def test_an_absurd_value_is_not_called_real(random):
    values = random.lognormal(3, 1, (2, 700)) * (random.random((2, 700)) < 0.1)
    values[1, 0] = 2e14
    assert "likely real" not in to_text(build_report(Experiment.of(*values, "revenue"), settings=QUICK))


def test_lower_is_better(order_values):
    assert said_of(*order_values, lower_is_better=True).headline.startswith("Test does worse than Control")
    assert said_of(*order_values[::-1], lower_is_better=True).tone == "good"


def test_an_effect_in_the_outliers_alone(random):
    bulk = random.normal(10, 1, 1000)
    said = said_of(bulk, np.append(bulk, [60] * 30), Recipe(IQR()))
    assert said.headline == "Whether Test differs from Control depends on the outliers."


def test_more_small_buyers_and_fewer_big_ones(random):
    def group(small, big):
        return np.concatenate(
            [random.lognormal(3, 0.6, small), random.lognormal(6.5, 0.5, big), np.zeros(20_000 - small - big)]
        )

    said = said_of(group(2000, 80), group(2400, 54))
    assert said.tone == "caution"
    assert "more from typical users, less from the largest" in said.headline


def test_a_method_in_the_minority_is_named(random):
    said = said_of(random.normal(10, 3, 1000), random.normal(10.8, 3, 1000), Recipe(Bounds(10, 10.5)))
    assert "This method is in the minority" in str(said)


def test_a_rate_is_in_percent_and_its_methods_are_one_calculation():
    result = result_of([1] * 100 + [0] * 900, [1] * 105 + [0] * 895)
    assert answer(result, 0).headline == "No clear difference between Test and Control in the revenue rate."
    assert tables.effects(result, [0])[0]["Difference"] == "+0.50 points"
    assert len(result.methods) == 1
    assert "methods" not in wording.agreement_sentence(result, 0)


tiny = st.lists(st.sampled_from([0, 0, 1, 2, 50]), min_size=2, max_size=12)


@given(tiny, tiny, st.sampled_from([None, 0.5]))
def test_no_clear_difference_stands_only_beside_a_range_around_zero(control, test, quantile):
    if quantile and set(control + test) == {0, 1}:
        return
    result = compare(control, test, resamples=200, quantile=quantile)
    effect = result.treated
    assert ("No clear difference" in str(result)) == (
        result.verdict == "inconclusive"
        and effect.ci_low <= 0 <= effect.ci_high
        and effect.ci_low < effect.ci_high
    )


def test_adjusted_figures_are_called_so_and_the_plain_ones_are_there_too():
    dataset = load_example("mostly-zero")
    spec = replace(dataset.spec.with_metric(0, covariate="previous revenue"), settings=QUICK)
    report = build_report(dataset, spec=spec, studies=["sources"])
    rows = {row["Values"]: row["Difference"] for row in tables.effects(report.primary, [0])}
    control, test = (group.values.mean() for group in dataset.experiment.groups)
    assert rows["All values, unadjusted"] == f"{test - control:+.2f}" != rows["All values, adjusted"]
    assert "adjusted for previous revenue" in answer(report.primary, 0).headline
    ((_, section),) = robustness.sections(report.primary, *report.studies[0])
    assert f"the adjusted difference of {rows['All values, adjusted']}" in section.answer.headline


def test_robustness_explains_the_difference_in_medians(random):
    report = build_report(
        Experiment.of(*random.lognormal(3, 1, (2, 400))), settings=Settings(quantile=0.5), studies=["sources"]
    )
    ((_, section),) = robustness.sections(report.primary, *report.studies[0])
    assert f"difference of {Units().change(report.outcomes[0].raw.difference)}" in section.answer.headline


def test_a_numbered_group_is_not_taken_for_a_figure(order_values):
    groups = tuple(Group(name, values) for name, values in zip("12", order_values, strict=True))
    report = build_report(Experiment("revenue", groups), settings=QUICK)
    assert answer(report.primary, 0).headline.startswith("Group 2 beats Group 1")
    assert json.loads(to_json(report))["comparisons"][0]["test"] == "2"


def test_every_report_of_an_example_says_that_it_is_made_up():
    report = build_report(load_example(), settings=QUICK)
    assert all("made up" in text for text in (to_text(report), document.opening(report), shown(report)[1]))
    assert "made up" not in to_text(report_of(users(revenue=1), "revenue"))


def test_only_what_should_change_the_decision_is_at_the_top(order_values):
    report = build_report(Experiment.of(*order_values), settings=QUICK)
    assert "small for data this skewed" in " ".join(health.remarks(report))
    assert health.warnings(report) == ()


@pytest.mark.parametrize("example", ["order-value", "one-huge-order", "mostly-zero"])
def test_the_screen_never_says_treated_or_raw(example):
    studies = ["thresholds", "sources", "outlier-rates"]
    report = build_report(load_example(example), settings=QUICK, studies=studies)
    assert not re.findall(r"(?i)\b(?:treated|treatment|raw)\b", str(shown(report)))


def test_with_nothing_flagged_the_outliers_take_one_line():
    (line,) = document.outliers(report_of(users(revenue=1), "revenue").primary)
    assert "No outliers were flagged" in line


def test_the_scorecards_intervals_share_one_zero_and_one_scale():
    html = scorecard.as_html(report_of(users(revenue=8, clicks=-4), "revenue", "clicks"))
    zeros, points = (
        list(map(float, re.findall(rf'tt-{kind}" style="left:([\d.]+)', html))) for kind in ("zero", "point")
    )
    assert zeros[0] == zeros[1]
    assert (points[0] - zeros[0]) / (points[1] - zeros[0]) == pytest.approx(-2, abs=0.02)


def test_a_metric_is_scored_once_and_keeps_its_own_blanks():
    frame = users(revenue=3, seconds=0)
    frame.loc[::3, ["revenue", "seconds"]] = np.nan
    spec = Spec(group="variant", metrics=[Metric("revenue", blanks_as_zero=True)], settings=QUICK)
    report = build_report(frame, spec=spec, scorecard=["revenue", "seconds"])
    expected = frame.fillna({"revenue": 0}).groupby("variant")[["revenue", "seconds"]].mean()
    assert {each.name: [group.mean for group in each.groups] for each in report.metrics} == {
        name: pytest.approx(column.tolist()) for name, column in expected.items()
    }
