"""The chart of a plan."""

import numpy as np

from ...formats import percent
from ...studies.planning import Plan
from .style import GREY, Chart, axis, colour, figure, rule


def power_curve(raw: Plan, treated: Plan) -> Chart:
    plans = {"Raw": raw, "Treated": treated} if raw != treated else {"Power": raw}
    users = np.unique(
        np.rint(np.concatenate([np.linspace(1, 2.2 * plan.users, 50) for plan in plans.values()]))
    )
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "x": users.tolist(),
            "y": [plan.power(each) for each in users],
            "line": {"color": GREY, "dash": "dot"} if name == "Raw" else {"color": colour(1), "width": 3},
            "hovertemplate": "%{x:,} users: %{y:.0%}<extra></extra>",
        }
        for name, plan in plans.items()
    ]
    goal = percent(raw.goal.power)
    return Chart(
        "The chance of detecting the lift",
        figure(
            traces,
            axis("Users in each group"),
            axis("Power", is_rate=True, range=[0, 1.02]),
            340,
            shapes=[rule("y", raw.goal.power, f"goal {goal}")],
        ),
        f"Power reaches {goal} at {treated.users:,} users in each group.",
    )
