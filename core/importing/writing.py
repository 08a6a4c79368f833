"""Tables as CSV that is safe to open in a spreadsheet."""

import codecs
import io
import zipfile
from collections.abc import Iterable
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from . import cells

# What a spreadsheet would run (OWASP, "CSV Injection"). A signed number is safe, and must stay a number.
FORMULA = r"(?s)[\s\x{3000}]*[-+=@－＋＝＠].*|[\t\r].*"
SIGNED_NUMBER = r"\s*[-+][$£€]?[0-9.,\s]*(?:[eE][-+]?[0-9]+)?\s*[%€]?"


def to_csv(pieces: Iterable[pa.Table], zipped_as: str | None = None) -> bytes:
    """The pieces' rows under one header; with `zipped_as`, as a zip archive with a file of that name."""
    output = io.BytesIO()
    if zipped_as is None:
        _write(pieces, output)
    else:
        with (
            zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=4) as archive,
            archive.open(zipped_as, "w", force_zip64=True) as member,
        ):
            _write(pieces, member)
    cells.release_memory()
    return output.getvalue()


def _write(pieces: Iterable[pa.Table], output: IO[bytes]) -> None:
    output.write(codecs.BOM_UTF8)  # without it, Excel reads UTF-8 as a Windows code page
    for index, piece in enumerate(pieces):
        columns = [_defused(column.combine_chunks()) for column in piece.columns]
        header = _defused(pa.array(piece.column_names, pa.string())).to_pylist()
        options = csv.WriteOptions(include_header=index == 0)
        csv.write_csv(pa.Table.from_arrays(columns, names=header), output, options)


def _defused(column: pa.Array) -> pa.Array:
    """An apostrophe in front keeps a formula as text."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if column.type not in (pa.string(), pa.large_string(), pa.string_view()):
        return column
    column = column.cast(pa.string())
    is_formula = cells.matches(column.fill_null(""), FORMULA)
    if not is_formula.any():
        return column
    is_formula = is_formula & ~cells.matches(column.fill_null(""), SIGNED_NUMBER)
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", column, ""), column)
