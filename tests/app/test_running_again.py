"""An analysis that moves: to a newer export, through a saved file, or from a shared report."""

import io
import json
import os
import shlex
import subprocess
import sys
import zipfile
from dataclasses import replace
from datetime import date

import pytest

from core import IQR, Recipe, Settings
from core.metrics import Metric
from core.saved import to_toml
from core.spec import Spec
from tests.app.driving import choose, click, go, loaded, open_page, text, upload, visit
from tests.conftest import ROOT

CAPPED = Recipe(IQR(2.5), "cap")


def export(rows=60, header="user_id,group,revenue,items"):
    """Each user has two orders."""
    lines = (f"u{i // 2},{'AB'[i // 2 % 2]},{10 + i % 9}.5,{i % 4 + 1}\n" for i in range(rows))
    return f"{header}\n{''.join(lines)}"


@pytest.fixture
def app():
    """With a week's export, analysed per user beside a second metric."""
    app = open_page("data", **{"data section": "Metrics"})
    upload(app, {"week 1.csv": export()})
    choose(app, "data-per", "unit")
    choose(app, "add-metric", "items")
    work = visit(app).work
    work.dataset, work.note = work.dataset.with_spec(replace(work.dataset.spec, title="Clear win")), "Ship it"
    return app


def sizes(app):
    return [group.size for group in loaded(app).experiment.groups]


def test_a_newer_export_keeps_the_analysis_but_not_the_title_or_note(app):
    before = loaded(app).spec
    upload(app, {"week 2.csv": export(120)})
    assert loaded(app).spec == replace(before, title="") and visit(app).work.note == ""
    assert sizes(app) == [30, 30] and "earlier analysis is kept" in text(app)
    click(app, "Start afresh")
    assert sizes(app) == [60, 60] and "earlier analysis" not in text(app)


def test_another_table_starts_afresh_and_a_column_that_is_gone_is_named(app):
    upload(app, {"week 2.csv": export(120, "user_id,group,revenue,units")})
    assert "items" in app.error[0].value
    click(app, "Go on without items")
    assert sizes(app) == [30, 30] and len(loaded(app).spec.metrics) == 1
    upload(app, {"other.csv": "arm,seconds\nx,1\nx,2\ny,3\ny,5\n"})
    assert sizes(app) == [2, 2] and "earlier analysis" not in text(app)


def test_a_fresh_export_does_not_inherit_that_an_old_one_had_finished():
    def dated(day):
        return "date,group,revenue\n" + "".join(f"{day},{'AB'[i % 2]},{i * 1.5}\n" for i in range(40))

    app = open_page("data")
    upload(app, {"pilot.csv": dated("2020-01-15")})
    choose(app, "data-control", "B")
    upload(app, {"today.csv": dated(date.today())})
    assert (loaded(app).spec.control, loaded(app).spec.settings.running) == ("B", True)


def test_typed_visitors_stay_with_their_own_export():
    app = open_page("data")
    header = "order_id,group,revenue\n"
    weeks = [header + "".join(f"{900 + i},{'AB'[i % 2]},{i}.5\n" for i in range(size)) for size in (8, 16)]
    upload(app, {"orders.csv": weeks[0]})
    for field in app.number_input:
        field.set_value(100)
    click(app, "Use these visitors")
    upload(app, {"orders.csv": weeks[0]})
    assert sizes(app) == [100, 100]
    upload(app, {"orders.csv": weeks[1]})
    assert "those of the earlier export" in text(app)
    for field in app.number_input:
        field.set_value(200)
    click(app, "Use these visitors")
    assert sizes(app) == [200, 200]


def test_a_saved_analysis_is_taken_before_with_or_after_its_data(app):
    spec = loaded(app).spec
    saved, data = {"analysis.toml": to_toml(spec)}, {"week 1.csv": export()}
    for uploads in ([saved, data], [saved | data], [data, saved]):
        other = open_page("data")
        for files in uploads:
            upload(other, files)
        assert loaded(other).spec == spec
    for content, cause in (
        (to_toml(spec).replace("column", "colum", 2), "colum"),
        (to_toml(replace(spec, settings=Settings(resamples=10**6))), "up to 50,000 resamples"),
    ):
        upload(app, {"analysis.toml": content})
        assert cause in text(app) and loaded(app).spec == spec


def test_the_command_and_the_python_on_screen_repeat_the_analysis(app, tmp_path):
    (tmp_path / "week 1.csv").write_text(export())
    (tmp_path / "analysis.toml").write_text(to_toml(loaded(app).spec))
    (tmp_path / "trimtab").symlink_to(ROOT)
    command, python = (each.value for each in go(app, "data", **{"data section": "Save"}).code)
    outputs = [
        subprocess.run(
            [sys.executable, *words],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": "."},
            capture_output=True,
            check=True,
        ).stdout
        for words in (
            ["-m", "trimtab.core", *shlex.split(command)[1:], "--json"],
            ["-c", f"{python}\nfrom trimtab.core import to_json\nprint(to_json(report))"],
        )
    ]
    first, second = map(json.loads, outputs)
    del first["reading"]
    assert first == second and [group["n"] for group in first["groups"]] == [15, 15]


def test_the_command_names_an_archive_and_not_its_member():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("inner.csv", export())
    app = open_page("data", **{"data section": "Save"})
    upload(app, {"export.zip": content.getvalue()})
    assert app.code[0].value == "trimtab analyze export.zip --spec analysis.toml"


def borrow(app, *metrics):
    visit(app).borrowed = Spec(
        metrics=metrics, settings=Settings(confidence=0.9, resamples=10**6, split=(9, 1))
    )
    return text(app.run())


def test_a_shared_reports_settings_are_listed_survive_an_upload_and_can_be_undone():
    app = open_page("data")
    theirs = Metric("revenue", per="unit", recipe=CAPPED, better="lower")
    said = borrow(app, theirs, Metric("items", role="guardrail", quantile=0.5), Metric("clicks"))
    assert all(
        part in said for part in ("per user", "(2.5 IQR)", "lower is better", "90%", "50,000 resamples")
    )
    upload(app, {"mine.csv": export()})
    spec = loaded(app).spec
    assert sizes(app) == [15, 15] and spec.settings == Settings(confidence=0.9, resamples=50_000)
    assert [(each.column, each.role, each.recipe, each.quantile) for each in spec.metrics] == [
        ("revenue", "primary", CAPPED, None),
        ("items", "guardrail", None, 0.5),
    ]
    assert "does not fit this data: the metric clicks" in text(app)
    click(app, "Undo these settings")
    assert sizes(app) == [30, 30] and loaded(app).spec.settings == Settings()


def test_a_shared_median_and_direction_do_not_reach_a_rate_of_another_name():
    app = open_page("data")
    borrow(app, Metric("seconds", quantile=0.5, better="lower"))
    upload(app, {"mine.csv": "group,bought\nA,0\nA,1\nB,0\nB,1\n"})
    (metric,) = loaded(app).spec.metrics
    assert metric.quantile is None and metric.better != "lower"
