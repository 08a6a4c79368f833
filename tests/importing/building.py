"""Builds inputs, and reads them in short."""

import io
import zipfile

import openpyxl

from core.importing import Upload, read_table
from core.reading import Reading


def tables(*contents, pasted=False, memory=None, **choices):
    uploads = [
        Upload(f"file{place}.csv", content.encode() if isinstance(content, str) else content, pasted)
        for place, content in enumerate(contents, 1)
    ]
    return read_table(uploads, Reading(**choices), memory=memory).tables(Reading(**choices))


def table(content, **choices):
    (only,) = tables(content, **choices)
    return only


def numbers(found, name=None):
    """The values of a column; by default, of the last."""
    return found.numbers(name or found.names[-1]).values.to_pylist()


def column(*cells, **choices):
    return numbers(table("\n".join(["v", *cells]), **choices))


def groups(found, by=None, name=None):
    """The values that are present, by label; by default, the last column's by the first's."""
    grouped = {}
    for label, value in zip(
        found.labels(by or found.names[0]).to_pylist(), numbers(found, name), strict=True
    ):
        if value is not None:
            grouped.setdefault(label, []).append(value)
    return grouped


def skipped(found):
    return {each.line: each.kind for each in found.skipped}


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(rows, edit=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    edit(book.active)
    return written(book.save)
