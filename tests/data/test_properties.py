import csv
import gzip
import io
import random

import numpy as np
import pandas as pd
import pytest
from babel.numbers import format_currency, format_decimal

from core import InputError
from tests.data.reading import read, values

LOCALES = ["en_US", "de_DE", "fr_FR", "de_CH", "en_IN", "pt_BR", "sv_SE", "nl_NL"]
NOTES = ["", "plain", 'a "quote"', "comma, semi; pipe|", "two\nlines", "café", "#tag"]


def random_file(seed: int) -> tuple[bytes, dict[str, list[float]]]:
    """A table spelled by babel and written by the csv module, and the values that went in."""
    draw = random.Random(seed)
    locale, currency = draw.choice(LOCALES), draw.choice([None, "EUR", "USD"])
    labels = draw.choice([["A", "B"], ["control", "new, red"], ["0", "1", "2"], ["None", "NA"]])
    columns = draw.sample(
        ["group", "revenue", *draw.sample(["note", "order_id", "date"], draw.randint(0, 3))], k=2
    )
    columns = list(dict.fromkeys([*columns, "group", "revenue"]))
    text = io.StringIO()
    dialect = {"delimiter": draw.choice(",;\t|"), "lineterminator": draw.choice(["\n", "\r\n"])}
    writer = csv.writer(text, quoting=draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), **dialect)
    writer.writerows([*draw.choice([[], [["Checkout test"], []], [["# exported 2024-03-01"]]]), columns])
    expected: dict[str, list[float]] = {label: [] for label in labels}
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
    content = text.getvalue().encode(draw.choice(["utf-8", "utf-8-sig", "utf-16"]))
    return gzip.compress(content) if draw.random() < 0.1 else content, expected


def test_random_tables_in_random_dialects_read_back():
    for seed in range(200):
        content, expected = random_file(seed)
        assert values(read(content)) == expected, f"seed {seed}"


def hostile_bytes(seed: int, samples: list[bytes]) -> bytes:
    draw = random.Random(seed)
    if seed % 4 == 0:
        return draw.choice(
            [b"", b"PK\x03\x04", b"\x1f\x8b", b"PAR1", b"\xd0\xcf\x11\xe0", b'{"']
        ) + draw.randbytes(300)
    if seed % 4 == 1:
        pieces = [*'019,,;.\t\n\n\n\r" -#%(eAé{}[', "Total", "group", "count", "user", "date", "nan", "1.200"]
        return "".join(draw.choices(pieces, k=draw.randint(1, 60))).encode()
    content = bytearray(draw.choice(samples))
    for _ in range(draw.randint(1, 4)):
        start = draw.randrange(len(content))
        content[start : start + draw.randint(0, 3)] = draw.choice(
            [draw.randbytes(1), b'"', b"\n", b",", b"0"]
        )
    return bytes(content)


@pytest.fixture(scope="module")
def samples() -> list[bytes]:
    frame = pd.DataFrame({"user": list("abca"), "group": list("ABBA"), "v": [1.5, 2, 30, 4]})
    book = io.BytesIO()
    frame.to_excel(book)
    texts = frame.to_csv(), frame.to_json(orient="records", lines=True), "g;v;count\nA;1,5;3\nB;2;4\n"
    return [book.getvalue(), frame.to_parquet(), *(text.encode() for text in texts)]


def test_random_bytes_give_finite_values_or_an_input_error(samples):
    outcomes = set()
    for seed in range(800):
        try:
            groups = read(hostile_bytes(seed, samples)).experiment.groups
        except InputError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert all(len(group.values) and np.isfinite(group.values).all() for group in groups), (
                f"seed {seed}"
            )
    assert outcomes == {"read", "refused"}
