import pandas as pd
import pytest

from core.errors import InputError, Question
from core.importing import Upload, read_table
from core.reading import Reading
from tests.importing.building import column, groups, numbers, skipped, table, tables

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
        "Report,Checkout test\n" + CLEAN,
        "# exported, by the dashboard, in March\n# 2024\n" + CLEAN,
        "Report,Checkout test\nRows,5\n\n" + CLEAN,
        "Rows,5\nExported,2024-03-01\n" + CLEAN,
        CLEAN + "Total,68.5\n",
        CLEAN + "Max,41\n",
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
    found = table(text)
    assert (found.names, groups(found)) == (("group", "# of orders"), EXPECTED)
    assert not found.numbers("# of orders").unreadable.any()


def test_spaces_as_separator_and_as_padding():
    assert groups(table("group   v\n" + BODY.replace(",", "   "))) == EXPECTED
    assert groups(table('group, v\n"A", "1,200.5"\n"B", "950"\n')) == {"A": [1200.5], "B": [950]}


@pytest.mark.parametrize("pasted", [False, True])
def test_integers_under_as_many_names_are_columns(pasted):
    assert numbers(table("user,before,after\n7,100,102\n8,200,300\n", pasted=pasted)) == [102, 300]


def test_a_second_column_may_end_early():
    assert numbers(table("test,control\n1,7\n2,9\n5\n4")) == [7, 9, None, None]


def test_one_number_among_words_does_not_move_the_header():
    found = table("arm,search\n" + "A,red\nA,blue\nB,shoes\nA,hat\n" * 3 + "B,404\n")
    assert (found.names, found.size) == (("arm", "search"), 13)


def test_no_header():
    assert (table(BODY).has_header, groups(table(BODY))) == (False, EXPECTED)
    assert numbers(table("10.5\n20.1\n30.7")) == [10.5, 20.1, 30.7]


def test_the_header_guess_can_be_overruled():
    assert table("2023\t2024\n1\t3\n2\t5\n", header=True).names == ("2023", "2024")
    assert numbers(table("oops\n1\n2\n", header=False)) == [None, 1, 2]
    with pytest.raises(InputError, match="without a header"):
        table('{"v": 1}\n', header=False)


@pytest.mark.parametrize(
    "text",
    ["v\nabout 12.5\n1\n2\n", "a,b\n5,error\n1,2\n3,4\n", "A,about 1.5\n" + BODY, "g,v\nA,oops\n" + BODY],
)
def test_a_slip_in_the_first_row_is_no_header(text):
    found = table(text)
    assert found.numbers(found.names[-1]).unreadable.nonzero()[0].tolist() == [0]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            'Q1,Q2,arm\nHow likely?,From 1 to 7,arm\n"{""Id"":""a""}","{""Id"":""b""}","{""Id"":""c""}"',
            "Q1,Q2,arm",
        ),
        ("spend,visits,arm\nTotal spent,Visits made,Test group", "spend,visits,arm"),
        ("spend,visits,arm\n(USD),,", "spend,visits,arm"),
        ("Before,After,\nspend,spend,arm", "Before spend,After spend,arm"),
        ("spend,spend,\nsum,mean,\n,,arm", "spend sum,spend mean,arm"),
        ("Spend,,arm\nbefore,after,", "Spend before,after,arm"),
    ],
)
def test_a_header_of_several_rows(header, names):
    found = table(header + "\n" + "".join(f"{row},{row}.5,{'AB'[row % 2]}\n" for row in range(8)))
    assert (",".join(found.names), numbers(found, found.names[0])) == (names, list(range(8)))
    assert set(skipped(found).values()) == {"header"}


def test_names_above_descriptions_in_two_columns():
    assert table("arm,spend\nTest arm,Money spent\n" + BODY).names == ("arm", "spend")


def test_headings_that_span_columns():
    found = table(",Control,,Test,\nday,users,sales,users,sales\n" + "1,50,4,52,6\n2,48,3,50,7\n")
    assert found.names == ("day", "Control users", "Control sales", "Test users", "Test sales")


