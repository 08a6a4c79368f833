import json
import subprocess
import sys

import numpy as np
import pytest

from core import IQR, KNN, Recipe, compare
from core.cli import main
from core.link import address as link
from tests.conftest import ROOT


@pytest.fixture
def files(tmp_path, order_values):
    paths = [tmp_path / f"secret-project-{name}.csv" for name in "ab"]
    for path, values in zip(paths, order_values, strict=True):
        np.savetxt(path, values, header="revenue", comments="", fmt="%.17g")
    return [str(path) for path in paths]


@pytest.fixture
def run(capsys):
    def command(*words):
        code = main([str(word) for word in words])
        captured = capsys.readouterr()
        assert (code, captured.err) == (0, "")
        return json.loads(captured.out) if "--json" in words else captured.out

    return command


def test_the_module_runs_and_prints_text(files):
    done = subprocess.run(
        [sys.executable, "-m", "core", "analyze", *files],
        cwd=ROOT,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert done.returncode == 0
    assert "Test beats Control" in done.stdout
    assert "1,050 read, 1,050 used" in done.stdout


@pytest.mark.parametrize(
    ("words", "recipe"),
    [
        ([], None),
        (
            ["--rule", "iqr", "--k", "0.5", "--treatment", "cap", "--scope", "pooled"],
            Recipe(IQR(0.5), "cap", scope="pooled"),
        ),
        (["--rule", "knn", "--farthest", "7", "--side", "upper"], Recipe(KNN(count=7), side="upper")),
    ],
)
def test_json_equals_the_python_interface(run, files, order_values, words, recipe):
    document, expected = run("analyze", *files, *words, "--json"), compare(*order_values, recipe)
    assert [(g["name"], g["n"], g["missing"], round(g["mean"], 6)) for g in document["groups"]] == [
        ("Control", 1050, 0, 10.605315),
        ("Test", 1050, 0, 11.623742),
    ]
    (comparison,) = document["comparisons"]
    assert (comparison["verdict"], comparison["raw"], comparison["treated"]) == (
        expected.verdict,
        vars(expected.raw),
        vars(expected.treated),
    )
    assert comparison["agreement"]["total"] == len(document["methods"]) >= 12


def test_the_link_stands_alone_and_names_no_file(run, files):
    (address,) = run("analyze", *files, "--link", "https://example.org/app", "--note", "Ship it").splitlines()
    assert address.startswith("https://example.org/app/?r=2.")
    assert link.from_link(address).note == "Ship it"
    assert "secret" not in repr(link.from_link(address))


def test_html(run, files, tmp_path):
    run("analyze", *files, "--html", tmp_path / "report.html")
    assert "Test beats Control" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_plan(run, files):
    assert run("plan", "--rate", 0.05, "--lift", 0.1, "--daily-users", 5000, "--json")["raw"]["days"] == 13
    assert "Removing the outliers saves" in run("plan", files[0], "--users", 500)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--rule", "percentile", "--k", "2"], "--k needs --rule iqr or"),
        (["--confidence", "95"], "confidence must be"),
        (["--split", "half"], "such as 90/10"),
        (["--link", "example.org"], "must look like"),
        (["--html", "/no/such/folder/report.html"], "cannot be written"),
        (["--metric", "profit"], "profit"),
    ],
)
def test_bad_input_exits_2_with_one_message(files, capsys, words, cause):
    assert main(["analyze", *files, *words]) == 2
    captured = capsys.readouterr()
    assert (captured.out, captured.err.count("\n")) == ("", 1)
    assert cause in captured.err


def test_the_report_never_overwrites_the_data(files, capsys):
    assert main(["analyze", *files, "--html", files[0]]) == 2
    assert len(np.loadtxt(files[0], skiprows=1)) == 1050


def test_hillstrom_keeps_every_buyer_and_both_emails_win(run, public_data):
    document = run(
        "analyze", public_data / "hillstrom.csv", "--metric", "spend", "--group", "segment", "--json"
    )
    assert all(
        group["after"]["size"] == group["n"] and group["after"]["undrawn"] == group["before"]["undrawn"]
        for group in document["groups"]
    )
    for comparison in document["comparisons"]:
        assert comparison["verdict"] == "higher"
        assert comparison["treated"]["difference"] == pytest.approx(comparison["raw"]["difference"], rel=0.1)


def test_segments_covariate_and_scorecard(run, public_data):
    words = [
        "--metric",
        "spend",
        "--group",
        "segment",
        "--covariate",
        "history",
        "--segment",
        "channel",
        "--scorecard",
        "visit",
    ]
    document = run("analyze", public_data / "hillstrom.csv", *words, "--json")
    assert sum(segment["size"] for segment in document["segments"]["segments"]) == 64_000
    assert document["scorecard"][0]["findings"][0]["treated"]["difference"] == pytest.approx(
        0.0766, abs=0.001
    )
    assert 0 <= document["comparisons"][0]["variance_saved"] < 0.01


@pytest.mark.parametrize(
    ("name", "metric", "absurd"),
    [
        ("Website_Results.csv", "revenue", "246388"),
        ("practicum_orders.csv", "revenue", "1294500"),
        ("cookie_cats.csv", "sum_gamerounds", "49854"),
    ],
)
def test_absurd_values_make_no_winner_and_no_longer_move_the_estimate(
    run, public_data, tmp_path, name, metric, absurd
):
    text = (public_data / name).read_text(encoding="utf-8")
    assert text.count(f",{absurd}") == 1
    (tmp_path / name).write_text(text.replace(f",{absurd}", f",99{absurd}"), encoding="utf-8")
    original, inflated = (
        run("analyze", folder / name, "--metric", metric, "--json")["comparisons"][0]
        for folder in (public_data, tmp_path)
    )
    assert original["verdict"] == inflated["verdict"] == "inconclusive"
    assert original["treated"]["difference"] == pytest.approx(inflated["treated"]["difference"])
