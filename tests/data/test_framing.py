import pytest

from core.data import Question
from tests.data.reading import column, read, values

BODY = "A,1.5\nB,20\nA,3\nB,41\nA,3\n"
EXPECTED = {"A": [1.5, 3, 3], "B": [20, 41]}
CLEAN = "group,# of orders\n" + BODY


@pytest.mark.parametrize(
    "text",
    [
        *(CLEAN.replace(",", mark) for mark in (",", ";", "\t", "|", ", ", " | ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", "\n\n", ",\n", "\n,\n")),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Weekly report\n\n" + CLEAN,
        "# exported, by the dashboard, in March\n# 2024\n" + CLEAN,
        "Report,Checkout test\nRows,5\n\n" + CLEAN,
        "Rows,5\nExported,2024-03-01\n" + CLEAN,
        CLEAN + "Total,68.5\n",
        CLEAN + "\nAverage,13.7\nGrand Total,68.5\n\nExported from the dashboard\n",
        CLEAN + "(5 rows)\n",
        CLEAN.replace("A,3\nB", "A,3\n# second week\nB"),
        CLEAN.replace("A,3\nB", "A,3\nSubtotal,24.5\nB"),
        CLEAN.replace("A,3\nB", "A,3\ngroup,# of orders\nB"),
        CLEAN.replace("orders\n", "orders\n,$\n"),
        CLEAN.replace("B,20", " b ,20,,").replace("B,41", "B,41\nB,"),
        "```csv\n" + CLEAN + "```\n",
        "| group | # of orders |\n|---|---|\n"
        + "".join(f"|{row.replace(',', '|')}|\n" for row in BODY.split()),
    ],
)
def test_what_surrounds_a_table_changes_nothing(text):
    dataset = read(text)
    assert values(dataset) == EXPECTED
    assert dataset.experiment.metric == "# of orders"
    assert not dataset.experiment.notices


def test_columns_parted_by_spaces():
    assert values(read("group   v\n" + BODY.replace(",", "   "))) == EXPECTED


def test_a_space_before_a_quote():
    assert values(read('group, v\n"A", "1,200"\n"B", "950"\n')) == {"A": [1200], "B": [950]}


def test_no_header():
    assert values(read(BODY)) == EXPECTED
    assert values(read("10.5\n20.1\n30.7")) == {"Sample": [10.5, 20.1, 30.7]}


def test_the_header_guess_can_be_overruled():
    assert values(read("2023\t2024\n1\t3\n2\t5\n", header=True, layout="column-per-group")) == {
        "2023": [1, 2],
        "2024": [3, 5],
    }
    assert read("oops\n1\n2\n", header=False).tallies[0].unreadable == 1


@pytest.mark.parametrize(
    "text",
    [
        "v\nabout 12.5\n1\n2\n",
        "control,test\nerror,5\n1,2\n3,4\n",
        "A,about 1.5\n" + BODY,
        "g,v\nA,oops\n" + BODY,
    ],
)
def test_a_slip_in_the_first_row_is_no_header(text):
    assert read(text).tallies[0].unreadable == 1


def test_row_names_from_r():
    assert values(read('"g","v"\n"1","A",5\n"2","B",6\n"3","A",7\n"4","B",9\n')) == {"A": [5, 7], "B": [6, 9]}


def test_line_numbers_count_titles_ragged_rows_and_breaks_inside_cells():
    text = (
        'Title\n\ngroup,v,note\nA,1,"two\nlines"\nA,2\n\nB,?!,x\nB,1,200,x\nB,5,x\nB,6,x\nB,7,x\nTotal,21,\n'
    )
    dataset = read(text)
    assert values(dataset) == {"A": [1, 2], "B": [5, 6, 7]}
    assert [cell.place for cell in dataset.tallies[1].unreadable_cells] == ["line 8", "line 9"]
    lines = dataset.accounting_lines()
    assert "B: 5 read, 3 used, 0 missing, 2 unreadable" in lines
    assert "Skipped above the header: line 1" in lines
    assert "Skipped as totals, notes or repeats of the header: line 13" in lines


def test_an_unlabelled_total_is_a_question():
    with pytest.raises(Question, match=r"line 7 .*--total-row"):
        column("1.5", "2", "3", "4", "1", "11.5")
    assert column("1.5", "2", "3", "4", "1", "11.5", total_row=True) == [1.5, 2, 3, 4, 1]
    assert column("1.5", "2", "3", "4", "1", "11.5", total_row=False)[-1] == 11.5


def test_rows_without_a_group_are_counted():
    dataset = read(CLEAN + ",68.5\n")
    assert values(dataset) == EXPECTED
    assert dataset.experiment.notices == ("Rows without a group were left out: 1.",)


def test_labels_from_merged_cells_reach_down():
    assert values(read("group,v\nA,1\n,2\n,4\nB,5\n,7\n,8\n")) == {"A": [1, 2, 4], "B": [5, 7, 8]}
