"""A remote table gives what its upload gives."""

import numpy as np
import pyarrow as pa
import pytest

from core import IQR, Metric, Percentile, Recipe, Spec
from tests.summarising.pairs import assert_agree, both, orders, people, sessions

USERS = people()
ORDERS, SESSIONS = orders(USERS), sessions(USERS)
REMOVE = Recipe(IQR(), treatment="remove")


@pytest.mark.parametrize(
    "spec",
    [
        Spec(metrics=["revenue"]),
        Spec(unit="none", date="none", metrics=["revenue", "converted", "views", "profit"]),
        Spec(metrics=[Metric("profit", recipe=REMOVE), Metric("clicks", blanks_as_zero=True)]),
        Spec(metrics=[Metric("profit", quantile=0.5), Metric("revenue", quantile=0.9)]),
        Spec(metrics=[Metric("revenue", covariate="pre_spend"), Metric("converted", covariate="age")]),
        Spec(metrics=[Metric("clicks", denominator="views"), Metric("revenue", denominator="clicks")]),
        Spec(metrics=[Metric("clicks", out_of="views"), Metric("profit", per="unit")]),
        Spec(metrics=[Metric("clicks", denominator="views", covariate="pre_spend", blanks_as_zero=True)]),
        Spec(metrics=[Metric("clicks", total="any"), Metric("profit", where="device = phone", per="unit")]),
        Spec(
            where=["device != tablet", "age >= 30", "joined < 2026-03-10", "converted = false"],
            metrics=["views"],
        ),
        Spec(where=["device = ", "joined >= 2026-03-03 12:30"], control="test", metrics=["views"]),
        Spec(where=["user_id != 1000007", "profit != "], metrics=[Metric("profit", where="views > 3")]),
        Spec(group="device", groups=["phone", "tablet"], metrics=["revenue"]),
    ],
)
def test_a_row_for_each_user(spec):
    assert_agree(*both(spec, USERS))


@pytest.mark.parametrize(
    "spec",
    [
        Spec(metrics=["seconds"]),
        Spec(metrics=["seconds"], keep_shared_users=True, date="none"),
        Spec(metrics=[Metric("seconds", per="unit"), Metric("seconds", total="count"), Metric("pages")]),
        Spec(
            metrics=[Metric("seconds", per="unit", covariate="pre_spend")], where=["pages < 7", "device != "]
        ),
        Spec(metrics=[Metric("seconds", denominator="pages")], window_days=3),
        Spec(metrics=[Metric("seconds", quantile=0.75, where="pages > 2")], drop_repeated_rows=True),
    ],
)
def test_several_rows_for_a_user(spec):
    assert_agree(*both(spec, SESSIONS))


@pytest.mark.parametrize(
    "spec",
    [
        Spec(),
        Spec(window_days=3, where=["status = paid", "device != tablet", "items < 6"]),
        Spec(date="none", metrics=[Metric("amount", blanks_as_zero=False, per="unit"), Metric("age")]),
        Spec(metrics=[Metric("amount", covariate="amount"), Metric("items", covariate="pre_spend")]),
        Spec(metrics=[Metric("amount", denominator="items"), Metric("amount", denominator="views")]),
        Spec(metrics=[Metric("amount", where="device = phone"), Metric(total="count", where="items > 3")]),
    ],
)
def test_users_and_their_orders(spec):
    assert_agree(*both(spec, USERS.drop(["revenue"]), ORDERS))


def test_ids_of_two_types_and_users_who_were_assigned_twice():
    again = USERS.slice(0, 3000)
    moved = again.set_column(1, "variant", pa.array(np.tile(["control", "test"], 1500)))
    moved = moved.set_column(2, "joined", pa.array(again["joined"].to_numpy() + np.timedelta64(1, "h")))
    users = pa.concat_tables([USERS, moved]).select(["user_id", "variant", "joined", "device"])
    events = ORDERS.set_column(0, "user_id", ORDERS["user_id"].cast(pa.string()))
    for keep in (None, True):
        assert_agree(*both(Spec(keep_shared_users=keep, where="device != tablet"), users, events))


def test_a_left_join_keeps_the_users_whose_orders_are_filtered_out():
    bought = ORDERS.append_column("order_id", pa.array(np.arange(len(ORDERS))))
    joined = USERS.select(["user_id", "variant", "joined"]).join(bought, "user_id", use_threads=False)
    assert_agree(*both(Spec(where="status = paid"), joined))


def test_orders_that_were_exported_twice():
    twice = pa.concat_tables([ORDERS, ORDERS.slice(0, 500)])
    for drop in (True, False):
        assert_agree(*both(Spec(drop_repeated_rows=drop), USERS.drop(["revenue"]), twice))


@pytest.mark.parametrize("unit", ["user_id", "none"])
def test_buyers_and_their_totals_of_visitors(unit):
    buyers = ORDERS.join(
        USERS.select(["user_id", "variant"]), "user_id", join_type="inner", use_threads=False
    )
    assert_agree(*both(Spec(visitors=(50_000, 50_100), unit=unit), buyers))


@pytest.mark.parametrize("noise", [0.1, 0.7])
@pytest.mark.parametrize("recipe", [REMOVE, Recipe(Percentile(0, 99), "remove", scope="pooled")])
def test_removal_from_a_ratio_of_two_continuous_columns(recipe, noise, random):
    minutes = random.lognormal(2, 1, 100_000)
    columns = {"minutes": minutes, "spend": minutes * random.lognormal(0, noise, len(minutes))}
    table = pa.table({"variant": random.choice(["control", "test"], len(minutes)), **columns})
    assert_agree(*both(Spec(metrics=[Metric("spend", denominator="minutes", recipe=recipe)]), table))


def test_a_covariate_of_users_with_several_rows():
    """The slope rests on buckets of users, so the effect is less close than any other."""
    assert_agree(*both(Spec(metrics=[Metric("seconds", covariate="pages")]), SESSIONS), within=0.1)
