"""The `plan` command."""

import json
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import asdict

from ..errors import InputError
from ..present import plans, text
from ..saved import to_toml
from ..spec import Spec
from ..studies.next_test import plan_like, with_plan
from ..studies.planning import Goal, Plan
from . import options

BASELINE = ("rate", "mean", "std")
GOAL = ("lift", "power", "confidence", "variants", "split", "daily_users", "daily_looks", "users")
WITHOUT_A_FILE = (*BASELINE, *GOAL, "files", "spec", "save_spec", "json")


def add_to(parser: ArgumentParser) -> None:
    options.add_analysis(parser)
    parser.set_defaults(default_of=parser.get_default)
    add = parser.add_argument_group("the plan").add_argument
    add("--lift", type=float, default=Goal.lift, help="to detect, as a fraction (default: %(default)s)")
    add("--power", type=float, default=Goal.power, help="default: %(default)s")
    add("--variants", type=int, help="besides the control (default: 1; with --save-spec, the data's)")
    add(
        "--daily-looks",
        "--running",
        action=BooleanOptionalAction,
        help="size the test to be looked at every day (the default with --save-spec or a running --spec)",
    )
    add("--daily-users", type=float, help="over all groups; gives the duration (default: from the dates)")
    add("--users", type=int, help="in each group, or in the smallest; gives the smallest detectable lift")
    add("--rate", type=float, help="without a file: the baseline rate, as a fraction")
    add("--mean", type=float, help="without a file: the baseline mean, with --std")
    add("--std", type=float)
    add("--json", action="store_true")


def run(given: Namespace) -> str:
    _refuse_idle_options(given)
    spec, dataset, recipe, quantile, notes = options.spec_from(given), None, None, None, []
    if _has_data(given):
        dataset = options.dataset_from(given, spec)
        spec, quantile = dataset.spec, dataset.spec.metrics[0].quantile
        variants = len(dataset.experiment.groups) - 1 if given.save_spec else 1
        raw, treated, recipe = plan_like(dataset, _goal(given, spec, max(variants, 1)), quantile)
        notes.append(plans.basis(dataset.experiment, dataset.title, recipe, quantile))
    elif given.rate is not None:
        raw = treated = Plan.for_rate(_goal(given, spec), given.rate)
    else:
        raw = treated = Plan.for_mean(_goal(given, spec), given.mean, given.std)
    notes += plans.assumptions(treated)

    if given.json:
        figures = {"raw": _figures(raw, given.users), "treated": _figures(treated, given.users)}
        about = {"goal": asdict(treated.goal), "counts": treated.counts, "quantile": quantile}
        output = json.dumps(about | figures | {"assumptions": notes}, indent=2)
    else:
        answer = text.wrapped(str(plans.plan(raw, treated, recipe, quantile)))
        table = text.aligned(plans.table(plans.named(raw, treated, recipe), given.users))
        output = "\n\n".join([answer, table, text.wrapped(" ".join(notes))])
    if given.save_spec:
        options.write(given.save_spec, to_toml(with_plan(treated, dataset, spec)), given)
    return output


def _has_data(given: Namespace) -> bool:
    return bool(given.files or given.table or given.connect)


def _refuse_idle_options(given: Namespace) -> None:
    used = [name for name, value in vars(given).items() if value != given.default_of(name)]
    typed = [name for name in BASELINE if name in used]
    if "interval" in used:
        raise InputError("--interval has no effect on a plan.")
    if _has_data(given) and typed:
        raise InputError(f"--{typed[0]} takes the place of a file. Give one or the other.")
    if _has_data(given):
        return
    if typed not in (["rate"], ["mean", "std"]):
        raise InputError("A plan needs one of these: a file, or --rate, or --mean with --std.")
    if idle := [name for name in used if name not in WITHOUT_A_FILE]:
        raise InputError(f"--{idle[0].replace('_', '-')} needs a file to plan from.")


def _goal(given: Namespace, spec: Spec, variants: int = 1) -> Goal:
    settings, looks = spec.settings, given.daily_looks
    if settings.split is not None:
        variants = max(len(settings.split) - 1, 1)
    goal = Goal(
        lift=given.lift,
        power=given.power,
        confidence=settings.confidence,
        variants=variants if given.variants is None else given.variants,
        daily_users=given.daily_users,
        split=settings.split,
        daily_looks=settings.is_watched or bool(given.save_spec) if looks is None else looks,
    )
    if given.variants not in (None, goal.variants):
        raise InputError(f"The split has {goal.variants + 1} shares, but --variants is {given.variants}.")
    return goal


def _figures(plan: Plan, users: int | None) -> dict[str, object]:
    return {
        "users": plan.users,
        "group_users": plan.group_users,
        "total_users": plan.total_users,
        "days": plan.days,
        "detectable_lift": None if users is None else plan.detectable_lift(users),
    }
