"""The `analyze` command."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError
from ..link.address import to_link
from ..outliers.suggest import suggest
from ..present import plain
from ..present.html_file import to_html
from ..report.build import build_report
from ..studies.segments import FENCES
from . import options


def add_to(parser: ArgumentParser) -> None:
    options.add_analysis(parser, files="+")
    report = parser.add_argument_group("the report")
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


def run(given: Namespace) -> str:
    settings, dataset = options.settings_from(given), options.dataset_from(given)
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
