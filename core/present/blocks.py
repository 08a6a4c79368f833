"""The pieces of a report as HTML, which the app and the exported file both show. All text is escaped here."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from .answer import Answer
from .tables import Table

STYLE = (Path(__file__).parent / "blocks.css").read_text(encoding="utf-8")
MARKS = {"good": "✓", "bad": "✕", "neutral": "≈", "info": "i", "caution": "!"}


def heading(text: str, level: int = 2) -> str:
    return f'<h{level} class="tt-heading">{escape(text)}</h{level}>'


def paragraph(text: str, kind: str = "text") -> str:
    """`kind` is text, lead, small, label or note."""
    return f'<p class="tt-{kind}">{escape(text)}</p>'


def answer(said: Answer) -> str:
    details = "".join(paragraph(detail) for detail in said.details)
    return (
        f'<div class="tt-answer tt-{said.tone}"><span class="tt-mark" '
        f'aria-hidden="true">{MARKS[said.tone]}</span>'
        f"<div>{paragraph(said.headline, 'lead')}{details}</div></div>"
    )


def notices(items: Sequence[str]) -> str:
    entries = "".join(f"<li>{escape(item)}</li>" for item in items)
    return (
        f'<div class="tt-notices">{paragraph("Before you decide", "label")}<ul>{entries}</ul></div>'
        if items
        else ""
    )


def table(rows: Table, description: str) -> str:
    head = "".join(f'<th scope="col">{escape(column)}</th>' for column in rows[0])
    body = "".join(_row(row) for row in rows)
    return (
        f'<div class="tt-table" role="region" tabindex="0" aria-label="{escape(description)}">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _row(row: dict[str, str]) -> str:
    (_, name), *rest = row.items()
    cells = "".join(f'<td data-label="{escape(column)}">{escape(cell)}</td>' for column, cell in rest)
    return f'<tr><th scope="row">{escape(name)}</th>{cells}</tr>'
