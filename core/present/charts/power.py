"""The chart of a plan."""

import numpy as np

from ...formats import percent
from ...studies.planning import Plan
from ..plans import which_group
from .style import GREY, Chart, axis, colour, figure, rule


def power_curve(plans: dict[str, Plan]) -> Chart:
    """The first plan is the one to follow."""
    chosen = next(iter(plans.values()))
    users = np.unique(
        np.rint(np.concatenate([np.linspace(2, 2.2 * plan.users, 40) for plan in plans.values()]))
    )
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "x": users.tolist(),
            "y": [plan.power(each) for each in users],
            "line": {"color": colour(1), "width": 3} if plan is chosen else {"color": GREY, "dash": "dot"},
            "hovertemplate": f"%{{x:,}} {plan.counts}: %{{y:.0%}}<extra></extra>",
        }
        for name, plan in plans.items()
    ]
    goal, size = percent(chosen.goal.power), f"{chosen.counts} in {which_group(chosen)}"
    return Chart(
        "The chance of detecting the lift",
        figure(
            traces,
            axis(size.capitalize()),
            axis("Power", is_rate=True, range=[0, 1.02]),
            340,
            shapes=[rule("y", chosen.goal.power, f"goal {goal}")],
        ),
        f"Power reaches {goal} at {chosen.users:,} {size}.",
    )