def test_row_numbers_from_r_and_pandas_are_named_as_such():
    frame = pd.DataFrame({"g": list("ABAB"), "v": [5, 6, 7, 9]}, index=[0, 7, 3, 12])
    for text in ('"g","v"\n"1","A",5\n"2","B",6\n"3","A",7\n"4","B",9\n', frame.to_csv()):
        found = table(text)
        assert (found.names, groups(found, "g")) == (("index", "g", "v"), {"A": [5, 7], "B": [6, 9]})
    assert table(frame.to_parquet()).names == ("g", "v")


def orders(header, line, size=40):
    rows = [
        line.format(id=1000 + row, arm="AB"[row % 2], plan=["Plus", "Basic", "Pro"][row % 3])
        for row in range(size)
    ]
    return "\n".join([header, *(f"{row},{7 * at % 31}.5" for at, row in enumerate(rows))]) + "\n"


@pytest.mark.parametrize(
    ("header", "line", "more"),
    [
        ("user_id,coupon,arm,v", "{id},,{arm}", ["2000,10% off total,A,5"]),
        ("user,coupon,arm,v", "{id},,{arm}", ["2000,10% off total,A,5"]),
        ("user_id,arm,plan,v", "{id},{arm},{plan}", ["2000,A,Total,5"]),
        ("who,arm,plan,v", "u{id},{arm},{plan}", ["u2000,A,Total,5"]),
        ("plan,user_id,arm,v", "{plan},{id},{arm}", ["Total,2000,A,5"]),
        ("arm,plan,v", "{arm},{plan}", ["A,Total,5", "B,Total,6", "A,Total,7", "B,Total,8"]),
        ("name,user_id,arm,v", "P{id},{id},{arm}", ["Max,2000,A,5"]),
        ("name,arm,v", "P{id},{arm}", ["Max,A,5"]),
        ("name,v", "P{id}", ["Max,5"]),
        ("name,v", "Person P{id}", ["Ann Lee,"]),
        ("arm,v", "{arm}", ["All,5", "All,6", "All,7"]),
        ("day,arm,v", "2024-03-01,{arm}", ["2024-03-01,Max,5", "2024-03-02,Max,6"]),
        ("arm,level,v", "{arm},{id}", ["A,max,5"]),
        ("order,arm,v", "#{id},{arm}", ["# 5,A,"]),
    ],
)
def test_a_row_of_data_stays_whatever_its_words(header, line, more):
    found = table(orders(header, line) + "\n".join(more))
    assert (found.size, found.skipped) == (40 + len(more), ())


@pytest.mark.parametrize(
    ("header", "line", "more"),
    [
        ("user_id,arm,v", "{id},{arm}", ["Total,,600"]),
        ("user_id,arm,v", "{id},{arm}", ["Total,A,300", "Total,B,300"]),
        ("user_id,arm,v", "{id},{arm}", [",A Total,300", ",Grand Total,600"]),
        ("who,arm,v", "u{id},{arm}", ["Mean,A,15", "Mean,B,16"]),
        ("arm,plan,v", "{arm},{plan}", ["A,Total,300", "B,Total,300"]),
        ("name,v", "P{id}", ["Min,0.5", "Max,30.5"]),
        ("name,v", "P{id}", ["Sum,600", "Mean,15", "Std. dev.,9"]),
        (",control,test", ",{id}", ["Sum,600,700", "Mittelwert,15,17", "SD,9,8"]),
        ("control,test", "{id}", ["Total,", "Mean,15"]),
    ],
)
def test_summaries_below_the_data_are_skipped(header, line, more):
    found = table(orders(header, line) + "\n".join(more))
    assert (found.size, skipped(found)) == (40, dict.fromkeys(range(42, 42 + len(more)), "total"))


