import json

import pandas as pd
import pytest

from core.cli import main
from core.saved import from_toml


@pytest.fixture
def run(capsys, tmp_path, monkeypatch, random):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame({"user_id": range(2000), "variant": ["control", "test"] * 1000})
    frame["date"] = pd.Timestamp("2025-03-01") + pd.to_timedelta(frame.user_id // 100, "D")
    frame["revenue"] = random.lognormal(3, 1, 2000).round(2)
    frame.to_csv("users.csv", index=False)

    def run(line, status=0):
        assert main(line.split()) == status, capsys.readouterr().err
        said = capsys.readouterr()
        return (
            said.err if status else json.loads(said.out) if "--json" in line else " ".join(said.out.split())
        )

    return run


def test_the_split_takes_effect(run):
    even, lopsided = (
        run(f"plan --rate 0.05 --lift 0.1 --json {split}")["raw"] for split in ("", "--split 90/10")
    )
    assert even["total_users"] == 63_260
    assert lopsided["total_users"] == pytest.approx(175_000, rel=0.025)
    even, lopsided = (run(f"plan users.csv --json {split}")["treated"] for split in ("", "--split 90/10"))
    assert lopsided["total_users"] / even["total_users"] == pytest.approx(0.25 / 0.09, rel=0.05)


def test_the_smallest_lift_and_the_assumptions(run):
    said = run("plan --rate 0.02 --users 1000")
    assert "+114%" in said and "continuity" in said
    assert run("plan --rate 0.9 --users 20 --json")["raw"]["detectable_lift"] is None
    said = run("plan users.csv --quantile 0.5")
    assert "in the median" in said and "spread grows" in said and "100 new users a day" in said


def test_a_treated_plan_promises_no_winner(run):
    assert "may still depend on the outliers" in run("plan users.csv --rule iqr")
    assert "may still depend" not in run("plan users.csv --rule none")


def test_buyers_are_not_visitors(run):
    buyers = run("plan users.csv --rows-are orders --json")
    visitors = run("plan users.csv --rows-are orders --daily-users 4000 --json")
    assert (buyers["counts"], visitors["counts"]) == ("orders", "users")
    assert visitors["raw"]["days"] == pytest.approx(buyers["raw"]["total_users"] / 100, abs=1)


def test_the_size_reaches_the_analysis_through_the_saved_file(run, tmp_path):
    planned = run("plan users.csv --confidence 0.9 --save-spec next.toml --json")
    assert planned["goal"]["daily_looks"]
    settings = from_toml((tmp_path / "next.toml").read_text()).settings
    assert (settings.running, settings.confidence) == (True, 0.9)
    assert settings.planned_users == planned["treated"]["total_users"]
    assert f"2,000 of {settings.planned_users:,} planned users" in run("analyze users.csv --spec next.toml")
    assert run("plan users.csv --spec next.toml --json") == planned

    run("plan --rate 0.05 --split 80/20 --spec next.toml --save-spec typed.toml")
    typed = from_toml((tmp_path / "typed.toml").read_text())
    assert (typed.group, typed.settings.split) == ("variant", (80, 20))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--rate 0.05 --rule iqr", "--rule needs a file"),
        ("--rate 0.05 --quantile 0.5", "--quantile needs a file"),
        ("--rate 0.05 --seed 0", "--seed needs a file"),
        ("--rate 0.05 --metric revenue", "--metric needs a file"),
        ("--rate 0.05 --mean 5 --std 1", "one of these"),
        ("--mean 5", "--mean with --std"),
        ("users.csv --rate 0.05", "takes the place of a file"),
        ("users.csv --interval bca", "no effect"),
        ("--rate 0.05 --variants 1 --split 1/1/1", "3 shares"),
        ("--rate 0.05 --users 0", "users in a group"),
        ("--rate 5", "as a fraction"),
        ("--rate 0.05 --no-daily-looks --save-spec a.toml", "read once"),
        ("users.csv --rows-are orders --save-spec a.toml", "visitors"),
    ],
)
def test_what_cannot_take_effect_is_refused(run, line, cause):
    assert cause in run(f"plan {line}", status=2)
