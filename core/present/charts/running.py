"""The lift day by day."""

from collections.abc import Sequence
from typing import Any

from ...formats import number, percent
from ...studies.running import Course, Track
from ..running import day
from .style import FAINT, GREY, Chart, axis, colour, figure, rule, text

Series = Sequence[float | None]


def lift_over_time(course: Course, variant: int, name: str, is_rate: bool = False) -> Chart:
    """A finished test's lift inside its band, or a watched one's inside its boundary."""
    track, dates = course.tracks[variant], [when.isoformat() for when in course.dates]
    in_percent, what = course.relative or is_rate, "lift" if course.relative else "difference"
    lows, highs = _boundary(track, course.relative) if course.watched else (track.lows, track.highs)
    bottom, top = _range(track.values, lows, highs)
    # A day without a bound is shaded right across, or it would look clear.
    beyond = 10 * (top - bottom)
    edge: dict[str, Any] = {
        "type": "scatter",
        "mode": "lines",
        "x": dates,
        "hoverinfo": "skip",
    }
    edge["line"] = {"color": GREY, "width": 1.5 if course.watched else 0, "dash": "dash"}
    traces: list[dict[str, Any]] = [
        edge | {"y": [bottom - beyond if low is None else low for low in lows], "showlegend": False},
        edge
        | {
            "y": [top + beyond if high is None else high for high in highs],
            "name": "Could be chance" if course.watched else "Likely range",
            "fill": "tonexty",
            "fillcolor": FAINT,
        },
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": text(name, 40),
            "x": dates,
            "y": list(track.values),
            "line": {"color": colour(variant + 1), "width": 3},
            "marker": {"size": 6},
            "hovertemplate": f"%{{x|%-d %b}}: %{{y:{'+.1%' if in_percent else '+.4g'}}}<extra></extra>",
        },
    ]
    caption = f"Each point uses only what was known by that day. The band is the likely range of the {what}"
    caption += " for one look: leaving zero on some day along the way proves nothing."
    if course.watched:
        caption = (
            f"Each point uses only what was known by that day. The {what} is clear once it leaves the shaded "
            "area, which narrows as users come in."
        )
    last = track.values[-1] or 0
    return Chart(
        f"The {what} so far, day by day",
        figure(
            traces,
            axis(type="date", showgrid=False, nticks=6, tickangle=0) | {"tickformat": "%-d %b"},
            axis(what.capitalize(), is_rate=in_percent, range=[bottom, top]),
            shapes=[rule("y", 0, dash="dot")],
            showlegend=True,
        ),
        f"From {day(course.dates[0])} to {day(course.dates[-1])}, the {what} of {name} came to "
        f"{percent(last, signed=True) if in_percent else number(last, signed=True)}.",
        caption,
    )


def _boundary(track: Track, relative: bool) -> tuple[Series, Series]:
    """The band's arms laid around zero: the value leaves this just when its band leaves zero."""

    def around_zero(value: float | None, end: float | None) -> float | None:
        if value is None or end is None:
            return None
        # Lifts multiply, as long as the figure keeps its sign.
        return (1 + value) / (1 + end) - 1 if relative and min(value, end) > -1 else value - end

    lows, highs = (map(around_zero, track.values, ends, strict=True) for ends in (track.highs, track.lows))
    return list(lows), list(highs)


def _range(values: Series, lows: Series, highs: Series) -> tuple[float, float]:
    """The first days' swings and bands would flatten the rest, so they may run off the chart."""
    count = len(values)
    shown = [0.0, *values[count // 8 :], *lows[count // 2 :], *highs[count // 2 :]]
    low, high = (end(each for each in shown if each is not None) for end in (min, max))
    margin = (high - low) / 8 or 0.01
    return low - margin, high + margin
