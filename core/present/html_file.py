"""A report as one HTML file that makes no network request."""

from html import escape

from ..report.model import Report
from . import blocks, document, wording
from .charts.style import Chart

POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"

# No chart is wider than a printed page, because plotly cannot redraw between screen and paper.
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #16212b; background: #fff; margin: 0; }
main { max-width: 1040px; margin: 1.5rem auto; padding: 0 12px; }
.charts { display: flex; flex-wrap: wrap; gap: 0 24px; }
figure { width: min(100%, 508px); margin: .6rem 0; }
figure:only-child { width: min(100%, 690px); }
figure, tr, .tt-answer, .tt-notices, .tt-table { break-inside: avoid; }
h2, h2 + p { break-after: avoid; }
.tt-table table { font-size: .8rem; }
.tt-table th, .tt-table td { padding: .35rem .3rem; }
@page { margin: 14mm 10mm; }
@media print {
  body { print-color-adjust: exact; }
  main { margin: 0 auto; }
  .charts { display: block; }
  .modebar { display: none; }
}
"""
DRAW = """
for (const [index, chart] of JSON.parse(document.getElementById("charts").textContent).entries())
  Plotly.newPlot("chart-" + index, chart);
"""
LOOK = {"layout": {"font": {"family": "system-ui, sans-serif", "color": "#16212b"}}}


def _frame(chart: Chart, index: int) -> str:
    height = chart.titled["layout"]["height"]
    return (
        f'<figure aria-label="{escape(chart.description)}">'
        f'<div id="chart-{index}" style="height: {height}px"></div>'
        f"{blocks.paragraph(chart.caption, 'small')}</figure>"
    )


def to_fragment(report: Report) -> str:
    """For a notebook: without the charts, whose library would add 5 MB to every cell."""
    body = "".join(part for part in document.whole(report) if isinstance(part, str))
    return f"<div><style>{blocks.STYLE}</style>{body}</div>"


def to_html(report: Report) -> str:
    from plotly.io.json import to_json_plotly
    from plotly.offline import get_plotlyjs

    charts: list[Chart] = []
    body = []
    for part in document.whole(report):
        if isinstance(part, str):
            body.append(part)
            continue
        frames = [_frame(chart, len(charts) + place) for place, chart in enumerate(part)]
        body.append(f'<div class="charts">{"".join(frames)}</div>')
        charts += part
    # plotly's encoder escapes < and >, so no text can close the script element.
    figures = to_json_plotly(
        [
            chart.figure | {"layout": chart.titled["layout"] | {"template": LOOK}, "config": chart.config}
            for chart in charts
        ]
    )
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
        f"<title>{escape(wording.title(report))}</title><style>{blocks.STYLE}{STYLE}</style></head>"
        f"<body><main>{''.join(body)}{blocks.paragraph('Made with Trimtab.', 'small')}</main>"
        f'<script type="application/json" id="charts">{figures}</script>'
        f"<script>{get_plotlyjs()}</script><script>{DRAW}</script></body></html>"
    )
