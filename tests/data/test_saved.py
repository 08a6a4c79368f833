from dataclasses import fields
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import saved
from core.errors import InputError
from core.filters import Filter
from core.inference.settings import Settings
from core.metrics import Metric
from core.outliers.recipe import Recipe
from core.outliers.rules import RULES, Percentile
from core.saved import from_toml, to_toml
from core.spec import Spec

STORED = (Path(__file__).parent / "analysis-1.toml").read_text(encoding="utf-8")


def test_a_file_of_version_1_opens():
    recipe = Recipe(Percentile(0, 99), "cap", scope="pooled")
    expected = Spec(
        title="New checkout",
        segment="country",
        daily_users=4000,
        group="variant",
        control="A",
        unit="user_id",
        joined="events",
        window_days=7,
        where=[Filter("country", "!=", ("XX", ""))],
        metrics=[
            Metric("revenue", name="revenue per user", per="unit", covariate="spend_before", recipe=recipe),
            Metric("load_ms", role="guardrail", better="lower", quantile=0.9),
        ],
        settings=Settings(confidence=0.9, split=(90, 10), running=True, planned_users=40_000),
    )
    assert from_toml(STORED) == from_toml(STORED.replace("\n", "\r\n").encode("utf-8-sig")) == expected
    assert from_toml(to_toml(expected)) == expected


def test_the_schema_has_every_field():
    def names(kind):
        return {field.name for field in fields(kind)}

    assert names(Spec) == {*saved._File.__struct_fields__, *saved._Data.__struct_fields__} - {
        "version",
        "data",
    }
    assert names(Metric) == set(saved._Metric.__struct_fields__)
    assert names(Settings) - {"users_so_far"} == set(saved._Settings.__struct_fields__)
    assert names(Recipe) == set(saved._Recipe.__struct_fields__) - {"parameters"}


@given(st.text(), st.sampled_from(sorted(RULES)))
def test_any_text_and_rule_come_back(text, rule):
    recipe = Recipe(RULES[rule](upper=5.5) if rule == "bounds" else RULES[rule]())
    spec = Spec(title=text, where=[Filter(text, "=", (text,))], metrics=[Metric(text, recipe=recipe)])
    assert from_toml(to_toml(spec)) == spec


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version = 1", "version = 2\nnew_key = 1", "needs a newer Trimtab"),
        ("version = 1", "", "lacks the key `version`"),
        ("window_days", "windw_days", "no key `windw_days`.*`data`"),
        ("title", "note", "no key `note`"),
        ("= 0.9\nsplit", '= "high"\nsplit', "`settings.confidence`"),
        ('"lower"', '"less"', "better must be one of higher, lower"),
        ('"percentile"', '"magic"', "rule must be one of"),
        ("upper = 99", "top = 99", 'no parameter "top"'),
        ("[data]", "[data", "not a TOML file"),
    ],
)
def test_a_slip_is_named(old, new, cause):
    with pytest.raises(InputError, match=cause):
        from_toml(STORED.replace(old, new))
