"""A plan from the loaded data, and its way back into the analysis."""

from dataclasses import replace

from ..data.dataset import Dataset
from ..errors import InputError
from ..outliers.recipe import Recipe
from ..outliers.suggest import suggest
from ..spec import Spec
from .planning import Goal, Plan, plan_from_data


def plan_like(dataset: Dataset, goal: Goal, quantile: float | None) -> tuple[Plan, Plan, Recipe]:
    """The primary metric's plans with all values and under its recipe, and that recipe."""
    experiment, assigned = dataset.experiment, dataset.assignment.users
    recipe = dataset.spec.metrics[0].recipe or suggest(experiment).recipe
    raw, treated = plan_from_data(
        experiment,
        recipe,
        goal,
        replace(dataset.spec.settings, quantile=quantile, split=None),
        assigned=sum(assigned) if assigned else None,
        days=len(dataset.days) or None,
    )
    return raw, treated, recipe


def with_plan(plan: Plan, dataset: Dataset | None, spec: Spec) -> Spec:
    """The analysis of a running test with this plan. `dataset` is what that test's data is like, if known."""
    goal = plan.goal
    if not goal.daily_looks:
        raise InputError("A test that is read once needs no planned size: plan for daily looks to save one.")
    if plan.counts != "users" or (dataset and dataset.assignment.lacks_visitors):
        raise InputError(
            "A running test counts its users, and this data does not. Add each group's visitors."
        )
    settings = replace(
        spec.settings,
        running=True,
        planned_users=plan.total_users,
        confidence=goal.confidence,
        split=goal.split,
    )
    return replace(spec, settings=settings)
