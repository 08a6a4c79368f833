import numpy as np
import pandas as pd
import pytest

from core.errors import InputError, Question
from core.guessing import direction_of, evident_direction
from core.metrics import Metric
from core.spec import Spec
from tests.data.building import all_levels, asked, levels, read, sizes, users, values

LEFT_JOIN = pd.DataFrame(
    {
        "user_id": [1, 2, 2, 3, 4, 5, 6, 6, 6, 7],
        "variant": list("AAAABBBBBB"),
        "order_id": [None, 90, 91, None, 92, None, 93, 94, 95, None],
        "revenue": [None, 10, 20, None, 8, None, 1, 2, 5, None],
    }
)
FOUR = {
    "revenue per user": [10, 4],
    "conversion": [1 / 3, 1 / 2],
    "orders per user": [2 / 3, 1],
    "order value": [15, 4],
}


def test_ids_dates_and_row_numbers_are_never_the_metric():
    rows = [f"{n},{n * 7 + 3},2024030{n + 1},{n % 3},{'xy'[n < 2]},{'AB'[n % 2]},{n * n}" for n in range(6)]
    spec = read("\n".join([",userid,date,week,country,arm,clicks", *rows])).spec
    assert (spec.metrics[0].column, spec.group) == ("clicks", "arm")


@pytest.mark.parametrize("other", ["os_version", "age", "country_code", "spend_before", "index", "zip"])
def test_what_describes_a_user_is_never_silently_the_metric(other):
    frame = users(20, 20, clicked=[0, 1] * 20).rename(columns={"minutes": other})
    assert read(frame).experiment.metric == "clicked"
    with pytest.raises(InputError, match=r"describe the users|No column holds numbers"):
        read(frame.drop(columns="clicked"))


def test_a_number_of_unknown_meaning_beside_a_rate_is_a_question():
    question, answers = asked(users(20, 20, clicked=[0, 1] * 20).rename(columns={"minutes": "screen"}))
    assert question.options == tuple(own.experiment.metric for own in answers) == ("screen", "clicked")


def test_a_guardrail_is_not_the_headline():
    spec = Spec(metrics=[Metric("load_ms", role="guardrail")])
    assert [own.name for own in read(users(5, 5, load_ms=3.5), spec=spec).spec.metrics] == [
        "minutes",
        "load_ms",
    ]


@pytest.mark.parametrize("blank", [None, 0])
def test_a_left_join_gives_four_metrics(blank):
    dataset = read(LEFT_JOIN.assign(revenue=LEFT_JOIN.revenue.astype(object).fillna(blank)))
    assert all_levels(dataset) == FOUR
    assert [(own.name, own.better) for own in dataset.spec.metrics] == [(name, "higher") for name in FOUR]
    assert dataset.assignment.users == (3, 4)


def test_without_an_order_id_a_blank_amount_is_a_question():
    question, answers = asked(LEFT_JOIN.drop(columns="order_id"))
    assert question.field == "blanks_as_zero"
    assert [levels(own) for own in answers] == [[10, 4], [15, 4]]


def test_an_offered_metric_can_be_asked_for_by_name():
    dataset = read(LEFT_JOIN, metric="Conversion")
    assert dataset.experiment.metric == "conversion"
    assert all_levels(dataset) == FOUR


def test_refunds_are_not_called_conversions_nor_good():
    metrics = read(LEFT_JOIN.rename(columns={"revenue": "refund_amount"})).spec.metrics
    assert {own.better for own in metrics} == {None}
    assert all("refund_amount" in own.name for own in metrics)


@pytest.mark.parametrize("header", ["action", "event_name", "what"])
def test_an_event_log_gives_the_share_of_users_with_an_action(header):
    rows = "1,A,view\n2,A,view\n2,A,click\n3,B,view\n3,B,click\n4,B,view\n4,B,click\n4,B,click\n"
    dataset = read(f"id,group,{header}\n{rows}")
    assert dataset.experiment.metric == "users with click"
    assert all_levels(dataset) == {
        "users with click": [0.5, 1],
        "click events per user": [0.5, 1.5],
        "view events per user": [1, 1],
    }


def test_several_actions_are_a_question():
    _, answers = asked("user,group,event\n1,A,buy\n2,A,click\n3,B,click\n4,B,click\n")
    assert {own.experiment.metric: levels(own) for own in answers} == {
        "users with click": [0.5, 1],
        "users with buy": [0.5, 0],
    }


def test_metrics_in_rows_are_never_pooled():
    text = "user_id,variant,metric,value\n1,A,load_ms,900\n1,A,revenue,20\n2,B,revenue,26\n2,B,load_ms,700\n"
    text += "3,B,load_ms,800\n"
    for choices in ({}, {"metric": "value"}, {"per": "unit"}):
        dataset = read(text, **choices)
        assert (dataset.experiment.metric, all_levels(dataset)) == (
            "revenue",
            {"revenue": [20, 26], "load_ms": [900, 750]},
        )
    _, answers = asked(text.replace("revenue", "clicks"))
    assert [own.experiment.metric for own in answers] == ["load_ms", "clicks"]


@pytest.mark.parametrize("trials", ["visitors", "users", "n", "sessions"])
def test_visitors_and_conversions_are_a_frequency_table(trials):
    dataset = read(f'variant,{trials},conversions\nA,"5,000",200\nB,"5,000",290\n')
    found = [(group.values.tolist(), group.counts.tolist()) for group in dataset.experiment.groups]
    assert found == [([0, 1], [4800, 200]), ([0, 1], [4710, 290])]


