import argparse
from dataclasses import replace

import numpy as np
import pytest

from core.cli import data_options
from core.data import Choices, changed, load, load_example, typed_counts
from core.errors import InputError, Question
from core.filters import Filter
from core.inference.settings import Settings
from core.metrics import Metric
from core.outliers.recipe import RAW
from core.present import accounting
from core.spec import Spec
from tests.data.building import all_levels, asked, levels, read, sizes, told, values

TABLE = (
    "user_id,group,revenue,seconds,before,empty\na,A,0,3,1,\na,A,4,,1,\nb,A,,5,2,\nc,B,6,7,3,\nd,B,2,,4,\n"
)


def test_nothing_leaks_between_metrics():
    metrics = [
        Metric("revenue", blanks_as_zero=True, per="unit", covariate="before"),
        Metric("seconds"),
        "empty",
    ]
    dataset = read(TABLE, spec=Spec(metrics=metrics, settings=Settings(quantile=0.5)))
    revenue, seconds, empty = dataset.spec.metrics
    assert (values(dataset, revenue), values(dataset, seconds)) == (
        {"A": [4, 0], "B": [6, 2]},
        {"A": [3, 5], "B": [7]},
    )
    assert (revenue.quantile, seconds.quantile, dataset.experiment_of(seconds).covariate) == (0.5, None, None)
    with pytest.raises(InputError, match="no values"):
        dataset.experiment_of(empty)


def test_a_column_that_is_gone_is_named_at_once():
    with pytest.raises(InputError, match='no column "clicks"'):
        read(TABLE, spec=Spec(metrics=["revenue", "clicks"]))


def test_only_a_changed_metric_is_prepared_again():
    dataset = read(TABLE, spec=Spec(metrics=["revenue", "seconds"]))
    old = [dataset.experiment_of(metric) for metric in dataset.spec.metrics]
    spec = changed(dataset.spec.with_metric(0, recipe=RAW, better="lower"), place=1, blanks_as_zero=True)
    new = dataset.with_spec(replace(spec, title="New", settings=Settings(seed=3)))
    assert [new.experiment_of(own) is was for own, was in zip(new.spec.metrics, old, strict=True)] == [
        True,
        False,
    ]


def test_a_changed_choice_frees_those_that_depended_on_it():
    dataset = read(TABLE, per="unit", control="B")
    assert (changed(dataset.spec, group="empty").control, changed(dataset.spec, unit="before").control) == (
        None,
        "B",
    )
    assert values(dataset.with_spec(changed(dataset.spec, unit="none"))) == {"B": [6, 2], "A": [0, 4]}
    assert dataset.with_spec(changed(dataset.spec, metric="seconds")).experiment.metric == "seconds"


def test_a_metric_keeps_its_settings_while_another_is_the_primary_one():
    dataset = read(TABLE, spec=Spec(metrics=[Metric("seconds", better="lower", recipe=RAW)]))
    other = dataset.with_spec(changed(dataset.spec, metric="revenue"))
    assert other.with_spec(changed(other.spec, metric="seconds")).spec.metrics[0] == dataset.spec.metrics[0]


def test_visitors_can_be_added_and_taken_away():
    buyers = read("order_id,user_id,group,revenue\n1,a,A,4\n2,a,A,6\n3,b,B,9\n")
    everyone = buyers.with_spec(changed(buyers.spec, visitors=(5, 3)))
    assert (len(everyone.spec.metrics), levels(everyone)) == (4, [2, 3])
    per_order = everyone.with_spec(changed(everyone.spec, per="row"))
    assert (per_order.experiment.metric, levels(per_order), len(per_order.prepared)) == (
        "order value",
        [5, 9],
        2,
    )
    assert all_levels(everyone.with_spec(changed(everyone.spec, visitors=None))) == {"revenue": [5, 9]}


def test_next_weeks_export_is_read_the_same_way():
    spec = read(TABLE, per="unit", control="B").spec
    later = read("seconds,Revenue,user_id,group\n1,5,x,A\n1,2,y,B\n1,7,y,B\n1,1,z,NULL\n", spec=spec)
    assert list(values(later).items()) == [("B", [9]), ("A", [5])]


def test_every_row_is_accounted_for():
    dataset = read("Title\n\ngroup,v\nA,1\nA,\nB,?!\nB,5\nB,6\n,7\nTotal,19\n")
    lines = accounting.lines(dataset)
    assert "B: 3 read, 2 used, 0 missing, 1 unreadable" in lines
    assert {
        "Missing in A: line 5",
        'Unreadable in B: line 6 ("?!")',
        "Skipped above the header: line 1",
    } < set(lines)
    assert {"Rows left out (no group): 1, on line 9", "Skipped as totals: line 10"} < set(lines)
    assert "Rows without a group were left out: 1." in told(dataset)


