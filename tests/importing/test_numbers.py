import csv
import io
import math
import random

import pytest
from babel.numbers import format_currency, format_decimal

from core.errors import InputError, Question
from tests.importing.building import column, groups, numbers, table, tables


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["10.5", "20.1"], [10.5, 20.1]),
        (["1,5", "2,25"], [1.5, 2.25]),
        (["950", '"1,200"', '"10,273"'], [950, 1200, 10273]),
        (["950", '"1,200"', '"1,010,273"'], [950, 1200, 1_010_273]),
        (["1.200", "3.5"], [1.2, 3.5]),
        (["1.200", "0.125"], [1.2, 0.125]),
        (["1.200", "3,5"], [1200, 3.5]),
        (["1.200", "1.200.000"], [1200, 1_200_000]),
        (["1 200,5", "2\u202f000", "3\u00a0000"], [1200.5, 2000, 3000]),
        (["1'200.50", "12,34,567"], [1200.5, 1_234_567]),
        (["$1,200.00", "($30)", "-$4", "$-5", "$ -"], [1200, -30, -4, -5, 0]),
        (["CHF 12.50", "7.25 CHF"], [12.5, 7.25]),
        (["Rs.500", "Rs. 12.5"], [500, 12.5]),
        (["12,50 kr.", "3 kr."], [12.5, 3]),
        (["12.5%", "50 %"], [0.125, 0.5]),
        (["−3", "4-", "+5", "(6)", ".5", "'7", '="8"'], [-3, -4, 5, -6, 0.5, 7, 8]),
        (["1,5E+03", "−2e-2"], [1500, -0.02]),
        (["１２．５", "3"], [12.5, 3]),
        (["TRUE", "false", "Yes", "no", "1"], [1, 0, 1, 0, 1]),
        (["0:02:15", "26:00:00.5", "1 days 00:00:01", "-0:00:03"], [135, 93_600.5, 86_401, -3]),
        (["1", "inf", "NaN", "#N/A", "-"], [1, math.inf, None, None, None]),
    ],
)
def test_spellings(cells, expected):
    assert column(*cells) == expected


@pytest.mark.parametrize(
    "cell", ["1.2.3", "1,23,4", "12 kg", "1.2k", "2024-01-05", "5-10", "0x10", "no", "#REF!", "<5", "Ł5"]
)
def test_what_is_no_number_is_flagged_and_not_guessed(cell):
    found = table(f"g\tv\nA\t1.5\nA\t2.5\nA\t{cell}\nB\t3.5\nB\t4\n")
    assert numbers(found) == [1.5, 2.5, None, 3.5, 4]
    assert found.numbers("v").unreadable.tolist() == [False, False, True, False, False]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("form", ["{}", "R$ {}", "${}", "{} €"])
@pytest.mark.parametrize(
    ("written", "as_decimal", "as_thousands"), [(".", "point", "comma"), (",", "comma", "point")]
)
def test_three_digits_after_every_mark_are_a_question(separator, form, written, as_decimal, as_thousands):
    cells = [form.format(cell) for cell in ("950", f"93{written}395", f"1{written}205")]
    text = f"g{separator}v\n" + "".join(f'A{separator}"{cell}"\n' for cell in cells)
    with pytest.raises(Question, match=r"line 3 .*93.395.*--decimal") as caught:
        numbers(table(text))
    assert (caught.value.field, caught.value.options) == ("decimal", ("point", "comma"))
    assert numbers(table(text, decimal=as_decimal)) == [950, 93.395, 1.205]
    assert numbers(table(text, decimal=as_thousands)) == [950, 93_395, 1205]


@pytest.mark.parametrize("text", ["v\n950\n1.200\n10.273", "g;v\nA;950\nA;1,200", 'v\n9500\n"1,200"\n950'])
def test_a_padded_zero_settles_only_quoted_commas_beside_small_whole_numbers(text):
    with pytest.raises(Question, match="--decimal"):
        numbers(table(text))


