"""The `analyze` command."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import replace
from pathlib import Path

from ..data import Dataset
from ..errors import InputError
from ..metrics import Metric
from ..present import accounting
from ..present.figures import to_json
from ..present.text import to_text
from ..report.assembler import Assembler
from ..report.model import Report
from ..report.studies import STUDIES
from ..saved import to_toml
from ..spec import with_metrics
from ..studies.segments import FENCES
from . import options, progress

SPEC_FIELDS = ("title", "segment", "segment_fences", "daily_users")


def add_to(parser: ArgumentParser) -> None:
    options.add_analysis(parser)
    add = parser.add_argument_group("the metrics").add_argument
    add("--lower-is-better", dest="better", action="store_const", const="lower")
    add("--higher-is-better", dest="better", action="store_const", const="higher")
    add(
        "--guardrail",
        metavar="COL:higher|lower",
        action="append",
        default=[],
        help="a metric that must not get worse, and its better direction; repeat for more",
    )
    add("--scorecard", metavar="COL", action="append", default=[], help="a secondary metric; repeat for more")

    add = parser.add_argument_group("a running test").add_argument
    add("--running", action=BooleanOptionalAction, help="the test goes on, and may be looked at every day")
    add("--planned-users", type=int, metavar="N", help="the planned size, over all groups")

    add = parser.add_argument_group("the report").add_argument
    add("--segment", metavar="COL", help="add the effect in each segment of this column")
    add("--segment-fences", choices=FENCES, help="default: overall for pooled fences, else segment")
    add("--study", choices=STUDIES, action="append", default=[], help="add this study; repeat for more")
    add(
        "--daily-users", type=float, metavar="N", help="the traffic, for the yearly gain; else from the dates"
    )
    add("--title")
    add("--note", default="")
    output = parser.add_argument_group("the output, which is text unless one of these is given")
    add = output.add_mutually_exclusive_group().add_argument
    add("--json", action="store_true")
    add("--html", metavar="PATH", type=Path, help="write one self-contained file")
    add("--link", metavar="BASE_URL", help="print a link into the app at this address")


def run(given: Namespace) -> str:
    if given.study and given.link is not None:
        raise InputError("A link has no room for --study. Use --html, --json or the text.")
    with progress.in_terminal() as show_progress:
        dataset = _dataset(given)
        report = Assembler(dataset, progress=show_progress).report(given.note, given.study)
    if given.daily_users is not None and report.traffic is None:
        raise InputError("--daily-users gives a yearly gain only for an amount or a rate per user.")
    if given.save_spec:
        options.write(given.save_spec, to_toml(dataset.spec), given)
    return _output(report, dataset, given)


def _dataset(given: Namespace) -> Dataset:
    changes = {name: value for name in SPEC_FIELDS if (value := getattr(given, name)) is not None}
    spec, guardrails = replace(options.spec_from(given), **changes), list(map(_guardrail, given.guardrail))
    # Named beforehand, a guardrail cannot be guessed to be the primary metric.
    dataset = options.dataset_from(given, spec if given.metric else with_metrics(spec, guardrails))
    if given.segment_fences and not dataset.spec.segment:
        raise InputError("--segment-fences needs --segment.")
    spec = with_metrics(dataset.spec, [*guardrails, *map(Metric, given.scorecard)])
    return options.adjusted(dataset, spec.with_metric(0, better=given.better) if given.better else spec)


def _guardrail(written: str) -> Metric:
    match written.rpartition(":"):
        case column, _, "higher" | "lower" as better if column:
            return Metric(column, role="guardrail", better="higher" if better == "higher" else "lower")
    raise InputError(f"Say which way is better: --guardrail {written}:higher or {written}:lower.")


def _output(report: Report, dataset: Dataset, given: Namespace) -> str:
    if given.json:
        return to_json(report, reading=accounting.lines(dataset))
    if given.link is not None:
        from ..link.address import to_link

        return to_link(report, given.link)
    if given.html:
        from ..present.html_file import to_html

        options.write(given.html, to_html(report), given)
        return f"Wrote {given.html}"
    return "\n".join([to_text(report), "", *accounting.lines(dataset)])
