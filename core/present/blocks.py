"""The pieces of a report as HTML, which the app and the exported file both show. All text is escaped here."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from .answer import Answer, Tone
from .tables import Rows

STYLE = "".join(
    (Path(__file__).parent / name).read_text(encoding="utf-8") for name in ("blocks.css", "scorecard.css")
)
MARKS: dict[Tone, str] = {"good": "✓", "bad": "✕", "neutral": "≈", "info": "i", "caution": "!"}


def heading(text: str, level: int = 2) -> str:
    return f'<h{level} class="tt-heading">{escape(text)}</h{level}>'


def paragraph(text: str, kind: str = "text") -> str:
    """`kind` is text, lead, small, label, note, banner or worth."""
    return f'<p class="tt-{kind}">{escape(text)}</p>'


def mark(sign: str) -> str:
    return f'<span class="tt-mark" aria-hidden="true">{sign}</span>'


def answer(said: Answer) -> str:
    action = f'<b class="tt-action">{escape(said.action)}</b> ' if said.action else ""
    details = paragraph(" ".join(said.details)) if said.details else ""
    return (
        f'<div class="tt-answer tt-{said.tone}">{mark(MARKS[said.tone])}'
        f'<div><p class="tt-lead">{action}{escape(said.headline)}</p>{details}</div></div>'
    )


def notices(items: Sequence[str]) -> str:
    if not items:
        return ""
    entries = "".join(f"<li>{escape(item)}</li>" for item in items)
    return f'<div class="tt-notices">{paragraph("Before you decide", "label")}<ul>{entries}</ul></div>'


def strip(items: Sequence[tuple[Tone | None, str]]) -> str:
    entries = "".join(
        f'<li class="tt-{tone}">{mark(MARKS[tone])}{escape(text)}</li>'
        if tone
        else f"<li>{escape(text)}</li>"
        for tone, text in items
    )
    return f'<ul class="tt-strip" aria-label="Dates, users and checks">{entries}</ul>'


def fold(summary: str, html: str) -> str:
    return f'<details class="tt-fold"><summary>{escape(summary)}</summary>{html}</details>'


def table(rows: Rows, description: str) -> str:
    head = "".join(f'<th scope="col">{escape(column)}</th>' for column in rows[0])
    body = "".join(_row(row) for row in rows)
    return (
        f'<div class="tt-table" role="group" tabindex="0" aria-label="{escape(description)}">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _row(row: dict[str, str]) -> str:
    (_, name), *rest = row.items()
    cells = "".join(f'<td data-label="{escape(column)}">{escape(cell)}</td>' for column, cell in rest)
    return f'<tr><th scope="row">{escape(name)}</th>{cells}</tr>'
