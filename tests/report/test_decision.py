"""Each branch of the decision rule, and what the report says beside it."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from benchmarks import decisions
from benchmarks.simulation import average
from core import IQR, KeepAll, Metric, Recipe, to_json
from core.present import decision, scorecard
from core.present.text import chat_summary
from tests.report.tables import ERROR, guardrail, report_of, users


def decided(report, variant=0):
    return report.decisions[variant].action, report.decisions[variant].reason


def opening(report):
    return decision.rulings(report)[0]


@pytest.mark.parametrize(
    ("metric", "shift", "settings", "expected", "words"),
    [
        ("revenue", 5, {}, ("ship", "better"), "Ship it. test beats control"),
        ("revenue", -5, {}, ("do_not_ship", "worse"), "Do not ship. test does worse"),
        ("revenue", 1, {}, ("undecided", "no_clear_difference"), "Undecided. No clear difference"),
        (Metric("revenue", better="lower"), -5, {}, ("ship", "better"), "and lower is better"),
        ("widgets", 5, {}, ("undecided", "direction_unknown"), "test differs from control"),
        ("revenue", 1, {"running": True}, ("keep_running", "no_clear_difference"), "Keep running."),
        ("revenue", 9, {"running": True}, ("ship", "better"), "Stop: it wins."),
        ("revenue", -9, {"running": True}, ("do_not_ship", "worse"), "Stop: it harms."),
        (
            "revenue",
            1,
            {"running": True, "planned_users": 2000},
            ("undecided", "no_clear_difference"),
            "The plan is reached",
        ),
    ],
)
def test_the_primary_metric_decides(metric, shift, settings, expected, words):
    report = report_of(users(revenue=shift, widgets=shift), metric, **settings)
    assert decided(report) == expected
    assert words in str(opening(report))
    assert json.loads(to_json(report))["comparisons"][0]["decision"] == expected[0]


def test_an_unknown_direction_is_neither_green_nor_red():
    report = report_of(users(support_tickets=9), "support_tickets")
    html = scorecard.as_html(report)
    assert opening(report).tone == "info"
    assert "beats" not in str(opening(report))
    assert "tt-good" not in html and "tt-bad" not in html and "Higher" in html


def test_a_result_that_rests_on_outliers_decides_nothing():
    frame = users(revenue=0)
    frame.loc[1000:1039, "revenue"] = 900
    report = report_of(frame, Metric("revenue", recipe=Recipe(IQR())))
    assert decided(report) == ("undecided", "depends_on_outliers")


def test_a_broken_split_names_no_winner_but_keeps_the_figures():
    report = report_of(users(revenue=9, load=9).iloc[:1600], "revenue", guardrail("load"))
    assert decided(report) == ("fix_the_test", "broken_assignment")
    assert [metric.outcomes[0].verdict for metric in report.metrics] == ["unreliable"] * 2
    assert report.outcomes[0].raw.difference > 3
    assert "beats" not in chat_summary(report) and "tt-good" not in scorecard.as_html(report)
    assert decided(report_of(users(revenue=9).iloc[:1600], "revenue", split=(10, 6)))[0] == "ship"


def test_buyers_alone_decide_nothing():
    frame = users(revenue=9).assign(
        order_id=lambda rows: rows.user_id + 5000, user_id=lambda rows: rows.user_id // 2
    )
    report = report_of(frame.iloc[:1500], "revenue")
    assert decided(report) == ("undecided", "buyers_only")
    assert "test differs from control: average revenue per order" in str(opening(report))


def test_a_harmed_guardrail_stops_a_winner_and_is_named_first():
    report = report_of(users(revenue=5, clicks=0, load=6), "revenue", "clicks", guardrail("load"))
    assert decided(report) == ("do_not_ship", "guardrail_harmed")
    assert opening(report).headline == f"test harms a guardrail: average load is {6 * ERROR:.2f}% higher."
    assert [line.name for line in scorecard.lines(report, 0)] == ["revenue", "load", "clicks"]
    assert "Guardrail. Harmed: average load" in chat_summary(report)


def test_a_guardrails_outliers_may_be_the_harm():
    frame = users(revenue=5, load=0)
    frame.loc[1000:1039, "load"] = 900
    report = report_of(frame, "revenue", guardrail("load", recipe=Recipe(IQR())))
    assert not report.metrics[1].outcomes[0].treated.significant
    assert decided(report) == ("do_not_ship", "guardrail_harmed")
    assert "higher with all values" in opening(report).headline


def test_an_unclear_guardrail_says_how_much_harm_is_plausible():
    report = report_of(users(revenue=5, load=0.5), "revenue", guardrail("load"), resamples=20_000)
    assert decided(report) == ("ship", "better")
    worst = float(decision.plausible_harm(report.metrics[1], 0).removesuffix("% worse"))
    assert worst == pytest.approx((0.5 + 1.96) * ERROR, abs=0.06)


def test_harm_that_may_be_chance_among_five_guardrails_holds_a_winner_back():
    frame = users(revenue=5, a=2.25, b=0, c=0, d=0, e=0)
    assert decided(report_of(frame, "revenue", guardrail("a")))[0] == "do_not_ship"
    assert decided(report_of(frame, "revenue", *map(guardrail, "abcde"))) == (
        "undecided",
        "guardrail_in_doubt",
    )


def test_an_empty_column_leaves_the_other_metrics_standing():
    frame = users(revenue=5, clicks=5).assign(load=np.nan)
    report = report_of(frame, "revenue", "load", "clicks")
    assert [bool(metric.problem) for metric in report.metrics] == [False, True, False]
    assert report.metrics[2].outcomes[0].verdict == "higher"
    assert decided(report)[0] == "ship"
    assert decided(report_of(frame, "revenue", guardrail("load"))) == ("undecided", "guardrail_in_doubt")


def test_secondary_metrics_are_corrected_by_holm_and_the_primary_is_not():
    report = report_of(users(revenue=2.25, a=2.25, b=1, c=0.5, d=0), "revenue", *"abcd")
    effects = [metric.outcomes[0].treated for metric in report.metrics]
    assert [each.p_adjusted for each in effects[1:]] == pytest.approx(
        multipletests([each.p_value for each in effects[1:]], method="holm")[1]
    )
    assert [each.significant for each in effects[:2]] == [True, False]
    assert scorecard.lines(report, 0)[1].verdict[1] == "Could be chance"


@pytest.mark.parametrize(
    ("shifts", "words"),
    [
        ((5, 10), "other is the best variant, and is clearly ahead of the next, test."),
        ((6, 5), "test is the best variant, but is not clearly ahead of the next, other."),
    ],
)
def test_the_best_of_several_variants(shifts, words):
    assert words in str(opening(report_of(users(revenue=shifts), "revenue")))


def test_the_best_variant_is_one_that_harms_no_guardrail():
    said = opening(report_of(users(revenue=(5, 10), load=(0, 8)), "revenue", guardrail("load")))
    assert said.action == "Ship test."
    assert "other moves revenue further, but is not one to ship." in said.details


def test_the_yearly_gain_comes_from_all_values():
    frame = users(days=10, revenue=5)
    frame.loc[1500, "revenue"] += 2000
    difference = frame.groupby("variant").revenue.mean().diff().iloc[-1]
    for typed, daily in ((None, 200), (5000, 5000)):
        report = report_of(frame, Metric("revenue", recipe=Recipe(IQR())), daily_users=typed)
        gain = json.loads(to_json(report))["comparisons"][0]["worth"]
        assert gain["yearly"] == pytest.approx(difference * daily * 365)
        assert gain["low"] < gain["yearly"] < gain["high"]
    assert "+7.7 million in revenue a year" in decision.worth(report)


def test_the_gain_is_in_the_datas_currency_and_only_for_amounts():
    frame = users(days=10, revenue=5)
    written = pd.DataFrame(frame.assign(revenue=frame.revenue.map("€{:.2f}".format)))
    assert "worth about +€160,000 in revenue a year" in decision.worth(report_of(written, "revenue"))
    assert decision.worth(report_of(frame, Metric("revenue", quantile=0.5))) is None
    assert decision.worth(report_of(users(revenue=5), "revenue")) is None


@pytest.mark.parametrize(
    ("shift", "settings", "is_shown"),
    [(1, {}, True), (1.8, {}, False), (-5, {}, False), (1, {"running": True}, False)],
)
def test_the_chance_of_being_better_never_contradicts_the_verdict(shift, settings, is_shown):
    metric = Metric("revenue", recipe=Recipe(KeepAll()))
    said = decision.chance(report_of(users(revenue=shift), metric, resamples=20_000, **settings))
    assert (said is not None) == is_shown
    assert not is_shown or f"is {stats.norm.cdf(shift):.0%}" in said


def test_a_harmless_change_is_rarely_stopped():
    stopped, _, uncorrected = average(decisions.harmless, "lognormal σ=1", 0, runs=60)
    assert stopped <= 0.15
    assert stopped < uncorrected
