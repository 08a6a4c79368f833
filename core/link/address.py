"""A report carried whole in a link: `?r=VERSION.PAYLOAD.CHECKSUM`. The format is in docs/sharing.md.

Links must open in every later release. Never edit `words_1.txt`, and add fields to the report's
classes only at their end and with a default. Any other change needs a new version and a migration.
"""

import base64
import ipaddress
import json
import re
import zlib
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import msgspec

from ..errors import InputError
from ..report.model import Report
from ..report.summary import SHARE_UNITS
from . import schema_1
from .packing import pack, unpack
from .upgrade_1 import upgrade

VERSION = 2
PARAMETER = "r"
MAIL_SAFE_LENGTH = 2000
CHAT_SAFE_LENGTH = 4000
LONGEST_LINK = 12_000  # Streamlit's server takes 16 KiB for the request line and all headers
LONGEST_UNPACKED = 200_000

DAMAGED = "This link is cut off or was altered, so it cannot be opened. Ask for the whole link again."


def _words() -> bytes:
    """Phrases that reports often hold, which the compression refers to and need not spell out."""
    return (Path(__file__).parent / "words_1.txt").read_text(encoding="utf-8").encode()


def seal(content: bytes) -> str:
    compressor = zlib.compressobj(9, wbits=-15, memLevel=9, zdict=_words())
    payload = base64.urlsafe_b64encode(compressor.compress(content) + compressor.flush()).decode().rstrip("=")
    text = f"{VERSION}.{payload}"
    return f"{text}.{zlib.crc32(text.encode()):08x}"


def encode(report: Report) -> str:
    return seal(
        json.dumps(pack(report), separators=(",", ":"), ensure_ascii=False, allow_nan=False).encode(
            errors="replace"
        )
    )


def to_link(report: Report, base_url: str) -> str:
    link = f"{_root(base_url)}?{PARAMETER}={encode(report)}"
    if len(link) > LONGEST_LINK:
        raise InputError(
            f"This report needs a link of {len(link):,} characters, and {LONGEST_LINK:,} is the most. "
            "Share the HTML file."
        )
    try:
        from_link(link)
    except InputError:
        raise InputError(
            "This report has a name too long, or too many parts, for a link. Share the HTML file."
        ) from None
    return link


def _root(base_url: str) -> str:
    if not re.fullmatch(
        r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d+)?(/[^\s?#]*)?", base_url.strip(), re.IGNORECASE
    ):
        raise InputError(
            "The app's address must look like https://example.streamlit.app, with nothing after a ? or #."
        )
    return base_url.strip().rstrip("/") + "/"


def is_local(link: str) -> bool:
    host = urlsplit(link).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def from_link(link: str) -> Report:
    return decode(parse_qs(link.partition("?")[2]).get(PARAMETER, [""])[0])


def decode(token: str) -> Report:
    if len(token) > LONGEST_LINK:
        raise InputError("This link is longer than any that Trimtab makes, so it was not opened.")
    if (version := re.match(r"([0-9]{1,6})\.", token)) and int(version[1]) > VERSION:
        raise InputError("This link was made by a newer version of Trimtab. Open it in an updated app.")
    # A full stop or bracket that followed the link in a sentence may have come along with it.
    parts = re.fullmatch(r"([12]\.([\w-]+))\.([0-9a-f]{8})[.,;:!)\]>\s]*", token, re.ASCII)
    if not parts or zlib.crc32(parts[1].encode()) != int(parts[3], 16):
        raise InputError(DAMAGED)
    try:
        decompressor = zlib.decompressobj(-15, zdict=_words())
        content = decompressor.decompress(base64.urlsafe_b64decode(parts[2] + "=="), LONGEST_UNPACKED)
        if token.startswith("1."):
            report = upgrade(msgspec.json.decode(content, type=schema_1.Report))
        else:
            report = unpack(Report, json.loads(content))
    except (msgspec.MsgspecError, KeyError, ValueError, TypeError, OverflowError, RecursionError, zlib.error):
        raise InputError(DAMAGED) from None
    if not (decompressor.eof and _holds_together(report)):
        raise InputError(DAMAGED)
    return report


def _holds_together(report: Report) -> bool:
    """Whether the parts agree in number, as drawing them takes for granted."""
    variants, bins = len(report.groups) - 1, report.bins
    summaries = [summary for group in report.groups for summary in (group.before, group.after)]
    per_variant = [
        report.outcomes,
        *(method.effects for method in report.methods),
        *(score.findings for score in report.scores),
    ]
    if split := report.segments:
        per_variant += [
            split.p_differs,
            *(segment.findings for segment in split.segments if segment.findings),
        ]
    return (
        1 <= variants < 20
        and 1 <= len(report.methods) <= 40
        and all(len(each) == variants for each in per_variant)
        and not bins.log
        and bins.width > 0
        and bins.count > 0
        and all(
            each.size > 0 and len(each.heights) == bins.count and max(each.heights) <= 10**6 * SHARE_UNITS
            for each in summaries
        )
        and (split is None or bool(split.segments))
    )
