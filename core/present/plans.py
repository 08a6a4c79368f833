"""A plan in plain sentences."""

from ..experiment import Experiment
from ..formats import counted, percent
from ..outliers.recipe import Recipe
from ..studies.planning import Plan
from . import wording
from .answer import Answer
from .tables import Table


def plan(raw: Plan, treated: Plan, recipe: Recipe | None) -> Answer:
    goal = treated.goal
    headline = f"You need {treated.users:,} users in each group, {treated.total_users:,} in all"
    headline += "." if treated.days is None else f": about {counted(treated.days, 'day')}."
    details = [
        f"That gives a chance of {percent(goal.power)} to detect a true lift of {wording.lift(goal.lift)}."
    ]
    if recipe and raw != treated:
        doing = {"cap": "Capping", "remove": "Removing"}.get(recipe.treatment, "Replacing")
        saving = treated.saving_over(raw)
        change = (
            f"saves {percent(saving, 2)} of the users"
            if saving >= 0
            else f"costs {percent(-saving, 2)} more users"
        )
        details.append(f"{doing} the outliers {change}: raw values would need {raw.users:,} in each group.")
    if treated.days is not None and treated.days % 7:
        details.append("Run whole weeks, so that every weekday counts equally.")
    return Answer("info", headline, tuple(details))


def plan_basis(experiment: Experiment, source: str, recipe: Recipe) -> str:
    counts = {
        "users": "",
        "orders": " The data holds only buyers, so the plan counts buyers, not visitors.",
        "days": " Each row of the data is a day, so read “users” as days.",
    }
    return (
        f"From {experiment.metric} in {experiment.groups[0].label} of {source}, "
        f"with the method “{recipe.label()}”.{counts[experiment.rows_are]}"
    )


def plans(raw: Plan, treated: Plan, users: int | None) -> Table:
    return [
        {"Values": name, "Users in each group": f"{each.users:,}", "Users in all": f"{each.total_users:,}"}
        | ({"Days": f"{each.days:,}"} if each.days else {})
        | (
            {f"Smallest lift that {users:,} a group detect": wording.lift(each.detectable_lift(users))}
            if users
            else {}
        )
        for name, each in ({"Treated": treated, "Raw": raw} if raw != treated else {"Raw": raw}).items()
    ]