def test_an_unlabelled_total_is_a_question():
    question, answers = asked("v\n1.5\n2\n3\n4\n1\n11.5\n")
    assert ("line 7" in question.question, [sizes(own) for own in answers]) == (True, [[5], [6]])


@pytest.mark.parametrize(
    ("cells", "notice"), [("$5\n6 €\n$7", "mixes currencies"), ("5%\n6\n7%", "percent sign")]
)
def test_mixed_units_are_pointed_out(cells, notice):
    assert notice in told(read(f"v\n{cells}"))


@pytest.mark.parametrize(("cell", "cause"), [("red", "does not hold numbers"), ("inf", "infinite value")])
def test_a_metric_that_is_no_number_is_refused(cell, cause):
    with pytest.raises(InputError, match=f"{cause}.* line 2"):
        read(f"g,v,k\nA,{cell},1\nB,{cell},2\nB,1,3\n", metric="v", group="g")


def test_segments_and_dates():
    devices = ["phone", "Desktop", "", "Phone ", "Desktop", "phone"] * 2
    rows = [
        f"{'AB'[n % 2]},{'xy'[n % 2]},{device},{n}.5,2024-03-{n % 3 + 13}" for n, device in enumerate(devices)
    ]
    dataset = read("\n".join(["group,campaign,device,v,date", *rows]))
    assert dataset.segment_columns == ("device",)  # the campaign only restates the group
    (labels, codes), rows = dataset.segments("device"), dataset.experiment.groups[0].rows
    assert [labels[code] for code in codes[rows[:3]]] == ["phone", "(blank)", "Desktop"]
    assert dataset.dates()[rows[:2]].astype(str).tolist() == ["2024-03-13", "2024-03-15"]
    assert [(day.day, own.groups[0].size) for day, own in dataset.as_of()] == [(13, 2), (14, 4), (15, 6)]


def test_typed_counts():
    dataset = load(typed_counts([("old", 5000, 200), ("new", 4990, 0)]))
    assert (sizes(dataset), levels(dataset)) == ([5000, 4990], [0.04, 0])
    with pytest.raises(InputError, match="conversions of B"):
        typed_counts([("A", 10, 1), ("B", 10, 11)])


def test_the_examples():
    assert levels(load_example()) == pytest.approx([10.605315, 11.623742])
    assert levels(load_example("planted-outliers")) == pytest.approx([90.209541])
    control, test = (group.values for group in load_example("one-huge-order").experiment.groups)
    assert test.mean() > 1.2 * control.mean()
    assert np.sort(test)[:-1].mean() == pytest.approx(control.mean(), rel=0.05)
    dataset = load_example("mostly-zero")
    assert all(np.mean(group.values == 0) > 0.9 for group in dataset.experiment.groups)
    columns = dataset.date_columns, dataset.segment_columns, dataset.covariate_columns
    assert columns == (("date",), ("device",), ("previous revenue",))


def test_the_command_has_an_option_for_every_choice():
    parser = argparse.ArgumentParser()
    data_options.add_to(parser)
    assert data_options.choices_from(parser.parse_args([])) == Choices()
    words = "--unit none --no-header --visitors 1,200/900 --where a=x --where b<2 --where a=y"
    where = Filter("a", "=", ("x", "y")), Filter("b", "<", ("2",))
    expected = Choices(unit="none", header=False, visitors=(1200, 900), where=where)
    assert data_options.choices_from(parser.parse_args(words.split())) == expected


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Metric("a", role="main"), "role must be one of"),
        (lambda: Metric("a", quantile=0.5, denominator="b"), "both denominator and quantile"),
        (lambda: Metric("a", recipe="cap"), "must be a Recipe"),
        (lambda: Spec(metrics=[Metric("a", role="primary"), Metric("b", role="primary")]), "Only one"),
        (lambda: Spec(metrics=[Metric("a", name="x"), Metric("b", name="x")]), "Two metrics are named"),
        (lambda: Spec(groups="AB"), "must be a list"),
        (lambda: Spec(window_days=0), "window of days"),
        (lambda: Choices(per="user"), "per must be one of"),
        (lambda: Filter("a", "~", ("b",)), "operator"),
    ],
)
def test_a_wrong_description_is_refused(make, cause):
    with pytest.raises(InputError, match=cause) as caught:
        make()
    assert not isinstance(caught.value, Question)
