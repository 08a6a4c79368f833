"""Files of any supported kind as one table. The kind is told from the content, not from the name."""

from __future__ import annotations

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from lzma import LZMAError
from pathlib import Path

from ..errors import InputError
from . import cells, delimited, dialect, limits, names, records, workbooks
from .sheet import Sheet

GZIP, ZIP, OLD_EXCEL, PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
JSON = rb'(?:(?:#|//|```).*\n|\s)*(?:\{\s*["}]|\[\s*[-0-9{][^\]\n]*[\n,:])'
NOT_TABLES = {
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8": "an image",
    rb"(?i)\s*<(?:!doctype|html|\?xml|table)": "a web page or XML",
    rb"7z\xbc\xaf|Rar!\x1a|BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "an archive other than zip or gzip",
}


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False)
    pasted: bool = False  # copied from a spreadsheet, which parts cells by tabs


def read_table(uploads: Sequence[Upload]) -> list[Sheet]:
    """Read uploaded files. With several, the first is the control."""
    return _read_all(uploads, limits.UPLOAD_BYTES)


def read_files(paths: Sequence[str | Path]) -> list[Sheet]:
    """Read files from disk. With several, the first is the control."""
    limits.check_groups(len(paths), "files")
    uploads = []
    for path in map(Path, paths):
        try:
            limits.check_size(path.stat().st_size, limits.UNPACKED_BYTES)
            with path.open("rb") as file:  # a pipe has no size to check beforehand
                content = file.read() if path.is_file() else file.read(limits.UNPACKED_BYTES + 1)
        except (OSError, InputError) as error:
            raise InputError(
                f"Cannot read {path}. {getattr(error, 'strerror', error)}".rstrip(".") + "."
            ) from None
        uploads.append(Upload(path.name, content))
    return _read_all(uploads, limits.UNPACKED_BYTES)


def _read_all(uploads: Sequence[Upload], limit: int) -> list[Sheet]:
    if not uploads:
        raise InputError("There is no file to read.")
    limits.check_groups(len(uploads), "files")
    sheets = []
    for name, upload in zip(names.unique([upload.name for upload in uploads]), uploads, strict=True):
        try:
            limits.check_size(len(upload.content), limit)
            for member in _unpack(replace(upload, name=name)):
                sheets += _read(member)
        except InputError as error:
            raise InputError(f"Cannot read {name}. {error}") from error.__cause__
    cells.release_memory()
    return sheets


def _unpack(upload: Upload) -> list[Upload]:
    try:
        if upload.content.startswith(GZIP):
            return [Upload(upload.name, _gunzip(upload.content))]
        if upload.content.startswith(ZIP):
            return _unzip(upload)
    except InputError:
        raise
    except (OSError, EOFError, ValueError, RuntimeError, zlib.error, LZMAError, zipfile.BadZipFile) as error:
        raise InputError(
            "It cannot be unpacked: it is damaged, incomplete or protected by a password."
        ) from error
    return [upload]


def _gunzip(content: bytes) -> bytes:
    """Measure first, keeping nothing: gzip does not state its size reliably."""
    with gzip.open(io.BytesIO(content)) as stream:
        while stream.read(limits.MEGABYTE):
            limits.check_unpacked(stream.tell())
        size = stream.tell()
        stream.seek(0)
        return stream.read(size)


def _unzip(upload: Upload) -> list[Upload]:
    with zipfile.ZipFile(io.BytesIO(upload.content)) as archive:
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        if WORKBOOK_PARTS.intersection(archive.namelist()):
            workbooks.check_stated_sizes(archive)
            return [upload]
        if "[Content_Types].xml" in archive.namelist():
            raise InputError("It is an Office document, but not a workbook.")
        members = [
            member
            for member in archive.infolist()
            if member.file_size
            and not re.search(r"(?i)(^|/)(\.|__MACOSX/|readme|licen[cs]e)", member.filename)
        ]
        if not members:
            raise InputError("The archive holds no data file.")
        limits.check_groups(len(members), "files in the archive")
        members.sort(key=lambda member: member.filename)
        unpacked = []
        for member in members:
            with archive.open(member) as stream:  # reading only the stated size bounds a false statement
                unpacked.append(Upload(f"{upload.name}/{member.filename}", stream.read(member.file_size)))
        return unpacked


def _read(upload: Upload) -> list[Sheet]:
    name, content = upload.name, upload.content
    if not content:
        raise InputError("It is empty.")
    if content.startswith(ZIP):
        _unpack(upload)  # a workbook inside an archive has a size of its own to check
    if content.startswith((ZIP, OLD_EXCEL)):
        return workbooks.read_workbook(name, content)
    if content.startswith(PARQUET):
        return [records.read_parquet(name, content)]
    for signature, kind in NOT_TABLES.items():
        if re.match(signature, content[:200]):
            raise InputError(f"It is {kind}, not a table. Save the data as CSV, Excel or Parquet.")
    text = dialect.as_utf8(content)
    if len(text) > 2 * limits.ROWS:
        limits.check_rows(text.count(b"\n"))
    if re.match(JSON, text[:2000]):
        return [records.read_json(name, text)]
    return [delimited.read_text(name, text, is_tabbed=upload.pasted or name.lower().endswith(".tsv"))]
