from datetime import date, timedelta

import pandas as pd
import pytest

from tests.app.driving import choose, click, dataset, go, loaded, open_page, text, upload


def visits(random, last_day=date(2025, 3, 10), size=2000):
    frame = pd.DataFrame({"user_id": range(size), "variant": ["control", "test"] * (size // 2)})
    frame["date"] = [last_day - timedelta(user * 10 // size) for user in range(size)]
    frame["revenue"] = random.lognormal(3, 1, size).round(2)
    return frame.to_csv(index=False)


def test_a_typed_rate_with_a_split_and_its_smallest_lift():
    app = open_page("plan", plan_source="rate", plan_lift=10.0, plan_daily=5000)
    assert "63,260 in all: about 13 days" in text(app) and "continuity" in text(app)
    choose(app, "plan_split", "90/10")
    assert "You need 179," in text(app)
    app = open_page("plan", plan_source="rate", plan_rate=2.0, plan_users=1000)
    assert "+114%" in text(app)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"plan_lift": 0.0}, "cannot be 0%"),
        ({"plan_rate": 100.0}, "below 100%"),
        ({"plan_rate": 99.0}, "past 100%"),
        ({"plan_split": "most"}, "such as 90/10"),
    ],
)
def test_a_refusal_speaks_in_the_fields_unit(typed, cause):
    said = text(open_page("plan", plan_source="rate", **typed))
    assert cause in said and "fraction" not in said


def test_a_median_is_planned_for_in_plain_sight(random):
    data = dataset(visits(random))
    app = open_page("plan", data.with_spec(data.spec.with_metric(0, quantile=0.5)))
    assert "+5% in the median" in text(app)
    choose(app, "plan_statistic_0.5", 0.0)
    assert "median" not in text(app) and "spread grows with the mean" in text(app)


def test_the_traffic_comes_from_the_dates_and_the_size_goes_to_result(random):
    app = open_page("plan", dataset(visits(random)), plan_looks=True)
    assert "200 new users a day" in text(app)
    click(app, "Use it for the loaded test")
    settings = loaded(app).spec.settings
    assert settings.running and f"{settings.planned_users:,} in all" in text(app)
    assert f"2,000 of {settings.planned_users:,} planned users" in text(go(app, "result"))


@pytest.mark.parametrize(("age", "running"), [(0, True), (1, True), (2, False)])
def test_fresh_data_starts_as_still_running(age, running, random):
    app = open_page("data")
    upload(app, {"visits.csv": visits(random, date.today() - timedelta(age))})
    assert loaded(app).spec.settings.running == running
    assert ("Taken as still running" in text(go(app, "result"))) == running
    if running:
        choose(app, "running", False)
        assert not loaded(go(go(app, "data"), "result")).spec.settings.running
