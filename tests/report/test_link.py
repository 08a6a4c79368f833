import json
import random as plain_random
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import (
    IQR,
    KNN,
    Bounds,
    Experiment,
    Filter,
    Group,
    InputError,
    Metric,
    Percentile,
    Recipe,
    Settings,
    Spec,
    build_report,
    from_link,
    to_json,
    to_link,
    to_text,
)
from core.data import load_example
from core.link import schema_2, token
from core.link.address import is_local
from core.link.writing import packed
from core.present import decision
from tests.report.tables import guardrail, shown

BASE = "https://trimtab-growth-team.streamlit.app"
NOTE = (
    "Ship it: the new checkout wins on typical orders and nothing suggests harm. "
    "We will watch refunds for two weeks."
)
FIXTURES = Path(__file__).parent / "links"


def report_of(groups, size, recipe=None, seed=0):
    random, made = np.random.default_rng(seed), []
    for index in range(groups):
        values = random.lognormal(3.1 + 0.1 * index, 1.3, min(size, 20_000)) * (
            random.random(min(size, 20_000)) < 0.6
        )
        counts = random.integers(1, size // 10_000, len(values)) if size > 20_000 else None
        made.append(Group(f"Checkout variant {index}", values, counts, missing=17 * index))
    report = build_report(Experiment("revenue per visitor", tuple(made)), recipe, Settings(resamples=300))
    return replace(report, title="One-page checkout, March test", note=NOTE)


@pytest.fixture(scope="module")
def report():
    return report_of(2, 300)


@pytest.mark.parametrize("size", [60, 5000, 10**9])
@pytest.mark.parametrize(("groups", "limit"), [(2, 2000), (5, 4000)])
@pytest.mark.parametrize(
    "recipe", [None, Recipe(Percentile(12.5, 80), "mean", scope="pooled"), Recipe(KNN(), side="lower")]
)
def test_a_link_is_short_and_shows_the_same(groups, limit, size, recipe):
    report = report_of(groups, size, recipe)
    address = to_link(report, BASE)
    assert len(report.primary.methods) >= (5 if size == 60 else 10)  # on few values, methods coincide
    assert len(address) <= limit
    assert shown(from_link(address)) == shown(report)


@given(
    st.integers(0, 10**6),
    st.sampled_from([1e-9, 0.37, 1e4, 3e15]),
    st.sampled_from([0, 1e6]),
    st.text(max_size=30),
)
def test_figures_are_the_same_at_any_scale(seed, scale, offset, name):
    values = (np.random.default_rng(seed).standard_t(2, (2, 12)) + offset) * scale
    experiment = Experiment(name, (Group(name, values[0]), Group("B", values[1])))
    report = build_report(experiment, Recipe(IQR()), Settings(resamples=100))
    assert shown(token.decode(token.encode(report))) == shown(report)


def test_settings_come_back_exactly():
    recipe, settings = (
        Recipe(Bounds(upper=123456.789012), "cap"),
        Settings(confidence=0.9, seed=4_000_000_001, quantile=0.9, split=(2, 1)),
    )
    opened = token.decode(token.encode(build_report(Experiment.of([1, 2, 3], [2, 3, 5]), recipe, settings)))
    assert (opened.recipe, opened.settings) == (recipe, settings)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.link")), ids=lambda path: path.stem)
def test_links_from_earlier_releases_open_whole(path):
    opened = from_link(path.read_text(encoding="utf-8").strip())
    assert_contains(
        json.loads(to_json(opened)), json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    )
    assert shown(opened)


def assert_contains(actual, expected):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value)
    elif isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_contains(*pair)
    else:
        assert actual == expected


def test_every_cut_and_every_changed_character_is_refused(report):
    whole = token.encode(report)
    for place in range(len(whole)):
        for damaged in (
            whole[:place],
            whole[:place] + ("A" if whole[place] != "A" else "B") + whole[place + 1 :],
        ):
            with pytest.raises(InputError, match="cut off or was altered"):
                token.decode(damaged)


def test_punctuation_after_a_link_is_ignored(report):
    assert token.decode(token.encode(report) + ").").note == NOTE


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3.abc.00000000", "needs a newer Trimtab"),
        ("1." + "A" * 20_000, "longer than any"),
        (token.seal(b"[" + b"0," * 2_000_000 + b"0]"), "cut off"),
        (token.seal(b"[" * 100_000), "cut off"),
        (token.seal(b"\xff\xfe"), "cut off"),
        (token.seal(b"[]"), "cut off"),
    ],
    ids=["newer", "long", "large unpacked", "deep", "not text", "empty"],
)
def test_other_bad_links(text, cause):
    with pytest.raises(InputError, match=cause):
        token.decode(text)


@pytest.mark.parametrize("version", [1, 2])
def test_a_resealed_link_with_any_value_changed_is_refused_or_drawn(version, weekly):
    earlier = (
        (FIXTURES / "v1-segments-and-metrics.link").read_text(encoding="utf-8").strip().partition("r=")[2]
    )
    content = token.unseal(earlier if version == 1 else token.encode(weekly))[1]
    chooser, opened = plain_random.Random(0), 0
    for _ in range(1500):
        node = whole = json.loads(content)
        while (
            isinstance(node[place := chooser.randrange(len(node))], list)
            and node[place]
            and chooser.random() < 0.9
        ):
            node = node[place]
        node[place] = chooser.choice(
            [None, 0, 1, -1, 1e200, -1e200, 1e-300, 10**30, float("nan"), "", "<b>", "\ud800", [], [[]], {}]
        )
        try:
            changed = token.decode(token.seal(json.dumps(whole).encode(), version))
        except InputError:
            continue
        opened += 1
        assert shown(changed) and to_json(changed) and to_text(changed)
    assert 100 < opened < 1000


