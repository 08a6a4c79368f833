"""`build_report` on data frames and paths."""

import json
from dataclasses import replace

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from core import InputError, Metric, Question, Spec, build_report, compare, to_json, to_toml
from core.analysis import analyze_recipes
from core.data import load
from core.importing import from_frame
from core.outliers.recipe import RAW
from core.report import assembler
from core.report.cache import Cache
from tests.report.tables import QUICK, guardrail, users

SPEC = Spec(
    group="variant",
    metrics=[Metric("revenue"), Metric("clicks", denominator="views"), guardrail("load_ms")],
    settings=QUICK,
)


@pytest.fixture(scope="module")
def frame():
    return users(days=7, revenue=(5, 1), clicks=(0, 4), views=(0, 0), load_ms=(0, 0))


def test_frames_and_files_give_the_same_report(frame, tmp_path):
    frame.to_parquet(tmp_path / "week.parquet")
    (tmp_path / "analysis.toml").write_text(to_toml(SPEC))
    expected = to_json(build_report(frame, spec=SPEC))
    for source in (pl.from_pandas(frame), pa.Table.from_pandas(frame), tmp_path / "week.parquet"):
        assert to_json(build_report(source, spec=tmp_path / "analysis.toml")) == expected
    sums = frame.groupby("variant")[["clicks", "views"]].sum()
    assert {group["name"]: group["mean"] for group in json.loads(expected)["metrics"][1]["groups"]} == (
        pytest.approx((sums.clicks / sums.views).to_dict())
    )


def test_a_frame_is_guessed_or_asked_about(frame):
    assert build_report(frame, settings=QUICK).primary.name == "revenue"
    with pytest.raises(Question, match="clicks"):
        build_report(frame.drop(columns="revenue"))
    with pytest.raises(InputError, match="data frame"):
        build_report(42)


def test_a_report_as_a_frame_in_a_notebook_and_printed(frame):
    report = build_report(frame, spec=SPEC)
    rows = report.to_pandas().set_index(["metric", "variant"])
    assert len(rows) == 6
    means = frame.groupby("variant").revenue.mean()
    pd.testing.assert_series_equal(
        rows.loc["revenue"].raw_difference, (means - means["control"]).drop("control"), check_names=False
    )
    assert "Ship test." in str(report)
    assert "tt-scorecard" in report._repr_html_() and len(report._repr_html_()) < 100_000


def test_a_comparison_prints_as_its_sentence(order_values):
    assert str(compare(*order_values)).startswith("Test differs from Control: average value is 20.9% higher")


def test_changing_one_metrics_method_recomputes_that_metric_alone(frame, monkeypatch):
    dataset, cache, computed = load(from_frame(frame), SPEC), Cache(), []
    assembler.Assembler(dataset, cache).report()

    def counting(experiment, *more, **options):
        computed.append(experiment.metric)
        return analyze_recipes(experiment, *more, **options)

    monkeypatch.setattr(assembler, "analyze_recipes", counting)
    spec = dataset.spec.with_metric(2, recipe=replace(RAW, treatment="cap")).with_metric(1, better="lower")
    assembler.Assembler(dataset.with_spec(spec), cache).report("A new note")
    assert computed == ["load_ms"]


def test_the_lift_by_day_is_not_worked_out_again(frame):
    dated = frame.assign(date=pd.Timestamp("2025-03-01") + pd.to_timedelta(frame.user_id % 5, "D"))
    dataset, cache = load(from_frame(dated), SPEC), Cache()
    first, second = (assembler.Assembler(dataset, cache).report().course for _ in range(2))
    assert first is not None and second is first
