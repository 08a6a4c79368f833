"""The report of `analyze`, in the form that was asked for."""

from argparse import Namespace

from ..data import Dataset
from ..errors import InputError
from ..inference.resampling import Progress
from ..present import accounting
from ..present.figures import to_json
from ..present.text import to_text
from ..report.assembler import Assembler
from ..report.model import Report
from ..saved import to_toml
from . import options


def written_report(dataset: Dataset, given: Namespace, progress: Progress) -> str:
    report = Assembler(dataset, progress=progress).report(given.note, given.study)
    if given.daily_users is not None and report.traffic is None:
        raise InputError("--daily-users gives a yearly gain only for an amount or a rate per user.")
    if given.save_spec:
        options.write(given.save_spec, to_toml(dataset.spec), given)
    return _output(report, dataset, given)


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
