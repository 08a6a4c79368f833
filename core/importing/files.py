"""Files of any supported kind as grids. The kind is told from the content, not from the name."""

import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ..errors import InputError
from ..reading import Reading
from . import delimited, dialect, limits, records, workbooks
from .grid import Grid
from .limits import Budget

GZIP, ZIP, OLD_EXCEL, PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
JSON = rb'(?:(?:#|//|```).*\n|\s)*(?:\{\s*["}]|\[\s*[-0-9{][^\]\n]*[\n,:])'
NOT_READ = {
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8": "an image",
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01": "a Stata file",
    rb"\$FL[23]@": "an SPSS file",
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": "a SAS file",
    rb"RD[ABX][23]\n|[BX]\n\0\0\0[\x02\x03]": "an R data file",
    rb"ARROW1\0": "a Feather file",
    rb"(?i)\s*<(?:!doctype|html|\?xml|table)": "a web page or XML",
    rb"7z\xbc\xaf|Rar!\x1a|BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "an archive other than zip or gzip",
}
# What operating systems, Office, Spark and publishers leave beside the data.
CLUTTER = (
    r"(?i)(^|/)(\.[^./]|__MACOSX/|~\$|_(SUCCESS|committed|started|(common_)?metadata)"
    r"|(Thumbs\.db|desktop\.ini|(readme[^/.]*|licen[cs]e)(\.(txt|md|rst|pdf|html))?)$)"
)
DAMAGED_ARCHIVE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
)


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False)
    pasted: bool = False  # copied from a spreadsheet, which parts cells by tabs


def read_grids(upload: Upload, reading: Reading, budget: Budget, depth: int = 0) -> Iterator[Grid]:
    limits.check_size(len(upload.content))
    if not _is_archive(upload.content):
        yield from (replace(grid, file=upload.name) for grid in _read(upload, reading, budget))
        return
    if depth > 1:
        raise InputError("It has archives inside archives. Unpack it first.")
    for member in _unpack(upload, budget):
        yield from read_grids(member, reading, budget, depth + 1)


def _is_archive(content: bytes) -> bool:
    if not content.startswith(ZIP):
        return content.startswith(GZIP)
    try:
        return WORKBOOK_PARTS.isdisjoint(zipfile.ZipFile(io.BytesIO(content)).namelist())
    except DAMAGED_ARCHIVE:
        return True


def _unpack(upload: Upload, budget: Budget) -> Iterator[Upload]:
    try:
        yield from _gunzip(upload, budget) if upload.content.startswith(GZIP) else _unzip(upload, budget)
    except InputError:
        raise
    except DAMAGED_ARCHIVE as error:
        raise InputError("It cannot be unpacked: it is damaged, or protected by a password.") from error


def _check_unpacked(size: int, budget: Budget) -> None:
    limits.check_size(size, " once unpacked")
    budget.check(3 * size)  # the bytes, the cells made from them, and one column twice


def _gunzip(upload: Upload, budget: Budget) -> Iterator[Upload]:
    """Measure first, keeping nothing: gzip does not state its size reliably."""
    with gzip.open(io.BytesIO(upload.content)) as stream:
        size = stream.seek(limits.FILE_BYTES + 1)
        _check_unpacked(size, budget)
        stream.seek(0)
        yield Upload(upload.name, stream.read(size))


def _unzip(upload: Upload, budget: Budget) -> Iterator[Upload]:
    with zipfile.ZipFile(io.BytesIO(upload.content)) as archive:
        if "[Content_Types].xml" in archive.namelist():
            raise InputError("It is an Office document, but not a workbook.")
        members = [
            one for one in archive.infolist() if one.file_size and not re.search(CLUTTER, one.filename)
        ]
        if not members:
            raise InputError("The archive holds no data file.")
        limits.check_count(len(members), limits.FILES, "files")
        _check_unpacked(sum(member.file_size for member in members), budget)
        for member in sorted(members, key=lambda member: member.filename):
            with archive.open(member) as stream:  # reading only the stated size bounds a false statement
                name = f"{upload.name}/{member.filename.removeprefix('./')}"
                yield Upload(name, stream.read(member.file_size))


def _read(upload: Upload, reading: Reading, budget: Budget) -> list[Grid]:
    content = upload.content
    if not content:
        raise InputError("It is empty.")
    if content.startswith((ZIP, OLD_EXCEL)):
        return workbooks.read_workbook(content, budget)
    if content.startswith(PARQUET):
        from .parquet import read_parquet  # Arrow's module for it is slow to import

        return [read_parquet(content, budget)]
    for signature, kind in NOT_READ.items():
        if re.match(signature, content[:200]):
            raise InputError(f"It is {kind}, which Trimtab does not read. Export the data as CSV.")
    is_json_list = re.match(JSON, content[:2000]) and re.match(rb"\s*\[", content)
    budget.check((6 if is_json_list else 2) * len(content))  # a list is parsed whole, into objects
    text, encoding = dialect.decode(content, reading.encoding)
    if re.match(JSON, text[:2000]):
        grid = records.read_json(text, budget)
    else:
        is_tabbed = upload.pasted or upload.name.lower().endswith(".tsv")
        grid = delimited.read_text(text, is_tabbed, reading.decimal, budget)
    return [replace(grid, encoding=encoding, is_pasted=upload.pasted)]