def test_unknown_trials_are_a_question():
    question, answers = asked("variant,shown,clicks\nA,50,2\nB,40,4\n", metric="clicks")
    assert (question.field, levels(answers[0])) == ("out_of", [0.04, 0.1])


def daily(**columns):
    days = np.repeat(pd.date_range("2025-03-01", periods=8).astype(str), 2)
    return pd.DataFrame({"date": days, "variant": ["control", "test"] * 8} | columns)


def test_daily_totals_are_out_of_their_visitors():
    frame = daily(visitors=[9000, 1000] * 8, conversions=[360, 60] * 8, revenue=[9000.5, 2001.0] * 8)
    dataset = read(frame)
    assert (sizes(dataset), levels(dataset)) == ([72_000, 8000], [0.04, 0.06])
    assert levels(read(frame, metric="revenue")) == pytest.approx([9000.5 / 9000, 2.001])
    assert levels(read(frame, metric="conversions", out_of="none")) == [360, 60]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (daily(cumulative_rate=[0.04, 0.05] * 8), "running total"),
        (daily(visitors=np.repeat(np.arange(1, 9), 2) * 1000, orders=np.arange(2, 18) * 20), "running total"),
        ("variant,n,mean,sd\nA,500,10.5,3\nB,500,11.5,3\n", "means and spreads"),
        ("variant,visitors,revenue\nA,500,1050.5\nB,500,1150.5\n", "one row for each group"),
        ("campaign,clicks,spend\nx,5,1.5\ny,9,2.5\nz,2,4.5\n", "not assigned at random"),
        ("variant,visitors,conversions\nA,500,10\nB,500,600\n", "one row for each group"),
    ],
)
def test_summaries_of_no_use_are_refused_with_the_cause(table, cause):
    with pytest.raises(InputError, match=cause):
        read(table)


@pytest.mark.parametrize("header", ["group,value,count", "group,converted,users"])
def test_a_frequency_table_equals_the_expanded_data(header):
    rows = [("A", 0, 50), ("A", 1, 7), ("A", "", 3), ("B", 0, 40), ("B", 1, 2)]
    folded = read(header + "".join(f"\n{g},{v},{n}" for g, v, n in rows))
    expanded = read("group,value\n" + "".join(f"{g},{v}\n" * n for g, v, n in rows))
    for short, long in zip(folded.experiment.groups, expanded.experiment.groups, strict=True):
        assert np.repeat(short.values, short.counts).tolist() == long.values.tolist()
        assert short.missing == long.missing


def test_counts_are_never_expanded():
    dataset = read("group\tv\tn\nA\t0\t4,000,000,000\nA\t1\t5\nB\t0\t1,200\n")
    assert (sizes(dataset), values(dataset)) == ([4_000_000_005, 1200], {"A": [0, 1], "B": [0]})


@pytest.mark.parametrize("count", ["-1", "2.5", ""])
def test_counts_must_be_whole(count):
    with pytest.raises(InputError, match="whole numbers from 0 up: see line 3"):
        read(f"g,v,k\nA,1,4\nA,2,{count}\nB,1,6\n", count="k")


def test_a_count_that_may_be_a_metric_is_not_taken_for_frequencies():
    assert read("user_id,group,revenue,count\n7,A,1,4\n3,A,2,5\n9,B,1,6\n").spec.count == "none"
    with pytest.raises(Question, match="--count"):
        read("group,revenue,count\nA,1,4\nA,1,5\nB,1,6\n")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("user_id,group,revenue\n7,A,0\n2,A,5\n9,B,7\n4,B,3", "users"),
        ("user_id,group,time_spent\n7,A,1\n2,A,5\n9,B,7\n4,B,3", "users"),
        ("user_id,group,revenue\n7,A,1\n2,A,5\n9,B,7\n4,B,3", None),
        ("group,seconds\nA,1\nA,5\nB,7\nB,3", None),
        ("group,revenue\nA,1\nA,5\nB,7\nB,3", "orders"),
        ("order_id,group,items\n7,A,0\n2,A,5\n9,B,7\n4,B,3", "orders"),
        ("date,group,revenue\n2024-01-01,A,1\n2024-01-02,A,5\n2024-01-01,B,7\n2024-01-02,B,3", "days"),
    ],
)
def test_what_a_row_is(text, kind):
    assert read(text).spec.rows_are == kind


@pytest.mark.parametrize(
    ("direction", "names"),
    [
        ("higher", ["revenue", "Gross Sales", "conversion_rate", "order value", "retention_7"]),
        ("lower", ["latency_ms", "errors per user"]),
        (
            None,
            ["Spend [USD]", "cost per conversion", "lost revenue", "tickets", "days to conversion", "value"],
        ),
    ],
)
def test_a_direction_is_given_only_beyond_doubt(direction, names):
    assert {evident_direction(name, "$") for name in names} == {direction}


def test_spend_is_good_only_when_it_is_the_users():
    tables = users(5, 5).assign(spend=[0, 9.5] * 5), daily(spend=[70.5, 90] * 8)
    datasets = [read(table, metric="spend") for table in tables]
    assert [direction_of(own.experiment) for own in datasets] == ["higher", None]
