"""The values in their order, with the flagged ones marked. It needs rows, so no report holds it."""

import numpy as np

from ...arrays import Floats, Ints
from ...experiment import Group
from ...outliers.treatment import Fit
from ...report.summary import Bins, GroupSummary
from ...sample import Sample
from .style import FLAGGED, Chart, axis, colour, figure
from .values import fence_lines, value_axis

ALL_POINTS_UP_TO = 1300
SCATTER_POINTS = 600
EXTREME_POINTS = 100  # at each end


def scatter_rows(group: Group) -> Ints:
    """The places in `group.values` worth drawing: evenly spaced ones, and the extremes at both ends."""
    values = group.judged
    if len(values) <= ALL_POINTS_UP_TO:
        return np.arange(len(values))
    spaced = np.linspace(0, len(values) - 1, SCATTER_POINTS).astype(int)
    if group.size / 2 < group.sample.count_equal(0) < group.size:  # the zeros will not be drawn
        nonzero = np.flatnonzero(values)
        spaced = nonzero[np.linspace(0, len(nonzero) - 1, SCATTER_POINTS).astype(int)]
    # In a frequency table each entry is a row; elsewhere each value is.
    entries = group.sample if group.counts is None else Sample.of(values)
    low, high = entries.value_at(np.array([EXTREME_POINTS, entries.size - 1 - EXTREME_POINTS]))
    ends = [int(values.argmin()), int(values.argmax())]
    return np.unique(np.concatenate([spaced, ends, np.flatnonzero((values < low) | (values > high))]))


def scatter(fit: Fit, rows: Ints, summary: GroupSummary, index: int, bins: Bins, metric: str) -> Chart:
    values: Floats = fit.group.judged[rows]
    flags, (low, high) = fit.boundary.flags(values), bins.edges[[0, -1]]
    symbols = np.where(
        values > high, "triangle-up", np.where(values < low, "triangle-down", np.where(flags, "x", "circle"))
    )
    drawn = values > 0 if bins.log else (values != 0) | flags | (not bins.without_zeros)
    traces = []
    for name, chosen, shade, size in (
        ("Kept", ~flags & drawn, colour(index), 5),
        ("Flagged", flags & drawn, FLAGGED, 8),
    ):
        kinds = symbols[chosen].tolist()
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": name,
                "x": rows[chosen] + 1,
                "y": np.clip(values[chosen], *bins.past_ends(0.05)),
                "customdata": values[chosen],
                "marker": {
                    "color": shade,
                    "size": size,
                    "opacity": 0.7,
                    "symbol": kinds if len(set(kinds)) > 1 else next(iter(kinds), "x"),
                },
                "hovertemplate": "value %{x:,}: %{customdata:,.6~r}<extra></extra>",
            }
        )
    captions = []
    if np.any(drawn & ((values < low) | (values > high))):
        captions.append("Triangles stand for values beyond the axis.")
    if summary.before.undrawn:
        captions.append(f"{'Values of 0 or less' if bins.log else 'Zeros'} are not drawn.")
    if len(rows) < len(fit.group.values):
        captions.append(f"Drawn: the extremes and an even sample of the {len(fit.group.values):,} rows.")
    return Chart(
        f"{summary.label}: the flagged values",
        figure(
            traces,
            axis("Position in the group"),
            value_axis(bins, metric, margin=0.09),
            shapes=fence_lines(summary, bins, "y"),
            showlegend=True,
        ),
        (
            f"The values of {metric} in {summary.label} in their order, "
            f"with the {summary.flagged:,} flagged ones as crosses."
        ),
        " ".join(captions),
    )
