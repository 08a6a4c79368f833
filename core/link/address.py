"""A report's link: the app's address, with the report in its query."""

import ipaddress
import re
from urllib.parse import parse_qs, urlsplit

from ..errors import InputError
from ..report.model import Report
from .token import LONGEST_LINK, decode, encode

PARAMETER = "r"
MAIL_SAFE_LENGTH = 2000
CHAT_SAFE_LENGTH = 4000
ADDRESS = r"(https?://(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d+)?)(/[^\s?#]*)?(?:[?#]\S*)?"
PAGE = r"/(?:data|start|outliers|result|robustness|plan|guide)$"


def to_link(report: Report, base_url: str) -> str:
    link = f"{_root(base_url)}?{PARAMETER}={encode(report)}"
    if len(link) > LONGEST_LINK:
        raise InputError(
            f"This report needs a link of {len(link):,} characters, and {LONGEST_LINK:,} is the most. "
            "Share the HTML file."
        )
    try:
        read_link(link)
    except InputError:
        raise InputError(
            "This report has a name too long, or too many parts, for a link. Share the HTML file."
        ) from None
    return link


def read_link(link: str) -> Report:
    return decode(parse_qs(link.partition("?")[2]).get(PARAMETER, [""])[0])


def _root(base_url: str) -> str:
    """An address copied from the browser may end in a page's path, or in an earlier link's query."""
    if not (parts := re.fullmatch(ADDRESS, base_url.strip(), re.IGNORECASE)):
        raise InputError("The app's address must look like https://example.streamlit.app.")
    return f"{parts[1]}{re.sub(PAGE, '', (parts[2] or '').rstrip('/'))}/"


def is_local(link: str) -> bool:
    host = urlsplit(link).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
