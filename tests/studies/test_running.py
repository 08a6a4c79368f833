from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from core import Experiment, Group, Metric, Settings, Spec, analyze, build_report
from core.outliers.recipe import RAW
from core.present import running as words
from core.present.charts.running import lift_over_time
from core.studies.running import chance_to_win, course, is_fresh, look_back, standing
from tests.inference.test_stopping import with_z

DAYS = [date(2025, 3, 1) + timedelta(day) for day in range(100)]


def stands(z, days=(), better="higher", **settings):
    return standing(
        analyze(Experiment.of(*with_z(z)), RAW, Settings(resamples=1000, **settings)), days, better
    )


def test_a_fixed_test_has_no_standing():
    assert stands(1) is None


def test_progress_and_the_end_date():
    found = stands(1, DAYS[:4], running=True, planned_users=10_500)
    assert (found.end, found.is_reached) == (date(2025, 3, 11), False)  # 1,000 a day
    assert words.progress(found) == (
        "So far there are 4,000 of 10,500 planned users (38%); the plan is due to end about 11 Mar 2025."
    )
    assert "(99%)." in words.progress(stands(1, running=True, planned_users=4001))
    assert stands(1, DAYS[:4], running=True, planned_users=10**15).end is None
    assert "plan is reached" in words.progress(stands(1, DAYS[:4], running=True, planned_users=4000))
    assert words.progress(stands(1, planned_users=8000)) == "Ended at 4,000 of 8,000 planned users (50%)."
    assert "no planned size" in words.progress(stands(1, running=True))


@pytest.mark.parametrize(
    ("z", "planned", "better", "hopeless"),
    [
        (0, 4500, "higher", True),
        (0, 20_000, "higher", False),
        (1.9, 4500, "higher", False),
        (1.9, 4500, "lower", True),
        (-1.9, 4500, None, False),
        (0, None, "higher", False),
    ],
)
def test_when_a_win_is_very_unlikely(z, planned, better, hopeless):
    found = stands(z, better=better, running=True, planned_users=planned)
    assert found.hopeless == (hopeless,)
    assert ("very unlikely" in " ".join(words.caveats(found, 0))) == hopeless


def test_the_chance_to_win_agrees_with_simulation(random):
    paths = 0.5 * 0.6**0.5 + random.normal(3 * 0.0004, 0.0004**0.5, (4000, 1000)).cumsum(axis=1)
    assert chance_to_win(0.5, 0.6, 0.05) == pytest.approx((paths.max(axis=1) > 2.2414).mean(), abs=0.025)


def test_only_an_early_winner_is_called_overstated():
    assert "overstated" in words.caveats(stands(5, running=True, planned_users=8000), 0)[0]
    assert stands(5, running=True, planned_users=4000).overstated == (False,)
    assert stands(1, running=True, planned_users=8000).overstated == (False,)


def test_data_is_fresh_if_it_ends_today_or_yesterday():
    assert [is_fresh(DAYS[:10], today) for today in DAYS[9:12]] == [True, True, False]
    assert not is_fresh((), DAYS[0])


def history(values, days):
    size = values.shape[1] // days
    return [
        (
            DAYS[day],
            Experiment("m", tuple(Group(str(i), own[: (day + 1) * size]) for i, own in enumerate(values))),
        )
        for day in range(days)
    ]


def course_of(known, settings, recipe=None):
    analysis, days = analyze(known[-1][1], recipe, settings), DAYS[: len(known)]
    past = look_back(
        lambda wanted: (own for own in known if own[0] in wanted),
        known[-1][1],
        recipe,
        analysis.settings,
        days,
    )
    return course(past, analysis, days)


@pytest.mark.parametrize(
    "settings",
    [
        Settings(),
        Settings(running=True),
        Settings(running=True, planned_users=40_000),
        Settings(quantile=0.5),
    ],
)
def test_each_day_is_what_an_analysis_on_that_day_gave(settings, random):
    known = history(random.lognormal([[0], [0.1], [0]], 1, (3, 12_000)), 4)
    found = course_of(known, settings)
    assert found.dates == DAYS[:4] and found.watched == settings.is_watched
    for place, (_, experiment) in enumerate(known):
        for track, comparison in zip(
            found.tracks, analyze(experiment, None, settings).comparisons, strict=True
        ):
            then = comparison.treated
            slack = (
                0 if place == 3 else (0.2 if settings.quantile else 0.04) * (then.lift_high - then.lift_low)
            )
            assert track.values[place] == pytest.approx(then.lift, rel=1e-12)
            assert track.lows[place] == pytest.approx(then.lift_low, abs=slack)
            assert track.highs[place] == pytest.approx(then.lift_high, abs=slack)


