"""The `analyze` and `plan` commands."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from . import data, options
from .errors import InputError
from .outliers.suggest import suggest
from .report import plain, study_wording
from .report.build import build_report
from .report.html_file import to_html
from .report.link import to_link
from .studies.planning import Goal, Plan, plan_from_data
from .studies.segments import FENCES


def add_to(parser: ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    analyzing = commands.add_parser("analyze", help="compare the test with the control", allow_abbrev=False)
    planning = commands.add_parser("plan", help="find how many users a test needs", allow_abbrev=False)
    for command, run, files in ((analyzing, analyze, "+"), (planning, plan, "*")):
        command.set_defaults(run=run)
        command.add_argument(
            "files", nargs=files, metavar="FILE", help="with several, the first is the control"
        )
        data.add_arguments(command)
        options.add_recipe(command)
        options.add_settings(command)

    report = analyzing.add_argument_group("the report")
    report.add_argument("--lower-is-better", action="store_true")
    report.add_argument("--segment", metavar="COL", help="add the effect in each segment of this column")
    report.add_argument(
        "--segment-fences", choices=FENCES, help="default: overall for pooled fences, else segment"
    )
    report.add_argument(
        "--scorecard", metavar="COL", action="append", default=[], help="add another metric; repeat for more"
    )
    report.add_argument("--title", default="")
    report.add_argument("--note", default="")
    output = report.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true")
    output.add_argument("--html", metavar="PATH", type=Path, help="write one self-contained file")
    output.add_argument("--link", metavar="BASE_URL", help="print a link into the app at this address")

    goal = planning.add_argument_group("the plan")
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


def _load(given: Namespace) -> data.Dataset:
    return data.load(data.read_files(given.files), data.choices_from(given))


def analyze(given: Namespace) -> str:
    settings, dataset = options.settings_from(given), _load(given)
    extras = ("title", "note", "lower_is_better", "segment", "segment_fences", "scorecard")
    recipe = options.recipe_from(given, suggest(dataset.experiment).recipe)
    report = build_report(dataset, recipe, settings, **{name: getattr(given, name) for name in extras})
    if given.json:
        return plain.to_json(report, reading=dataset.accounting_lines())
    if given.link is not None:
        return to_link(report, given.link)
    if given.html:
        if any(given.html.resolve() == Path(name).resolve() for name in given.files):
            raise InputError(f"{given.html} is the data itself. Give the report another name.")
        try:
            given.html.write_text(to_html(report), encoding="utf-8")
        except OSError as error:
            raise InputError(f"{given.html} cannot be written: {error.strerror}.") from None
        return f"Wrote {given.html}"
    return "\n".join([plain.to_text(report), "", *dataset.accounting_lines()])


def plan(given: Namespace) -> str:
    settings, recipe = options.settings_from(given), None
    goal = Goal(
        lift=given.lift,
        power=given.power,
        confidence=settings.confidence,
        variants=given.variants,
        daily_users=given.daily_users,
    )
    if given.files:
        experiment = _load(given).experiment
        recipe = options.recipe_from(given, suggest(experiment).recipe)
        raw, treated = plan_from_data(experiment, recipe, goal, settings)
    elif given.rate is not None:
        raw = treated = Plan.for_rate(goal, given.rate)
    elif given.mean is not None and given.std is not None:
        raw = treated = Plan.for_mean(goal, given.mean, given.std)
    else:
        raise InputError("A plan needs a file, or --rate, or --mean with --std.")
    if not given.json:
        table = plain.aligned(study_wording.plans(raw, treated, given.users))
        return f"{plain.wrapped(str(study_wording.plan(raw, treated, recipe)))}\n\n{table}"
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
