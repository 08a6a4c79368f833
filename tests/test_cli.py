import json
import subprocess
import sys

import numpy as np
import pytest

from core import IQR, KNN, Recipe, compare, from_link
from core.cli import main
from core.link import token
from core.report.studies import STUDIES
from tests.conftest import ROOT
from tests.report.tables import users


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


def test_its_own_process_gives_the_same_figures_without_importing_pandas(run, weekly):
    words = ["analyze", str(weekly), "--json", "--metric", "revenue", "--study", "over-time"]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "core", *words], cwd=ROOT, capture_output=True, text=True
    )
    assert json.loads(done.stdout) == run(*words)
    assert "scipy.special" in done.stderr
    assert "pandas.core" not in done.stderr and "numpy.f2py." not in done.stderr


def test_a_reader_that_has_left_causes_no_traceback():
    words = [sys.executable, "-m", "core", "plan", "--rate", "0.1"]
    with subprocess.Popen(words, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


def test_numpys_tools_still_work_once_they_were_put_off():
    code = "from core.cli import process; process.put_off_numpys_tools()"
    code += "; import numpy.testing as own, numpy; own.assert_equal(numpy.f2py.get_include()[-3:], 'src')"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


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
    assert from_link(address).note == "Ship it"
    assert b"secret" not in token.unseal(address.partition("?r=")[2])[1]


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
        (["--guardrail", "revenue"], "--guardrail revenue:higher or"),
        (["--metric", "revenue", "--guardrail", "revenue:higher"], "is the primary metric"),
        (["--segment-fences", "overall"], "needs --segment"),
        (["--daily-users", "500", "--quantile", "0.5"], "per user"),
        (["--study", "thresholds", "--link", "https://example.org"], "no room for --study"),
        (["--study", "over-time"], "date"),
        (["--spec", "/no/such/analysis.toml"], "Cannot read"),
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


@pytest.fixture
def weekly(tmp_path):
    users(days=14, revenue=5, load_ms=6, clicks=0).to_csv(tmp_path / "week.csv", index=False)
    return tmp_path / "week.csv"


def test_a_saved_analysis_runs_again_and_other_options_adjust_it(run, weekly, tmp_path):
    saved = tmp_path / "analysis.toml"
    options = ["--guardrail", "load_ms:lower", "--scorecard", "clicks", "--rule", "mad", "--confidence", 0.9]
    first = run(
        "analyze", weekly, "--rows-are", "users", *options, "--note", "Wait", "--save-spec", saved, "--json"
    )
    assert [(each["name"], each["kind"], each["role"], each["better"]) for each in first["metrics"]] == [
        ("revenue", "mean", "primary", "higher"),
        ("load_ms", "mean", "guardrail", "lower"),
        ("clicks", "mean", "secondary", None),
    ]
    assert first["comparisons"][0]["decision"] == "do_not_ship"
    assert {"name": "split", "status": "passed"} in first["checks"]

    again = run("analyze", weekly, "--spec", saved, "--json")
    assert again["note"] == ""
    assert (again["metrics"], again["settings"]) == (first["metrics"], first["settings"])
    adjusted = run("analyze", weekly, "--spec", saved, "--k", 2, "--guardrail", "load_ms:higher", "--json")
    assert (adjusted["recipe"]["rule"], adjusted["settings"]["confidence"]) == ({"name": "mad", "k": 2}, 0.9)
    assert adjusted["comparisons"][0]["decision"] == "ship"


def test_saved_totals_of_visitors_are_not_put_under_a_newer_export(run, tmp_path, capsys):
    weeks, saved = [tmp_path / f"week {week}.csv" for week in (1, 2)], tmp_path / "saved.toml"
    for path, orders in zip(weeks, (40, 80), strict=True):
        rows = "".join(f"{900 + i},{'AB'[i % 2]},{i}.5\n" for i in range(orders))
        path.write_text(f"order_id,group,revenue\n{rows}")
    first = run("analyze", weeks[0], "--visitors", "500/500", "--save-spec", saved, "--json")
    assert run("analyze", weeks[0], "--spec", saved, "--json")["metrics"] == first["metrics"]
    assert main(["analyze", str(weeks[1]), "--spec", str(saved)]) == 2
    assert "earlier export" in capsys.readouterr().err
    assert run("analyze", weeks[1], "--spec", saved, "--visitors", "500/500", "--json")["users"] == [500, 500]


def test_a_guardrail_is_never_guessed_to_be_the_primary_metric(run, tmp_path):
    users(widgets=5, load_ms=0).to_csv(tmp_path / "week.csv", index=False)
    document = run(
        "analyze", tmp_path / "week.csv", "--guardrail", "load_ms:lower", "--higher-is-better", "--json"
    )
    assert (document["metric"], document["comparisons"][0]["decision"]) == ("widgets", "ship")


def test_the_studies_are_in_the_command(run, weekly):
    words = [word for name in STUDIES for word in ("--study", name)]
    studies = run("analyze", weekly, *words, "--resamples", 500, "--json")["studies"]
    assert list(studies) == list(STUDIES)
    assert len(studies["over-time"]["periods"]) == 14
    assert studies["self-check"]["trimtab"] < 0.1
    assert "thresholds reach the same conclusion" in run("analyze", weekly, "--study", "thresholds")


def test_a_running_test(run, weekly):
    finished, running = (
        run("analyze", weekly, "--metric", "clicks", *more, "--json")["comparisons"][0]
        for more in ([], ["--running", "--planned-users", 8000])
    )
    assert (finished["decision"], running["decision"]) == ("undecided", "keep_running")
    assert running["raw"]["ci_high"] > 2 * finished["raw"]["ci_high"]
