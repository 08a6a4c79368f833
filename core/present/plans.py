"""A plan in plain sentences."""

from collections.abc import Iterator

from ..experiment import Experiment
from ..formats import counted, listed, number, ordinal, percent, sentence_case
from ..outliers.recipe import Recipe
from ..studies.baselines import MeanBaseline, RateBaseline
from ..studies.planning import LOOKS, Plan
from .answer import Answer
from .recipes import outliers_done


def statistic(quantile: float | None) -> str:
    if quantile is None:
        return "mean"
    return "median" if quantile == 0.5 else f"{ordinal(round(100 * quantile, 6))} percentile"


def which_group(plan: Plan) -> str:
    return "each group" if plan.goal.is_even else "the smallest group"


def named(raw: Plan, treated: Plan, recipe: Recipe | None) -> dict[str, Plan]:
    """The plans worth showing, the one to follow first."""
    if recipe is None or raw.users == treated.users:
        return {"All values": treated}
    return {sentence_case(outliers_done(recipe)): treated, "All values": raw}


def plan(raw: Plan, treated: Plan, recipe: Recipe | None, quantile: float | None = None) -> Answer:
    goal, counts = treated.goal, treated.counts
    if goal.is_even:
        headline = f"You need {treated.users:,} {counts} in each group, {treated.total_users:,} in all"
    else:
        control, *tests = (f"{users:,}" for users in treated.group_users)
        headline = f"You need {treated.total_users:,} {counts} in all, {control} in the control and "
        headline += f"{listed(tests)} in the {'test' if len(tests) == 1 else 'variants'}"
    headline += "." if treated.days is None else f": about {counted(treated.days, 'day')}."
    lift = percent(goal.lift, signed=True)
    aim = f"That gives a chance of {percent(goal.power)} to detect a true lift of {lift}" + (
        "." if quantile is None else f" in the {statistic(quantile)}."
    )
    return Answer("info", headline, (aim, *_saving(raw, treated, recipe), *_duration(treated)))


def _saving(raw: Plan, treated: Plan, recipe: Recipe | None) -> Iterator[str]:
    if recipe is None or raw.users == treated.users:
        return
    doing = {"cap": "Capping", "remove": "Removing"}.get(recipe.treatment, "Replacing")
    saving, counts = treated.saving_over(raw), treated.counts
    change = (
        f"saves {percent(saving, 2)} of the {counts}"
        if saving >= 0
        else f"costs {percent(-saving, 2)} more {counts}"
    )
    yield f"{doing} the outliers {change}: with all values you would need {raw.total_users:,} in all."


def _duration(plan: Plan) -> Iterator[str]:
    if plan.counts in ("buyers", "orders"):
        yield (
            f"The data holds only buyers, so these are {plan.counts}, not visitors. "
            "Add the visitors in each group to plan in visitors."
        )
        if plan.fewest_days is not None:
            yield (
                "The data does not say how many of a day's users buy, so the duration is unknown: "
                f"{counted(plan.fewest_days, 'day')} if every one did, and longer as fewer do."
            )
    if plan.goal.daily_looks:
        yield (
            "You may look every day. If the lift is real, the test stops on average after "
            f"{percent(plan.expected_share, 2)} of this size."
        )
    elif plan.days is not None and plan.days % 7:
        yield "Run whole weeks, so that every weekday counts equally."


def basis(experiment: Experiment, source: str, recipe: Recipe, quantile: float | None) -> str:
    figure = experiment.metric
    if not (experiment.is_rate or experiment.denominator):
        figure = f"the {statistic(quantile)} of {figure}"
    is_treated = not (recipe.keeps_all or experiment.is_rate)
    kept = outliers_done(recipe) if is_treated else "all values"
    adjusted = f", adjusted for {experiment.covariate}" if experiment.covariate and quantile is None else ""
    said = f"From {figure} in {experiment.groups[0].label} of {source}, with {kept}{adjusted}."
    if is_treated and quantile is None:
        said += " The chance is that of a clear difference, which may still depend on the outliers."
    return said


def assumptions(plan: Plan) -> tuple[str, ...]:
    return tuple(_assumptions(plan))


def _assumptions(plan: Plan) -> Iterator[str]:
    goal = plan.goal
    if isinstance(plan.baseline, RateBaseline):
        yield (
            f"The control's rate is {percent(plan.baseline.rate)}. The size has a continuity correction, "
            "as conversions come in whole numbers, so it is a little above some calculators'."
        )
    elif isinstance(plan.baseline, MeanBaseline):
        yield "The lift moves the mean, and the spread stays as typed."
    else:
        yield "The lift multiplies every value, so the spread grows with the mean."
    if plan.coverage < 1:
        yield f"For every 100 users there are {number(100 * plan.coverage, 3)} with a value, as in the data."
    if plan.traffic is not None and (goal.daily_users is None or plan.counts != "users"):
        yield f"Traffic is {number(plan.traffic, 3)} new {plan.counts} a day, from the data's dates."
    looks = f"is looked at about {LOOKS} times" if goal.daily_looks else "is read once, at its end"
    several = f", corrected for {goal.variants} variants" if goal.variants > 1 else ""
    yield f"The test {looks}. It is two-sided, at {percent(goal.confidence)} confidence{several}."


def table(plans: dict[str, Plan], users: int | None) -> list[dict[str, str]]:
    rows = []
    for name, each in plans.items():
        counts = each.counts.capitalize()
        row = {
            "Values": name,
            f"{counts} in {which_group(each)}": f"{each.users:,}",
            f"{counts} in all": f"{each.total_users:,}",
        }
        if each.days is not None:
            row["Days"] = f"{each.days:,}"
        if users is not None:
            lift = each.detectable_lift(users)
            shown = "None: too few" if lift is None else percent(lift, signed=True)
            row[f"Smallest lift that {users:,} detect"] = shown
        rows.append(row)
    return rows
