"""Shorthand for building data and loading it."""

import io

import numpy as np
import pandas as pd
import pytest

from core.data import Choices, changed, load
from core.errors import Question
from core.importing import Upload, read_table
from core.present.notices import sentences
from core.saved import from_toml, to_toml
from core.spec import Spec


def source(*contents):
    def encoded(content):
        content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        return content.encode() if isinstance(content, str) else content

    return read_table([Upload(f"private{place}.csv", encoded(own)) for place, own in enumerate(contents, 1)])


def read(*contents, spec=None, events=None, daily=None, **choices):
    """Also holds every dataset to its promise: its spec, saved, gives the same again."""
    sources = {"events": events, "visitors": daily}
    sources = {name: source(own) for name, own in sources.items() if own is not None}
    dataset = load(source(*contents), Choices(**choices).applied_to(spec or Spec()), **sources)
    again = load(dataset.source, from_toml(to_toml(dataset.spec)), **sources)
    assert (again.spec, again.assignment, values(again)) == (
        dataset.spec,
        dataset.assignment,
        values(dataset),
    )
    return dataset


def asked(*contents, **choices):
    """The question, and the dataset that each of its answers gives."""
    with pytest.raises(Question) as caught:
        read(*contents, **choices)
    question, sources = caught.value, {name: choices.pop(name, None) for name in ("events", "daily")}
    spec = Choices(**choices).applied_to(Spec())
    answers = (changed(spec, **{question.field: option}) for option in question.options)
    return question, [read(*contents, spec=answer, **sources) for answer in answers]


def values(dataset, metric=None):
    return {group.name: group.values.tolist() for group in dataset.experiment_of(metric).groups}


def levels(dataset, metric=None):
    return [group.level for group in dataset.experiment_of(metric).groups]


def sizes(dataset, metric=None):
    return [group.size for group in dataset.experiment_of(metric).groups]


def all_levels(dataset):
    return {metric.name: pytest.approx(levels(dataset, metric)) for metric in dataset.spec.metrics}


def checks(dataset):
    return {check.name: check.status for check in dataset.assignment.checks}


def told(dataset):
    return " ".join(sentences(dataset.assignment.notices + dataset.notices_of()))


def users(*counts, labels=("control", "test"), **columns):
    """A row for each user, with minutes that do not differ between the groups."""
    group = np.repeat(labels[: len(counts)], counts)
    ids = [f"u{row}" for row in range(len(group))]
    return pd.DataFrame(
        {"user_id": ids, "group": group, "minutes": np.arange(len(group)) % 7 + 0.5} | columns
    )


def workbook(**sheets):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        for name, frame in sheets.items():
            pd.DataFrame(frame).to_excel(writer, sheet_name=name, index=False)
    return book.getvalue()
