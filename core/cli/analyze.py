"""The `analyze` command. What it needs only for the report is imported while the files are read."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from ..errors import InputError
from ..metrics import Metric
from ..spec import SegmentFences, with_metrics
from ..studies import Study
from . import options, progress

if TYPE_CHECKING:
    from ..data import Dataset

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
    add(
        "--segment-fences",
        choices=get_args(SegmentFences),
        help="default: overall for pooled fences, else segment",
    )
    add(
        "--study",
        choices=get_args(Study),
        action="append",
        default=[],
        help="add this study; repeat for more",
    )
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
        from .reporting import written_report

        return written_report(dataset, given, show_progress)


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
