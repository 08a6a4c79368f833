"""What one visitor has loaded and chosen: the data, one Spec and a cache. Visitors share nothing."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from core import InputError, Recipe, suggest
from core.data import Dataset, Question, load_example
from core.experiment import Experiment
from core.importing import Source, Upload
from core.metrics import Metric
from core.outliers.suggest import Suggestion
from core.remote import Opened
from core.report.cache import Cache
from core.spec import Spec

from . import borrowing, internals, memory
from .borrowing import Loan
from .tab import Memo

Origin = Literal["guessed", "chosen", "kept", "saved"]  # kept: from an earlier file; saved: from a TOML file


@dataclass
class Work:
    """All that belongs to one file, and goes when another is loaded."""

    dataset: Dataset
    origin: Origin = "guessed"
    digest: str = ""  # of the uploaded bytes
    cache: Cache = field(default_factory=Cache)
    note: str = ""
    focus: int = 0
    loan: Loan | None = None
    kept: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Attempt:
    """Data, and the analysis to try on it."""

    source: Opened
    spec: Spec
    events: Opened | None = None
    visitors: Source | None = None
    origin: Origin = "guessed"
    digest: str = ""
    uncounted: tuple[str, ...] = ()  # the groups whose visitors have to be typed anew
    trouble: InputError | None = None  # a question, or why it failed


@dataclass
class Visit:
    work: Work | None = None
    pending: Attempt | None = None  # waits for an answer, or for choices that work
    lost: Memo | None = None  # what this tab had loaded before a reload
    saved: Spec | None = None  # an uploaded analysis that waits for its data
    borrowed: Spec | None = None  # a shared report's settings, which wait for the next upload
    half_pair: dict[str, list[Upload]] = field(default_factory=dict)  # a control without its test file
    kept: dict[str, Any] = field(default_factory=dict)


def visit() -> Visit:
    return internals.own("visit", Visit)


def work() -> Work:
    """On a first visit, that on the worked example."""
    own = visit()
    if own.work is None:
        own.work = Work(load_example())
    return own.work


def dataset() -> Dataset:
    return work().dataset


def spec() -> Spec:
    return dataset().spec


def cache() -> Cache:
    return work().cache


def attempt(chosen: Spec) -> Attempt:
    """The loaded data under another analysis."""
    loaded = dataset()
    return Attempt(loaded.source, chosen, loaded.events, loaded.visitors, "chosen", work().digest)


def set_spec(chosen: Spec) -> None:
    """An analysis that does not work raises InputError, or waits for the answer to its question."""
    before = spec()
    try:
        loaded = memory.admitted(dataset().with_spec(chosen))
        if chosen.design == before.design:  # a new metric is refused here, not on Result
            for each in set(loaded.spec.metrics) - set(before.metrics):
                loaded.experiment_of(each)
    except Question as question:
        wait(attempt(chosen), question)
    else:
        set_dataset(loaded)


def wait(tried: Attempt, trouble: InputError) -> None:
    # Without its traceback, the error does not keep half-read columns alive.
    visit().pending = replace(tried, trouble=trouble.with_traceback(None))


def set_dataset(loaded: Dataset) -> None:
    """The same file, analysed in another way."""
    own = work()
    own.dataset = loaded
    own.cache.keep_only(loaded.prepared)
    if own.origin == "guessed":
        own.origin = "chosen"


def change(**fields: Any) -> None:
    set_spec(replace(spec(), **fields))


def change_settings(**fields: Any) -> None:
    change(settings=replace(spec().settings, **fields))


def change_metric(place: int, **fields: Any) -> None:
    set_spec(spec().with_metric(place, **fields))


def note() -> str:
    return work().note


def set_note(text: str) -> None:
    work().note = text


def kept(name: str, default: Any = None) -> Any:
    """A choice of what to look at, which is no part of the analysis. See `controls.kept`."""
    own = visit()
    return (own.kept | (own.work.kept if own.work else {})).get(name, default)


def focus() -> int:
    """The place of the metric that is being explored."""
    return work().focus if work().focus < len(spec().metrics) else 0


def set_focus(place: int) -> None:
    work().focus = place


def metric() -> Metric:
    return spec().metrics[focus()]


def experiment() -> Experiment:
    return dataset().experiment_of(metric())


def suggestion() -> Suggestion:
    explored = experiment()
    return cache().get(("suggestion", explored), lambda: suggest(explored))


def recipe() -> Recipe:
    return metric().recipe or suggestion().recipe


def set_recipe(chosen: Recipe | None) -> None:
    """None goes back to the suggested recipe."""
    change_metric(focus(), recipe=chosen)


def borrow(shared: Spec) -> None:
    """Use a shared report's settings on the loaded data, and on the next upload."""
    visit().borrowed = shared
    loaded, work().loan = borrowing.lend(shared, dataset())
    set_dataset(loaded)


def give_back() -> None:
    visit().borrowed = None
    if loan := work().loan:
        work().loan = None
        set_spec(replace(loan.before, title=spec().title))
