"""A report as `VERSION.PAYLOAD.CHECKSUM`. The format is in docs/sharing.md.

Sent links must open for ever, so the `words_*.txt` files are never edited.
"""

import base64
import json
import re
import zlib
from pathlib import Path

import msgspec

from ..errors import InputError
from ..report.model import Report
from . import schema_1, schema_2, version_1, version_2
from .soundness import holds_together
from .writing import packed

VERSION = 2
LONGEST_LINK = 12_000  # Streamlit's server takes 16 KiB for the request line and all headers
LONGEST_UNPACKED = 200_000

DAMAGED = "This link is cut off or was altered, so it cannot be opened. Ask for the whole link again."
NEWER = "This link needs a newer Trimtab. Open it in an updated app."


class NewerLink(InputError):
    """A sound link from a later release."""


def _words(version: int) -> bytes:
    """Phrases that reports often hold, which the compression refers to and need not spell out."""
    return (Path(__file__).parent / f"words_{version}.txt").read_text(encoding="utf-8").encode()


def seal(content: bytes, version: int = VERSION) -> str:
    compressor = zlib.compressobj(9, wbits=-15, memLevel=9, zdict=_words(version))
    payload = base64.urlsafe_b64encode(compressor.compress(content) + compressor.flush()).decode().rstrip("=")
    text = f"{version}.{payload}"
    return f"{text}.{zlib.crc32(text.encode()):08x}"


def unseal(token: str) -> tuple[int, bytes]:
    if len(token) > LONGEST_LINK:
        raise InputError("This link is longer than any that Trimtab makes, so it was not opened.")
    if (stated := re.match(r"([0-9]{1,6})\.", token)) and int(stated[1]) > VERSION:
        raise NewerLink(NEWER)
    # A full stop or bracket that followed the link in a sentence may have come along with it.
    parts = re.fullmatch(r"(([1-9])\.([\w-]+))\.([0-9a-f]{8})[.,;:!)\]>\s]*", token, re.ASCII)
    if not parts or zlib.crc32(parts[1].encode()) != int(parts[4], 16):
        raise InputError(DAMAGED)
    decompressor = zlib.decompressobj(-15, zdict=_words(int(parts[2])))
    try:
        content = decompressor.decompress(base64.urlsafe_b64decode(parts[3] + "=="), LONGEST_UNPACKED)
    except ValueError, zlib.error:
        raise InputError(DAMAGED) from None
    if not decompressor.eof:
        raise InputError(DAMAGED)
    return int(parts[2]), content


def encode(report: Report) -> str:
    if not report.decisions:
        raise InputError("This report came from a version 1 link. Send that link, which still opens.")
    text = json.dumps(packed(report), separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return seal(text.encode(errors="replace"))


def decode(token: str) -> Report:
    version, content = unseal(token)
    try:
        report = _read(version, content)
    except NewerLink:
        raise
    except msgspec.MsgspecError, ValueError, TypeError, KeyError, RecursionError:
        raise InputError(DAMAGED) from None
    if not holds_together(report):
        raise InputError(DAMAGED)
    return report


def _read(version: int, content: bytes) -> Report:
    if version == 1:
        return version_1.read(msgspec.json.decode(content, type=schema_1.Report))
    if msgspec.json.decode(content, type=schema_2.Head).revision > schema_2.REVISION:
        raise NewerLink(NEWER)
    return version_2.read(msgspec.json.decode(content, type=schema_2.Report))
