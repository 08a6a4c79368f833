import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError, Question
from tests.data.building import asked, checks, levels, read, sizes, told, users, values, workbook


def labelled(*labels):
    return "group,v\n" + "".join(f"{label},{place}.5\n" for place, label in enumerate(labels))


@pytest.mark.parametrize(
    "ordered",
    [
        ["None", "NA", "promo"],
        ["None", "email", "sms"],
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


def test_the_control_and_the_groups_can_be_chosen():
    assert list(values(read(labelled("A", "B", "C"), control=" c"))) == ["C", "A", "B"]
    assert values(read(labelled("A", "B", "C"), groups=["c", "b"])) == {"B": [1.5], "C": [2.5]}
    with pytest.raises(InputError, match='The groups are "A", "B"'):
        read(labelled("A", "B"), control="Z")


def test_spellings_of_a_label_are_one_group():
    assert values(read(labelled("Test", "test", " Test", "1", "1.0"))) == {
        "1": [3.5, 4.5],
        "Test": [0.5, 1.5, 2.5],
    }


def test_labels_of_a_pivot_table_reach_down():
    assert values(read("group,v\nA,1\n,2\n,4\nB,5\n,7\n,8\n")) == {"A": [1, 2, 4], "B": [5, 7, 8]}


@pytest.mark.parametrize(
    ("labels", "counts"),
    [
        (["control", "test", "$multiple"], [30, 30, 1]),
        (["control", "test", "tset"], [30, 30, 1]),
        (["control", "test", "$multiple", "false", "None"], [30, 30, 4, 40, 9]),
        (["v1", "v2", "NULL"], [30, 30, 3]),
    ],
)
def test_labels_of_users_in_no_group_are_left_out_and_counted(labels, counts):
    dataset = read(users(*counts, labels=labels))
    assert list(values(dataset)) == labels[:2]
    assert f"were left out: {sum(counts[2:])}." in told(dataset)


def test_a_large_placeholder_is_a_question():
    question, answers = asked(users(30, 30, 30, labels=["v1", "v2", "NULL"]))
    assert "--groups" in str(question)
    assert [sorted(values(own)) for own in answers] == [["v1", "v2"], ["NULL", "v1", "v2"]]


def test_too_many_groups_are_refused_unless_some_are_chosen():
    text = labelled(*(f"g{number}" for number in range(100)))
    with pytest.raises(InputError, match="more than 20"):
        read(text)
    assert list(values(read(text, groups=["g3", "g70"]))) == ["g3", "g70"]


@pytest.mark.parametrize("header", ["country", "device", "age_group", "segment"])
@pytest.mark.parametrize("has_ids", [True, False])
def test_a_segment_is_never_silently_the_group(header, has_ids):
    frame = users(20, 20, labels=["north", "south"]).rename(columns={"group": header})
    if header == "age_group" and not has_ids:
        frame["clicks"] = 1
    question, answers = asked(frame if has_ids else frame.drop(columns="user_id"), metric="minutes")
    assert question.field == "layout"
    assert [list(values(own)) for own in answers] == [["north", "south"], ["Sample"]]


@pytest.mark.parametrize("header", ["button", "page", "Variante", "x"])
def test_one_group_column_and_one_outcome_get_no_question(header):
    assert values(read(f"{header},score\nred,1\nblue,5\nred,2\nblue,7\n")) == {"blue": [5, 7], "red": [1, 2]}


def test_equal_candidates_are_a_question():
    text = "country,browser,clicks,views\nus,x,1,5\nde,y,7,3\nus,y,3,9\nde,x,4,2\n"
    with pytest.raises(Question, match='--group and one of "country", "browser"'):
        read(text, layout="group-column")
    assert values(read(text, group="1", metric="VIEWS")) == {"de": [3, 2], "us": [5, 9]}
    with pytest.raises(InputError, match=r'no column "sales"\. The columns are "country"'):
        read(text, group=1, metric="sales")
    with pytest.raises(InputError, match="both the metric and the group"):
        read(text, metric=3, group=3)


@pytest.mark.parametrize("header", ["experiment_id", "Experiment", "test_name", "feature_flag"])
def test_several_experiments_are_never_pooled_silently(header):
    frame = pd.DataFrame(
        {
            header: np.repeat(["banner", "pricing"], 100),
            "variant": np.repeat(["control", "test", "control", "test"], [90, 10, 10, 90]),
            "revenue": np.repeat([10, 50], 100),
        }
    )
    question, answers = asked(frame)
    assert f'--where "{header}=NAME"' in str(question)
    assert [levels(own) for own in answers] == [[10, 10], [50, 50], [14, 46]]


@pytest.mark.parametrize("header", ["test,control", "B,A", "revenue_new,revenue_old", "blue,green"])
def test_a_column_per_group_of_unequal_lengths(header):
    dataset = read(f"{header}\n1,7\n2,9\n5,\n4,\n")
    longer, shorter = header.split(",")
    assert values(dataset) == {longer: [1, 2, 5, 4], shorter: [7, 9]}
    assert dataset.experiment.groups[0].name == (longer if longer == "blue" else shorter)
    assert [tally.missing for tally in dataset.tallies] == [0, 0]


def test_the_blanks_below_a_column_are_users_where_the_rows_have_one():
    assert values(read("user,Control,Test\na,3,\nb,,6\nc,,\n", blanks_as_zero=True)) == {
        "Control": [3, 0, 0],
        "Test": [0, 6, 0],
    }


def test_unrelated_columns_are_not_compared_unasked():
    with pytest.raises(Question, match="--layout"):
        read("height,width\n1.5,7\n2.5,9\n6.5,3\n")


@pytest.mark.parametrize(
    ("header", "choices"), [("user_id,before,after", {}), ("visitor,A,B", {}), ("k,A,B", {"unit": "k"})]
)
def test_the_same_users_in_both_columns_are_no_test(header, choices):
    text = f"{header}\n1,10,12\n2,25,28\n3,40,42\n"
    with pytest.raises(InputError, match=r"same users .* not an A/B test"):
        read(text, **choices)
    assert list(values(read(text, unit="none")).values()) == [[10, 25, 40], [12, 28, 42]]


def test_a_file_per_group_keeps_file_names_out_of_the_experiment_and_the_spec():
    dataset = read("id,Spend\n1,5\n2,x\n3,6", "spend,id\n7,1\n9,2", "id;spend\n1;8,5")
    assert values(dataset) == {"Control": [5, 6], "Test": [7, 9], "Test 2": [8.5]}
    swapped = read("v\n1", "v\n2", control="private2")
    assert values(swapped) == {"Control": [2], "Test": [1]}
    assert "private" not in repr((dataset.experiment, dataset.assignment, swapped.spec))
    assert values(read("control\n1", "test\n2")) == {"Control": [1], "Test": [2]}


def test_an_archive_puts_the_control_first():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("b_new.csv", "v\n3\n4\n")
        archive.writestr("control.csv", "v\n1\n2\n")
    assert values(read(content.getvalue())) == {"Control": [1, 2], "Test": [3, 4]}


def test_a_sheet_per_group_passes_over_notes():
    content = workbook(Notes={"Read me": ["Nothing"]}, Variant={"spend": [3, 4]}, Control={"Spend": [1, 2]})
    assert list(values(read(content)).items()) == [("Control", [1, 2]), ("Variant", [3, 4])]


def test_unlike_sheets_are_a_question():
    content = workbook(raw=users(3, 4), summary={"figure": [3.5, 4.5]})
    question, answers = asked(content)
    assert (question.options, [sizes(own) for own in answers]) == (("raw", "summary"), [[3, 4], [2]])


def test_each_file_may_have_its_own_name_for_an_amount():
    dataset = read("user_id,revenue\n1,5\n2,6", "user_id,amount\n3,7\n4,9")
    assert (values(dataset), dataset.spec.columns) == (
        {"Control": [5, 6], "Test": [7, 9]},
        ("revenue", "amount"),
    )
    assert "revenue and amount" in told(dataset)


def test_files_with_different_metrics_are_not_compared_unasked():
    files = "id,spend\n1,5\n2,6", "id,clicks\n3,7\n4,9"
    assert levels(asked(*files)[1][0]) == [5.5, 8]
    with pytest.raises(InputError, match=r'private2\.csv has no column "spend"'):
        read(*files, metric="spend")


def test_a_control_file_that_says_test_is_a_question():
    question, answers = asked(labelled("test", "test"), labelled("control"))
    assert '"group" says "test"' in question.question
    assert [sizes(own) for own in answers] == [[2, 1], [1, 2]]
    assert sizes(read(labelled("control"), labelled("test", "test"))) == [1, 2]


def test_parts_of_one_export_are_not_taken_for_groups():
    _, answers = asked(labelled("A", "B"), labelled("B", "A"))
    assert values(answers[0]) == {"A": [0.5, 1.5], "B": [1.5, 0.5]}


@pytest.mark.parametrize("header", ["id", "user_id"])
def test_files_that_number_their_own_rows_keep_them_all(header):
    files = (
        pd.DataFrame({header: range(1, size + 1), "minutes": np.arange(size) % 9 + 0.5})
        for size in (100, 400)
    )
    dataset = read(*files)
    assert (sizes(dataset), checks(dataset)["split"]) == ([100, 400], "not_checked")
    assert ("numbers its own rows" in told(dataset)) == (header == "user_id")


def test_an_id_given_as_the_group_is_refused():
    with pytest.raises(InputError, match="limit on groups"):
        read(labelled(*(f"g{number}" for number in range(30_000))), group="group")