def test_version_2_can_gain_fields_and_can_ask_for_a_newer_reader(report):
    later = [*packed(report), "a field of a later release"]
    later[schema_2.Report.__struct_fields__.index("metrics")][0].append(7)
    assert shown(token.decode(token.seal(json.dumps(later).encode()))) == shown(report)
    later[0] += 1
    with pytest.raises(InputError, match="needs a newer Trimtab"):
        token.decode(token.seal(json.dumps(later).encode()))


@pytest.fixture(scope="module")
def orders():
    random, size = np.random.default_rng(3), 6000
    before = random.lognormal(3, 1, size)
    return pd.DataFrame(
        {
            "user_id": np.arange(size),
            "variant": random.choice(["control", "one-page checkout"], size),
            "date": pd.Timestamp("2026-03-02") + pd.to_timedelta(random.integers(0, 28, size), unit="D"),
            "country": random.choice(["Norway", "Chile", "Atlantis"], size),
            "spend_before": before,
            "revenue": before * random.lognormal(0, 1, size) * (random.random(size) < 0.3),
            "load_ms": random.lognormal(6, 0.7, size),
            "refund_amount": random.lognormal(2, 1.5, size) * (random.random(size) < 0.05),
            "views": random.poisson(random.lognormal(2, 1, size)) + 1,
            "clicks": random.poisson(random.lognormal(0, 1, size)),
            "minutes": random.lognormal(1, 1.4, size),
        }
    )


def weekly_report(orders, *metrics, **more):
    spec = Spec(
        group="variant",
        metrics=metrics,
        where=(Filter("country", "!=", ("Atlantis",)),),
        title="One-page checkout, March test",
        **more,
    )
    return build_report(orders, spec=spec, note=NOTE)


@pytest.fixture(scope="module")
def weekly(orders):
    return weekly_report(
        orders,
        Metric("revenue", covariate="spend_before"),
        guardrail("load_ms", quantile=0.9),
        guardrail("refund_amount"),
        Metric("clicks", denominator="views"),
        Metric("minutes"),
        segment="country",
        settings=Settings(resamples=2000, running=True, planned_users=9000),
    )


def test_five_metrics_fit_in_a_chat_message_and_show_the_same(weekly):
    address = to_link(weekly, BASE)
    assert len(address) < 4000
    assert shown(from_link(address)) == shown(weekly)


def test_one_metric_with_its_dates_fits_in_a_mail(orders):
    report = weekly_report(orders, Metric("revenue", covariate="spend_before"))
    assert report.course
    assert len(to_link(report, BASE)) < 2000


def test_a_link_names_the_filtered_column_but_not_the_value(weekly):
    content = token.unseal(token.encode(weekly))[1]
    assert from_link(to_link(weekly, BASE)).assignment.filtered == ("country",)
    assert b"Atlantis" not in content


def test_a_links_settings_give_its_result_on_the_same_file(orders):
    repeat_buyers = orders.assign(user_id=orders.groupby("variant").ngroup() + 2 * (orders.user_id % 900))
    spec = Spec(group="variant", metrics=[Metric("revenue", per="unit", better="lower"), Metric("minutes")])
    sent = build_report(repeat_buyers, spec=spec)
    again = build_report(repeat_buyers, spec=from_link(to_link(sent, BASE)).reusable)
    assert again.primary.per_user
    assert [each.outcomes for each in again.metrics] == [each.outcomes for each in sent.metrics]


def test_a_link_to_an_example_says_that_it_is_made_up():
    assert "made up" in to_text(from_link(to_link(build_report(load_example()), BASE)))


def test_a_version_1_link_keeps_its_verdict_and_gains_no_decision():
    opened = from_link((FIXTURES / "v1-two-groups.link").read_text(encoding="utf-8").strip())
    (said,) = decision.rulings(opened)
    assert (said.action, said.headline) == (
        "",
        "Test beats Control: average order value is 20.9% higher with outliers removed.",
    )


@pytest.mark.parametrize(
    "pasted",
    ["https://a.example/app/result", "https://a.example/app/outliers/", "https://a.example/app/?r=2.x.y#z"],
)
def test_a_pasted_address_may_end_in_a_page(report, pasted):
    assert to_link(report, pasted).startswith("https://a.example/app/?r=2.")


@pytest.mark.parametrize(
    ("address", "local"),
    [
        ("http://localhost:8501", True),
        ("http://127.0.0.1:1/", True),
        ("http://[::1]:8501", True),
        (BASE, False),
    ],
)
def test_local_addresses(report, address, local):
    assert is_local(to_link(report, address)) == local


@pytest.mark.parametrize("address", ["", "example.com", "javascript:alert(1)"])
def test_a_bad_base_address(report, address):
    with pytest.raises(InputError, match="must look like"):
        to_link(report, address)


@pytest.mark.parametrize(("version", "checksum"), [(1, 0xD2785761), (2, 0x9D66A622)])
def test_the_dictionaries_that_links_refer_to_are_unchanged(version, checksum):
    words = (Path(token.__file__).parent / f"words_{version}.txt").read_text(encoding="utf-8")
    assert zlib.crc32(words.encode()) == checksum