def test_later_values_do_not_move_earlier_points(random):
    values = random.lognormal(0, 1, (2, 4000))
    changed = values.copy()
    changed[:, 2000:] *= 50
    first, second = (
        course_of(history(each, 4), Settings(resamples=500)).tracks[0] for each in (values, changed)
    )
    assert first.values[:2] == second.values[:2] and first.values[2] != second.values[2]


def test_a_long_test_is_thinned_and_days_with_a_few_users_are_passed_over(random):
    found = course_of(history(random.normal(10, 1, (2, 500)), 100), Settings(resamples=500), RAW)
    assert (len(found.days), found.days[0], found.days[-1]) == (29, 3, 99)
    assert course_of(history(random.normal(10, 1, (2, 500)), 1), Settings(resamples=500)) is None


def test_users_without_a_value_count_towards_the_plan_on_every_day(random):
    known = history(random.normal(10, 1, (2, 2000)), 4)
    whole = known[-1][1]
    gappy = replace(whole, groups=tuple(replace(group, missing=2000) for group in whole.groups))
    full, half = (
        course_of(each, Settings(resamples=500, planned_users=planned)).tracks[0]
        for each, planned in ((known, 4000), ([*known[:-1], (DAYS[3], gappy)], 8000))
    )
    assert half == full


def test_a_control_of_zero_is_drawn_as_differences(random):
    values = np.array([np.zeros(400), random.random(400) < 0.2])
    found = course_of(history(values, 4), Settings(resamples=500))
    assert not found.relative and found.tracks[0].values[0] == pytest.approx(values[1, :100].mean())
    assert "difference" in lift_over_time(found, 0, "B", is_rate=True).title


def test_the_line_leaves_the_boundary_on_the_days_that_are_clear(random):
    values = random.normal(10, 1, (2, 5000))
    values[1, :2000] += 0.2
    values[1, 2000:] -= 0.13
    known, settings = history(values, 10), Settings(resamples=500, running=True, planned_users=10_000)
    found = course_of(known, settings)
    low, high, line = (np.array(trace["y"]) for trace in lift_over_time(found, 0, "<b>").figure["data"])
    clear = tuple(analyze(each, None, settings).comparisons[0].treated.significant for _, each in known)
    assert tuple((line > high) | (line < low)) == found.tracks[0].outside == clear
    assert any(clear) and not clear[-1]
    now = replace(stands(0, planned_users=4000), users=10_000)
    assert "was outside its boundary on" in words.caveats(now, 0, found)[0]


def test_a_day_without_a_bound_is_drawn_inside_the_boundary(random):
    values = (random.random((2, 2000)) < 0.2) * 1.0
    found = course_of(history(values, 10), Settings(resamples=500, running=True, planned_users=8000))
    low, high, line = (trace["y"] for trace in lift_over_time(found, 0, "B").figure["data"])
    assert found.tracks[0].lows[0] is None and low[0] < line[0] < high[0]


def test_every_metric_of_a_report_stands_at_the_tests_share_of_the_plan(random):
    control, test = with_z(3.3, size=200)  # only one user in ten has a load time
    loads = np.full(4000, np.nan)
    loads[:400] = np.ravel([control, test], order="F")
    frame = pd.DataFrame({"user_id": range(4000), "variant": ["control", "test"] * 2000, "load_ms": loads})
    frame["clicks"], frame["views"] = random.poisson(2, 4000), random.poisson(20, 4000)
    frame["date"] = pd.Timestamp(DAYS[0]) + pd.to_timedelta(frame.user_id // 1000, "D")
    metrics = [Metric("clicks", denominator="views"), Metric("load_ms", role="guardrail", better="lower")]

    def report(planned):
        settings = Settings(resamples=1000, running=True, planned_users=planned)
        return build_report(frame, spec=Spec(group="variant", metrics=metrics, settings=settings))

    early, late = report(16_000), report(5000)
    assert [each.decisions[0].action for each in (early, late)] == ["keep_running", "do_not_ship"]
    first = frame[:1000].groupby("variant").sum(numeric_only=True).eval("clicks / views")
    assert late.course.tracks[0].values[0] == pytest.approx(first.test / first.control - 1, abs=1e-3)
    assert late.course.tracks[0].highs[-1] == late.primary.outcomes[0].treated.lift_high
