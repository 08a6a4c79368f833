import json
import random as plain_random
import zlib
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import IQR, KNN, Bounds, Experiment, Group, InputError, Percentile, Recipe, Settings
from core.link import address as link
from core.link.packing import pack
from core.present import document
from core.present.plain import chat_summary, to_json, to_text
from core.report.build import build_report

BASE = "https://trimtab-growth-team.streamlit.app"
NOTE = (
    "Ship it: the new checkout wins on typical orders and nothing suggests harm. "
    "We will watch refunds for two weeks."
)
FIXTURES = Path(__file__).parent / "links"


def shown(report):
    """Every word and figure that a reader sees."""
    parts = [
        part if isinstance(part, str) else [(c.title, c.description, c.caption) for c in part]
        for part in document.whole(report)
    ]
    return parts, chat_summary(report)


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
    address = link.to_link(report, BASE)
    assert len(report.methods) >= 13
    assert len(address) <= limit
    assert shown(link.from_link(address)) == shown(report)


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
    assert shown(link.decode(link.encode(report))) == shown(report)


def test_settings_come_back_exactly():
    recipe, settings = (
        Recipe(Bounds(upper=123456.789012), "cap"),
        Settings(confidence=0.9, seed=4_000_000_001, quantile=0.9, split=(2, 1)),
    )
    opened = link.decode(link.encode(build_report(Experiment.of([1, 2, 3], [2, 3, 5]), recipe, settings)))
    assert (opened.recipe, opened.settings) == (recipe, settings)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.link")), ids=lambda path: path.stem)
def test_links_from_earlier_releases_open_whole(path):
    opened = link.from_link(path.read_text(encoding="utf-8").strip())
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
    token = link.encode(report)
    for place in range(len(token)):
        for damaged in (
            token[:place],
            token[:place] + ("A" if token[place] != "A" else "B") + token[place + 1 :],
        ):
            with pytest.raises(InputError, match="cut off or was altered"):
                link.decode(damaged)


def test_punctuation_after_a_link_is_ignored(report):
    assert link.decode(link.encode(report) + ").").note == NOTE


@pytest.mark.parametrize(
    ("token", "cause"),
    [
        ("3.abc.00000000", "newer version"),
        ("1." + "A" * 20_000, "longer than any"),
        (link.seal(b"[" + b"0," * 2_000_000 + b"0]"), "cut off"),
        (link.seal(b"[" * 100_000), "cut off"),
        (link.seal(b"\xff\xfe"), "cut off"),
        (link.seal(b"[]"), "cut off"),
    ],
    ids=["newer", "long", "large unpacked", "deep", "not text", "empty"],
)
def test_other_bad_links(token, cause):
    with pytest.raises(InputError, match=cause):
        link.decode(token)


def test_a_resealed_link_with_any_value_changed_is_refused_or_drawn(report):
    chooser, opened = plain_random.Random(0), 0
    for _ in range(1500):
        node = packed = pack(report)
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
            changed = link.decode(link.seal(json.dumps(packed).encode()))
        except InputError:
            continue
        opened += 1
        assert shown(changed) and to_json(changed) and to_text(changed)
    assert 100 < opened < 1000


def test_the_raw_result_cannot_be_left_out(report):
    packed = pack(report)
    packed[[each.name for each in fields(report)].index("outcomes")][0][1] = None
    with pytest.raises(InputError):
        link.decode(link.seal(json.dumps(packed).encode()))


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
    assert link.is_local(link.to_link(report, address)) == local


@pytest.mark.parametrize("address", ["", "example.com", "javascript:alert(1)", "https://example.com/?a=1"])
def test_a_bad_base_address(report, address):
    with pytest.raises(InputError, match="must look like"):
        link.to_link(report, address)


def test_the_dictionary_that_links_refer_to_is_unchanged():
    words = (Path(link.__file__).parent / "words_1.txt").read_text(encoding="utf-8")
    assert zlib.crc32(words.encode()) == 0xD2785761
