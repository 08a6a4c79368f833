import csv
import io
import zipfile

import pyarrow as pa

from core.importing.writing import to_csv


def rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_formulas_are_defused_and_signed_numbers_are_not():
    formulas = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t1", "＝1+1", "＋A1", "－A1", "＠A1", "\u3000＝1"]
    safe = ["-5", "+1.5e3", "-$1,200.50", "a=b"]
    for column in (pa.array(formulas + safe), pa.array(formulas + safe).dictionary_encode()):
        written = rows(to_csv([pa.table({"=name": column})]))
        assert [row[0] for row in written] == ["'=name", *(f"'{cell}" for cell in formulas), *safe]


def test_pieces_share_one_header_and_may_be_zipped():
    pieces = [pa.table({"g": ["é", None], "v": [1.5, None]}), pa.table({"g": ["B"], "v": [2.0]})]
    content = zipfile.ZipFile(io.BytesIO(to_csv(pieces, "data.csv"))).read("data.csv")
    assert rows(content) == [["g", "v"], ["é", "1.5"], ["", ""], ["B", "2"]]
