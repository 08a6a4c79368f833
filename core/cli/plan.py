"""The `plan` command."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from ..errors import InputError
from ..outliers.suggest import suggest
from ..present import plain, plans
from ..studies.planning import Goal, Plan, plan_from_data
from . import options


def add_to(parser: ArgumentParser) -> None:
    options.add_analysis(parser, files="*")
    goal = parser.add_argument_group("the plan")
    goal.add_argument(
        "--lift",
        type=float,
        default=Goal.lift,
        help="the lift to detect, as a fraction (default: %(default)s)",
    )
    goal.add_argument("--power", type=float, default=Goal.power, help="default: %(default)s")
    goal.add_argument(
        "--variants", type=int, default=Goal.variants, help="besides the control (default: %(default)s)"
    )
    goal.add_argument("--daily-users", type=float, help="over all groups; gives the duration")
    goal.add_argument("--users", type=int, help="in each group; gives the smallest detectable lift")
    goal.add_argument("--rate", type=float, help="without a file: the baseline rate, as a fraction")
    goal.add_argument("--mean", type=float, help="without a file: the baseline mean, with --std")
    goal.add_argument("--std", type=float)
    goal.add_argument("--json", action="store_true")


def run(given: Namespace) -> str:
    settings, recipe = options.settings_from(given), None
    goal = Goal(
        lift=given.lift,
        power=given.power,
        confidence=settings.confidence,
        variants=given.variants,
        daily_users=given.daily_users,
        split=settings.split,
    )
    if given.files:
        experiment = options.dataset_from(given).experiment
        recipe = options.recipe_from(given, suggest(experiment).recipe)
        raw, treated = plan_from_data(experiment, recipe, goal, settings)
    elif given.rate is not None:
        raw = treated = Plan.for_rate(goal, given.rate)
    elif given.mean is not None and given.std is not None:
        raw = treated = Plan.for_mean(goal, given.mean, given.std)
    else:
        raise InputError("A plan needs a file, or --rate, or --mean with --std.")
    if not given.json:
        table = plain.aligned(plans.table(plans.named(raw, treated, recipe), given.users))
        return f"{plain.wrapped(str(plans.plan(raw, treated, recipe)))}\n\n{table}"
    figures = {
        name: {
            "users": each.users,
            "total_users": each.total_users,
            "days": each.days,
            "detectable_lift": given.users and each.detectable_lift(given.users),
        }
        for name, each in (("raw", raw), ("treated", treated))
    }
    return json.dumps({"goal": asdict(goal)} | figures, indent=2)
