"""One simulated test, from its plan through three exports, with one saved analysis."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

from core.saved import from_toml

DAILY = 500


def export(path, days):
    """The first days of a test that raises a 20% conversion rate by 15%. They end yesterday."""
    users = np.arange(days * DAILY)
    frame = pd.DataFrame({"user_id": users, "variant": np.where(users % 2, "test", "control")})
    frame["date"] = [date.today() - timedelta(int(days - day)) for day in users // DAILY]
    frame["converted"] = (np.random.RandomState(4).random(len(users)) < 0.2 + 0.03 * (users % 2)).astype(int)
    frame.to_csv(path, index=False)
    return path


def test_a_test_is_followed_from_its_plan_to_an_early_stop(server, visit, tmp_path):
    planner = visit(server.url)
    planner.upload(export(tmp_path / "day-2.csv", 2))
    planner.go("Result")
    planner.sees("Taken as still running")
    planner.sees("1,000 users so far and no planned size")
    planner.go("Plan")
    planner.fill("Lift to detect (%)", "15")
    planner.sees("Traffic is 500 new users a day")
    saved = tmp_path / "analysis.toml"
    saved.write_bytes(planner.download("Save the analysis with this plan"))
    planned = from_toml(saved.read_bytes()).settings.planned_users
    assert f"{planned:,} in all" in planner.text()

    for days, decision in ((3, "Keep running"), (6, "Keep running"), (11, "Stop: it wins")):
        analyst = visit(server.url)
        analyst.settle()
        analyst.drop(path := export(tmp_path / f"day-{days}.csv", days), saved)
        analyst.wait_for_file(path)
        analyst.go("Result")
        analyst.sees(decision)
        end = date.today() + timedelta(-(-planned // DAILY) - days - 1)
        analyst.sees(f"{days * DAILY:,} of {planned:,} planned users")
        analyst.sees(f"due to end about {end.day} {end:%b %Y}")
        analyst.sees("Each point uses only what was known by that day")
    analyst.sees("likely overstated")

    analyst.click("radio", "Finished")
    analyst.sees(f"Ended at 5,500 of {planned:,} planned users")
    assert "Ship it" in analyst.text() and "Stop:" not in analyst.text()
