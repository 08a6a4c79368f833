"""What all charts share: colours, layout, and labels that stay text."""

import html
import re
import textwrap
from dataclasses import dataclass
from typing import Any

Figure = dict[str, Any]

# After Okabe and Ito's colour-blind-safe set, at a lightness that reads on white and on near-black.
GROUP_COLOURS = ("#2F8AC9", "#DB7A12", "#14A07F", "#C76BA0", "#A39410", "#7A7FE0")
GREY = "#858F99"
FAINT = "rgba(133, 143, 153, 0.25)"
FLAGGED = "#A855D8"
DASHES = ("dot", "solid", "dash", "dashdot", "longdash")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "pentagon")
TITLE_WIDTH = 42
SLIDE = 960, 540


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    figure: Figure
    description: str  # what the chart shows, for a reader who cannot see it
    caption: str = ""

    @property
    def titled(self) -> Figure:
        """The title is part of the figure, so that a downloaded picture has it."""
        wrapped, layout = text(self.title, TITLE_WIDTH), self.figure["layout"]
        room = 10 + 20 * (wrapped.count("<br>") + 1)
        height = layout["height"] + room
        # Plotly's own margin for a title pushes all lines but the last out of the picture.
        title = {"text": wrapped, "font": {"size": 15, "weight": 600}, "x": 0, "pad": {"l": 4}}
        placed = {
            "title": title | {"yref": "container", "y": 1 - 20 / height, "yanchor": "bottom"},
            "legend": layout["legend"] | {"yref": "container", "y": 1 - room / height, "yanchor": "top"},
            "margin": layout["margin"] | {"t": layout["margin"]["t"] + room},
            "height": height,
        }
        return self.figure | {"layout": layout | placed}

    @property
    def config(self) -> dict[str, Any]:
        picture = {
            "filename": "-".join(re.findall(r"\w+", self.title.lower()))[:60] or "chart",
            "width": SLIDE[0],
            "height": max(SLIDE[1], self.titled["layout"]["height"]),
            "scale": 2,
        }
        return {
            "displaylogo": False,
            "showSendToCloud": False,
            "displayModeBar": True,
            "modeBarButtons": [["toImage"]],
            "toImageButtonOptions": picture,
            "responsive": True,
        }


def colour(group: int) -> str:
    """The control's colour is never reused."""
    return GROUP_COLOURS[group and 1 + (group - 1) % (len(GROUP_COLOURS) - 1)]


def text(label: str, width: int = 22, most_lines: int = 3) -> str:
    """A user's label, wrapped and escaped: plotly would render its tags."""
    lines = textwrap.wrap(label, width, max_lines=most_lines, placeholder="…")
    return "<br>".join(html.escape(line, quote=False).replace("%", "&#37;") for line in lines)


def axis(title: str = "", *, is_rate: bool = False, **more: Any) -> dict[str, Any]:
    return {
        "title": {"text": text(title, 60)},
        "automargin": True,
        "zeroline": False,
        "tickformat": "~%" if is_rate else "",
        **more,
    }


def named_axis(labels: list[str], width: int = 22, **more: Any) -> dict[str, Any]:
    """Positions 0, 1, 2... with a label each, so that labels such as "1" or "10" never become numbers."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": [text(label, width) for label in labels]}
    return axis(range=[-0.5, len(labels) - 0.5], showgrid=False) | ticks | more


def rule(
    direction: str, at: float, label: str = "", *, dash: str = "dash", left: bool = False
) -> dict[str, Any]:
    """A line right across the plot, at an x or a y value."""
    across = "y" if direction == "x" else "x"
    shape = {
        "type": "line",
        f"{direction}0": at,
        f"{direction}1": at,
        f"{across}ref": "paper",
        f"{across}0": 0,
        f"{across}1": 1,
    }
    shape["line"] = {"color": GREY, "width": 1 if dash == "dot" else 1.5, "dash": dash}
    if label:
        shape["label"] = {
            "text": label,
            "textposition": "end",
            "textangle": 0,
            "font": {"size": 11},
            "yanchor": "bottom",
            "xanchor": "left" if left else "right",
        }
    return shape


def figure(
    traces: list[dict[str, Any]],
    xaxis: dict[str, Any],
    yaxis: dict[str, Any],
    height: int = 300,
    **layout: Any,
) -> Figure:
    common = {
        "height": height,
        "margin": {"l": 8, "r": 12, "t": 22, "b": 8},
        "legend": {"orientation": "h", "x": 0},
        "hovermode": "closest",
        "dragmode": False,  # a finger on a chart scrolls the page
    }
    return {"data": traces, "layout": common | {"xaxis": xaxis, "yaxis": yaxis} | layout}


def outline(
    edges: list[float], heights: list[float], name: str, shade: str, dash: str = "solid"
) -> dict[str, Any]:
    """A histogram drawn as one stepped line, so that several can overlap."""
    return {
        "type": "scatter",
        "mode": "lines",
        "name": text(name, 40),
        "x": [edges[0], *edges],
        "y": [0, *heights, 0],
        "line": {"shape": "hv", "color": shade, "dash": dash},
        "hoverinfo": "skip",
    }
