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
    lows, highs = _boundary(track) if course.watched else (track.lows, track.highs)
    band = [(x, low, high) for x, low, high in zip(dates, lows, highs, strict=True) if low is not None]
    edge: dict[str, Any] = {
        "type": "scatter",
        "mode": "lines",
        "x": [x for x, _, _ in band],
        "hoverinfo": "skip",
    }
    edge["line"] = {"color": GREY, "width": 1.5 if course.watched else 0, "dash": "dash"}
    traces: list[dict[str, Any]] = [
        edge | {"y": [low for _, low, _ in band], "showlegend": False},
        edge
        | {
            "y": [high for _, _, high in band],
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
            axis(what.capitalize(), is_rate=in_percent, range=_range(track.values, lows, highs)),
            shapes=[rule("y", 0, dash="dot")],
            showlegend=True,
        ),
        f"From {day(course.dates[0])} to {day(course.dates[-1])}, the {what} of {name} came to "
        f"{percent(last, signed=True) if in_percent else number(last, signed=True)}.",
        caption,
    )


def _boundary(track: Track) -> tuple[Series, Series]:
    """The band's arms laid around zero: the value leaves this just when its band leaves zero."""

    def around_zero(ends: Series) -> Series:
        pairs = zip(track.values, ends, strict=True)
        return [None if value is None or end is None else value - end for value, end in pairs]

    return around_zero(track.highs), around_zero(track.lows)


def _range(values: Series, lows: Series, highs: Series) -> list[float] | None:
    """The first days' swings and bands would flatten the rest, so they may run off the chart."""
    count = len(values)
    shown = [0.0, *values[count // 8 :], *lows[count // 3 :], *highs[count // 3 :]]
    low, high = (end(each for each in shown if each is not None) for end in (min, max))
    return [low - (high - low) / 8, high + (high - low) / 8] if high > low else None