def test_a_doubt_about_one_column_leaves_the_others_readable():
    assert numbers(table("a;b\n1.200;5\n950;6")) == [5, 6]


def test_other_measurements_may_settle_the_mark_but_versions_do_not():
    assert numbers(table("w\tv\n0,5\t950\n1,5\t1.200")) == [950, 1200]
    assert numbers(table("w;v\n0.5;950\n1.5;1.200")) == [950, 1.2]
    with pytest.raises(Question):
        numbers(table("version;v\n" + "2.1;950\n2.2;1.200\n" * 3))


def test_the_last_cell_can_settle_the_mark_but_a_skipped_one_cannot():
    assert column(*["1.200"] * 2000, "3,5")[0] == 1200
    with pytest.raises(Question):
        numbers(table("g;v\n" + "A;1.200\n" * 9 + "Mean;1.5"))


def test_each_file_has_its_own_mark():
    found = [each.numbers("v") for each in tables("v\n1,5\n1.200", "v\n1.5\n1.200", "v\n1\n2")]
    assert [(each.mark, each.values[1].as_py()) for each in found] == [
        ("comma", 1200),
        ("point", 1.2),
        (None, 2),
    ]


def test_mixed_marks_are_a_question():
    with pytest.raises(Question, match="mixes"):
        column("1.5", "2,5", "3.5", "4,5")
    assert column("1.5", "2,5", "3.5", "4,5", decimal="comma") == [None, 2.5, None, 4.5]


def test_a_mark_that_the_values_contradict_is_refused():
    with pytest.raises(InputError, match=r'line 3 .*"12\.5".*decimal comma'):
        column("1.200", "12.5", decimal="comma")


def test_signs_are_reported():
    assert table("v\n$5\n6 €\n7%\n8").numbers("v").signs == {"$", "€", "%", ""}


LOCALES = ["en_US", "de_DE", "fr_FR", "de_CH", "en_IN", "pt_BR", "sv_SE", "nl_NL"]
NOTES = ["", "plain", 'a "quote"', "comma, semi; pipe|", "two\nlines", "café", "#tag"]


def random_file(seed):
    """A table spelled by babel and written by the csv module, and the values that went in."""
    draw = random.Random(seed)
    locale, currency = draw.choice(LOCALES), draw.choice([None, "EUR", "USD"])
    labels = draw.choice([["A", "B"], ["control", "new, red"], ["0", "1", "2"], ["None", "NA"]])
    columns = ["group", "revenue", *draw.sample(["note", "order_id", "date"], draw.randint(0, 3))]
    draw.shuffle(columns)
    text = io.StringIO()
    dialect = {"delimiter": draw.choice(",;\t|"), "lineterminator": draw.choice(["\n", "\r\n"])}
    writer = csv.writer(text, quoting=draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), **dialect)
    writer.writerows([*draw.choice([[], [["Checkout test"], []], [["# exported 2024-03-01"]]]), columns])
    expected = {label: [] for label in labels}
    for row in range(draw.choice([6, 40, 400])):
        label, value = (
            labels[row % len(labels)],
            round(draw.lognormvariate(5, 3) * draw.choice([1, 1, -1]), 2),
        )
        spelled = format_decimal(value, "#,##0.00", locale)
        if currency:
            spelled = format_currency(value, currency, locale=locale, format_type="accounting")
        if row > 5 and draw.random() < 0.05:
            spelled = draw.choice(["", "NULL", "n/a"])
        else:
            expected[label].append(value)
        cells = {"group": label, "revenue": spelled, "note": draw.choice(NOTES), "order_id": f"{row:06d}"}
        writer.writerow([cells.get(name, f"2024-03-{row % 28 + 1:02d}") for name in columns])
    return text.getvalue().encode(draw.choice(["utf-8", "utf-8-sig", "utf-16"])), expected


def test_random_tables_in_random_dialects_read_back():
    for seed in range(200):
        content, expected = random_file(seed)
        assert groups(table(content), "group", "revenue") == expected, f"seed {seed}"