def test_a_skipped_line_can_be_brought_back():
    text = "Title\n" + CLEAN + "Total,68.5\n"
    first, second = tables(text, text)
    assert [(each.line, each.kind, each.text) for each in first.skipped] == [
        (1, "title", "Title"),
        (8, "total", "Total | 68.5"),
    ]
    assert [each.size for each in tables(text, text, keep_lines=(8,))] == [6, 6]
    assert [each.size for each in tables(text, text, keep_lines=(second.skipped[1].key,))] == [5, 6]
    assert groups(table(text, keep_lines=(1, 8))) == EXPECTED | {"Total": [68.5]}
    for absent in (9, "other.csv:8", "eight"):
        with pytest.raises(InputError, match="no line"):
            table(text, keep_lines=(absent,))


def test_line_numbers_count_titles_ragged_rows_and_breaks_inside_cells():
    found = table(
        'Title\n\ngroup,v,note\nA,1,"two\nlines"\nA,2\n\nB,?!,x\nB,1,200,x\nB,5,x\nB,6,x\nB,7,x\nTotal,21,\n'
    )
    assert groups(found, name="v") == {"A": [1, 2], "B": [5, 6, 7]}
    assert [found.place(row) for row in found.numbers("v").unreadable.nonzero()[0]] == ["line 8", "line 9"]
    assert skipped(found) == {1: "title", 13: "total"}


@pytest.mark.parametrize(
    "cell", ["Good, fast, cheap.\n" * 6, 'say ""hi"",\n' * 20_000, "x" * 3_000_000], ids=len
)
@pytest.mark.parametrize("separator", ",^")
def test_valid_csv_with_a_long_or_multiline_cell(cell, separator):
    rows = [["g", "note", "v"], ["A", "x", "1"], ["B", "x"], ["A", f'"{cell}"', "3"], ["B", "x", "4"]]
    found = table(("sep=^\n" if separator == "^" else "") + "\n".join(map(separator.join, rows)))
    assert numbers(found) == [1, None, 3, 4]
    assert found.text("note")[2].as_py() == cell.replace('""', '"')


def test_columns_that_few_rows_reach():
    found = table("g,v,a,b,c\nA,1\nB,2,7\nA,3\nB,4\nA,5\n")
    assert [numbers(found, name) for name in "ac"] == [[None, 7, None, None, None], [None] * 5]
    assert found.text("a", [4, 1]).to_pylist() == ["", "7"]
    assert (found.profile("c").kind, found.preview().shape) == ("empty", (5, 5))


def test_blanks_are_rows():
    assert column("1", "", "2", "NULL", '""') == [1, None, 2, None, None]
    assert numbers(table("v\n1\n2\n\n\n")) == [1, 2]
    assert numbers(table("\n1\n2\n\n\n", pasted=True)) == [None, 1, 2, None, None]
    assert numbers(table("user\ta\tb\nu1\t10,5\t\nu2\t\t20,5\nu3\t\t\nu4\t\t\n")) == [None, 20.5, None, None]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,5\n2,25", [1.5, 2.25]),
        ("1, 2, 4.5", [1, 2, 4.5]),
        ("1\t2\t4,5\n", [1, 2, 4.5]),
        ("7", [7]),
        ("Revenue, EUR\n12,5\n9,99", [12.5, 9.99]),
        ("Revenue,EUR\n12,5\n\n31\n9,99", [12.5, None, 31, 9.99]),
        ("Revenue,EUR\n12,5\n1.204,75", [12.5, 1204.75]),
    ],
)
def test_pasted_values(text, expected):
    assert numbers(table(text, pasted=True)) == expected


@pytest.mark.parametrize(
    ("text", "pasted"), [("1,5\n2,25", False), ("a,b\n1,5\n2,25", True), ("a,b\n1,5\n2,25\n3", False)]
)
def test_one_number_or_two_columns_is_a_question(text, pasted):
    source = read_table([Upload("values", text.encode(), pasted)])
    with pytest.raises(Question, match="one number or two columns"):
        source.tables(Reading())
    assert numbers(source.tables(Reading(decimal="comma"))[0])[:2] == [1.5, 2.25]
    assert numbers(source.tables(Reading(decimal="point"))[0])[:2] == [5, 25]
