import pytest

from core import InputError
from core.data import Question
from tests.data.reading import column, read, values


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["10.5", "20.1"], [10.5, 20.1]),
        (["1,5", "2,25"], [1.5, 2.25]),
        (["950", '"1,200"', '"10,273"'], [950, 1200, 10273]),
        (["1.200", "3.5"], [1.2, 3.5]),
        (["1.200", "0.125"], [1.2, 0.125]),
        (["1.200", "3,5"], [1200, 3.5]),
        (["1.200", "1.200.000"], [1200, 1_200_000]),
        (["1 200,5", "2\u202f000", "3\u00a0000"], [1200.5, 2000, 3000]),
        (["1'200.50", "12,34,567"], [1200.5, 1_234_567]),
        (["$1,200", "($30)", "-$4", "$-5", "$ -"], [1200, -30, -4, -5, 0]),
        (["1.200 €", "950 €"], [1200, 950]),
        (["CHF 12.50", "7.25 CHF"], [12.5, 7.25]),
        (["Rs.500", "Rs. 12.5"], [500, 12.5]),
        (["12,50 kr.", "3 kr."], [12.5, 3]),
        (["12.5%", "50 %"], [0.125, 0.5]),
        (["−3", "4-", "+5", "(6)", ".5"], [-3, -4, 5, -6, 0.5]),
        (["1,5E+03", "−2e-2"], [1500, -0.02]),
        (["１２．５", "3"], [12.5, 3]),
        (["TRUE", "false", "Yes", "no", "1"], [1, 0, 1, 0, 1]),
    ],
)
def test_spellings(cells, expected):
    assert column(*cells) == expected


@pytest.mark.parametrize(
    "cell", ["1.2.3", "1,23,4", "12 kg", "1.2k", "2024-01-05", "5-10", "0x10", "no", "#REF!", "<5"]
)
def test_what_is_no_number_is_counted_and_not_guessed(cell):
    dataset = read(f"g\tv\nA\t1.5\nA\t2.5\nA\t{cell}\nB\t3.5\nB\t4\n")
    assert values(dataset) == {"A": [1.5, 2.5], "B": [3.5, 4]}
    assert str(dataset.tallies[0].unreadable_cells[0]) == f'line 4 ("{cell}")'
    assert dataset.experiment.notices == (
        "Cells that could not be read as numbers were left out: 1 in A, 0 in B.",
    )


def test_an_open_decimal_mark_is_a_question():
    with pytest.raises(Question, match=r'line 3 .* "1\.200".*--decimal') as caught:
        column("950", "1.200", "10.273")
    assert (caught.value.field, caught.value.options) == ("decimal", ("point", "comma"))
    assert "--" not in caught.value.question
    assert column("950", "1.200", "10.273", decimal="comma") == [950, 1200, 10273]
    assert column("950", "1.200", "10.273", decimal="point") == [950, 1.2, 10.273]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("g,v\nA,950\nA,1.200", 1.2),
        ("g;v\nA;950\nA;1.200", 1200),
        ("g\tv\tw\nA\t950\t0,5\nA\t1.200\t1,5", 1200),
        ("g;v;w\nA;950;0.5\nA;1.200;1.5", 1.2),
    ],
)
def test_the_file_may_settle_the_mark(text, expected):
    assert values(read(text, metric="v", group="g")) == {"A": [950, expected]}


def test_the_last_cell_can_settle_the_mark():
    assert column(*["1.200"] * 2000, "3,5")[0] == 1200


def test_each_file_has_its_own_mark():
    assert values(read("v\n1,5\n1.200", "v\n1.5\n1.200")) == {"Control": [1.5, 1200], "Test": [1.5, 1.2]}


def test_mixed_marks_are_a_question():
    with pytest.raises(Question, match="mixes"):
        column("1.5", "2,5", "3.5", "4,5")


def test_mixed_units_are_pointed_out():
    assert "mixes currencies" in read("v\n$5\n6 €\n$7").experiment.notices[0]
    assert "percent sign" in read("v\n5%\n6\n7%").experiment.notices[0]


def test_blanks_are_missing_unless_counted_as_zero():
    text = "v\n1\n2\n3\n4\n\n5\n6\n7\n8\n1000\n"
    tally = read(text).tallies[0]
    assert (tally.read, tally.used, tally.missing, str(tally.missing_cells[0])) == (10, 9, 1, "line 6")
    assert values(read(text, blanks_as_zero=True))["Sample"] == [1, 2, 3, 4, 0, 5, 6, 7, 8, 1000]
    assert read('v\n1\nNULL\n2\n""\n').tallies[0].missing == 2


def test_a_metric_of_words_is_refused():
    with pytest.raises(InputError, match=r'does not hold numbers: see line 2 \("red"\)'):
        read("g,colour,v\nA,red,1\nB,blue,2", metric="colour", group="g")
