import argparse

import numpy as np
import pytest

from core import InputError
from core.data import Choices, Question, add_arguments, choices_from
from tests.data.reading import read, values


def labelled(*labels: str) -> str:
    return "group,v\n" + "".join(f"{label},{place}.5\n" for place, label in enumerate(labels))


@pytest.mark.parametrize(
    "ordered",
    [
        ["None", "NA", "promo"],
        ["0", "1"],
        ["Control", "Big button"],
        ["old", "new"],
        ["A", "B"],
        ["v2", "v10"],
        ["No E-Mail", "Mens E-Mail"],
        ["holdout", "A"],
    ],
)
def test_the_control_is_found_by_name(ordered):
    assert list(values(read(labelled(*reversed(ordered))))) == ordered


def test_the_control_can_be_chosen():
    assert list(values(read(labelled("A", "B", "C"), control=" c"))) == ["C", "A", "B"]
    with pytest.raises(InputError, match='The groups are "A", "B"'):
        read(labelled("A", "B"), control="Z")


def test_spellings_of_a_label_are_one_group():
    assert values(read(labelled("test", "Test", " Test", "1", "1.0"))) == {
        "1": [3.5, 4.5],
        "Test": [0.5, 1.5, 2.5],
    }


def test_ids_dates_and_row_numbers_are_never_the_metric():
    rows = [
        f"{row},{row * 7 + 3},2024030{row + 1},{row % 3},{'xy'[row < 2]},{'AB'[row % 2]},{row * row}"
        for row in range(6)
    ]
    choices = read("\n".join([",userid,date,week,country,arm,clicks", *rows])).choices
    assert (choices.metric, choices.group) == ("clicks", "arm")


def test_equal_candidates_are_a_question():
    text = "country,browser,clicks,views\nus,x,1,5\nde,y,7,3\nus,y,3,9\nde,x,4,2\n"
    with pytest.raises(Question, match='--group and one of "country", "browser"'):
        read(text)
    with pytest.raises(Question, match='--metric and one of "clicks", "views"'):
        read(text, group=1)
    assert values(read(text, group="1", metric="VIEWS")) == {"de": [3, 2], "us": [5, 9]}
    with pytest.raises(InputError, match=r'no column "sales"\. The columns are "country"'):
        read(text, metric="sales")
    with pytest.raises(InputError, match="both the metric and the group"):
        read(text, metric=3, group=3)


@pytest.mark.parametrize("header", ["test,control", "B,A", "revenue_new,revenue_old", "blue,green"])
@pytest.mark.parametrize("padding", [",", ""])
def test_a_column_per_group_of_unequal_lengths(header, padding):
    dataset = read(f"{header}\n1,7\n2,9\n5{padding}\n4{padding}\n")
    longer, shorter = header.split(",")
    assert values(dataset) == {longer: [1, 2, 5, 4], shorter: [7, 9]}
    assert dataset.experiment.groups[0].name == (longer if longer == "blue" else shorter)
    assert [tally.missing for tally in dataset.tallies] == [0, 0]


def test_unrelated_columns_are_not_compared_unasked():
    with pytest.raises(Question, match="--layout"):
        read("height,width\n1.5,7\n2.5,9\n6.5,3\n")


def test_a_file_per_group_keeps_file_names_out_of_the_experiment():
    dataset = read("id,Spend\n1,5\n2,x\n3,6", "spend,id\n7,1\n9,2", "id;spend\n1;8,5")
    assert values(dataset) == {"Control": [5, 6], "Test": [7, 9], "Test 2": [8.5]}
    assert "private" not in repr(dataset.experiment)
    assert values(read("v\n1", "v\n2", control="private2")) == {"Control": [2], "Test": [1]}
    assert values(read("control\n1", "test\n2")) == {"Control": [1], "Test": [2]}


def test_files_with_different_metrics_are_not_compared():
    with pytest.raises(InputError, match=r'private2\.csv has no column "spend"'):
        read("id,spend\n1,5\n2,6", "id,clicks\n3,7\n4,9")


def test_parts_of_one_export_are_not_taken_for_groups():
    parts = labelled("A", "B"), labelled("B", "A")
    with pytest.raises(Question, match="--layout"):
        read(*parts)
    assert values(read(*parts, group="group")) == {"A": [0.5, 1.5], "B": [1.5, 0.5]}


def test_a_frequency_table_equals_the_expanded_data():
    rows = [("A", 0, 50), ("A", 2.5, 7), ("A", "", 3), ("B", 0, 40), ("B", 9, 0), ("B", 900, 2)]
    folded = read("group,value,count\n" + "".join(f"{g},{v},{n}\n" for g, v, n in rows))
    expanded = read("group,value\n" + "".join(f"{g},{v}\n" * n for g, v, n in rows))
    for short, long in zip(folded.experiment.groups, expanded.experiment.groups, strict=True):
        assert np.repeat(short.values, short.counts).tolist() == long.values.tolist()
    assert list(map(str, folded.tallies)) == list(map(str, expanded.tallies))
    assert [t.mean for t in folded.tallies] == pytest.approx([t.mean for t in expanded.tallies])


def test_counts_are_never_expanded():
    dataset = read("group\tv\tn\nA\t0\t4,000,000,000\nA\t1\t5\nB\t0\t1,200\n")
    assert [(group.size, len(group.values)) for group in dataset.experiment.groups] == [
        (4_000_000_005, 2),
        (1200, 1),
    ]


@pytest.mark.parametrize("count", ["-1", "2.5", ""])
def test_counts_must_be_whole(count):
    with pytest.raises(InputError, match="whole numbers from 0 up: see line 3"):
        read(f"g,v,k\nA,1,4\nA,2,{count}\nB,1,6\n", count="k")


def test_a_count_that_may_be_a_metric_is_not_taken_for_frequencies():
    assert read("user_id,group,revenue,count\n7,A,1,4\n3,A,2,5\n9,B,1,6\n").choices.count == "none"
    with pytest.raises(Question, match="--count"):
        read("group,revenue,count\nA,1,4\nA,1,5\nB,1,6\n")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("group,revenue\nA,0\nA,5\nB,7\nB,3", "users"),
        ("group,revenue\nA,1\nA,5\nB,7\nB,3", "orders"),
        ("group,seconds\nA,1\nA,5\nB,7\nB,3", "users"),
        ("order_id,group,items\n7,A,0\n2,A,5\n9,B,7\n4,B,3", "orders"),
        ("date,group,revenue\n2024-01-01,A,1\n2024-01-02,A,5\n2024-01-01,B,7\n2024-01-02,B,3", "days"),
    ],
)
def test_what_a_row_is(text, kind):
    assert read(text).experiment.rows_are == kind


def test_a_changed_choice_frees_those_that_depended_on_it():
    choices = Choices(metric="a", group="g", control="x", covariate="b")
    assert choices.changed(metric="b") == Choices(metric="b", group="g", control="x")
    assert choices.changed(group="h") == Choices(metric="a", group="h", covariate="b")


def test_the_command_has_an_option_for_every_choice():
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    assert choices_from(parser.parse_args([])) == Choices()
    given = parser.parse_args(["--unit", "none", "--no-header", "--columns", "1", "b", "--decimal", "comma"])
    assert choices_from(given) == Choices(unit="none", header=False, columns=("1", "b"), decimal="comma")
