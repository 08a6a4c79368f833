"""From a data set and its description to the report. The app, the command and Python all come here."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, cast

from ..analysis import Analysis, analyze, analyze_recipes
from ..checks import check_choice
from ..data import Dataset
from ..errors import InputError
from ..guessing import direction_of
from ..importing import release_memory
from ..inference import stopping
from ..inference.effect import Outcome, decide_together
from ..inference.resampling import Progress
from ..inference.settings import Settings
from ..metrics import Better, Metric
from ..outliers.recipe import Recipe
from ..outliers.suggest import Suggestion, suggest
from ..remote import Unreachable
from ..spec import Spec
from ..studies import Study, running
from ..studies.methods import Method, analyze_with_methods, counted_once, including
from ..studies.segments import Segments, by_segment
from ..threads import THREADS
from .cache import Cache
from .decision import Decision, decide, ranking
from .model import Report
from .results import MetricResult
from .samples import Samples
from .studies import STUDIES, Request
from .summary import Pictures
from .worth import adds_up, traffic_of


@dataclass(frozen=True, eq=False)
class Assembler:
    """Computes each part once. With the same cache, a change to one metric recomputes only that metric."""

    dataset: Dataset | Samples
    cache: Cache = field(default_factory=Cache)
    progress: Progress | None = None

    def report(self, note: str = "", studies: Sequence[str] = ()) -> Report:
        spec, assignment = self.dataset.spec, self.dataset.assignment
        metrics, past = self._all_metrics()
        primary, analysis = metrics[0], self.analysis(spec.metrics[0])
        standing = running.standing(analysis, self.dataset.days, primary.better)
        goes_on = standing is not None and standing.running and not standing.is_reached
        decisions = tuple(decide(metrics, assignment, variant, goes_on) for variant in primary.variants)
        return Report(
            metrics=tuple(metrics),
            assignment=assignment,
            reusable=_reusable(spec, metrics),
            decisions=decisions,
            best_is_clear=self._best_is_clear(primary, decisions),
            traffic=traffic_of(assignment, spec.daily_users) if adds_up(primary, assignment) else None,
            standing=standing,
            course=self._course(past),
            segments=self.segments(spec.metrics[0]),
            studies=tuple((name, self.study(name, spec.metrics[0])) for name in dict.fromkeys(studies)),
            is_example=self.dataset.example is not None,
            title=spec.title,
            note=note,
        )

    def in_depth(self, metric: Metric) -> MetricResult:
        """With its pictures, and with the other sensible recipes beside it."""
        methods = self._methods(metric)  # first, as they share their draws with the analysis
        analysis = self.analysis(metric)
        pictures = self.cache.get(
            ("pictures", analysis.experiment, analysis.recipe),
            lambda: Pictures.of(analysis.experiment, analysis.treated.fits),
        )
        distinct = counted_once(including(methods, Method.of(analysis)), analysis.recipe)
        return replace(self._result(metric), pictures=pictures, methods=distinct)

    def study(self, name: str, metric: Metric, period: str | None = None) -> object:
        check_choice("A study", name, STUDIES)
        asked = Request(self.analysis(metric), lambda: self.dataset.by_day(metric), period, self.progress)
        spec = self.dataset.spec
        key = name, *self._key(metric), period, spec.date, spec.day_first
        return self.cache.get(key, lambda: STUDIES[cast(Study, name)](asked))

    def analysis(self, metric: Metric) -> Analysis:
        def compute() -> Analysis:
            experiment, recipes = self.dataset.experiment_of(metric), [self.recipe(metric)]
            settings, family = self.settings(metric), self._family(metric)
            return analyze_recipes(experiment, recipes, settings, self.progress, family=family)[0]

        return self.cache.get(self._key(metric), compute)

    def settings(self, metric: Metric) -> Settings:
        dataset = self.dataset
        settings = stopping.as_of_now(dataset.spec.settings, dataset.experiment, dataset.assignment.users)
        return replace(settings, quantile=metric.quantile, split=None)

    def recipe(self, metric: Metric) -> Recipe:
        return metric.recipe or self.suggestion(metric).recipe

    def suggestion(self, metric: Metric) -> Suggestion:
        experiment = self.dataset.experiment_of(metric)
        return self.cache.get(("suggestion", experiment), lambda: suggest(experiment))

    def _all_metrics(self) -> tuple[list[MetricResult], list[running.PastDay]]:
        """Values are prepared here, one metric after another, and resampled on two threads meanwhile."""
        metrics = self.dataset.spec.metrics
        shares = [0.0] * len(metrics)

        def note(place: int, done: float) -> None:
            shares[place] = done
            if self.progress:
                self.progress(sum(shares) / len(shares))

        primary, *others = (replace(self, progress=partial(note, place)) for place in range(len(metrics)))
        with ThreadPoolExecutor(THREADS) as pool:
            jobs = [pool.submit(primary.in_depth, metrics[0])]
            past = self._past()  # before the other metrics, as it needs room that their values would take
            for own, metric in zip(others, metrics[1:], strict=True):
                try:
                    self.dataset.experiment_of(metric)
                except InputError as problem:
                    jobs.append(pool.submit(own._unmeasured, metric, problem))
                else:
                    jobs.append(pool.submit(own._scored, metric))
        release_memory()
        return self._corrected([job.result() for job in jobs]), past

    def _family(self, metric: Metric) -> int:
        return sum(other.role == metric.role for other in self.dataset.spec.metrics)

    def _key(self, metric: Metric) -> tuple[object, ...]:
        experiment = self.dataset.experiment_of(metric)
        return "analysis", experiment, self.recipe(metric), self.settings(metric), self._family(metric)

    def _methods(self, metric: Metric) -> tuple[Method, ...]:
        experiment = self.dataset.experiment_of(metric)

        def compute() -> tuple[Method, ...]:
            recipe, settings, family = self.recipe(metric), self.settings(metric), self._family(metric)
            own, others = analyze_with_methods(experiment, recipe, settings, self.progress, family)
            self.cache.get(self._key(metric), lambda: own)
            return others

        return self.cache.get(("methods", experiment, self.settings(metric), self._family(metric)), compute)

    def _result(self, metric: Metric) -> MetricResult:
        analysis, suggestion = self.analysis(metric), self.suggestion(metric)
        result = self.cache.get(("result", *self._key(metric)), lambda: MetricResult.of(analysis))
        return replace(
            result,
            name=str(metric.name),
            settings=replace(result.settings, split=self.dataset.spec.settings.split),
            role=metric.role or "primary",
            better=metric.better or self._evident_direction(metric),
            suggested_for=suggestion.reason if suggestion.recipe.label() == result.recipe.label() else None,
            outcomes=self._trusted(result.outcomes),
            notices=(*self.dataset.notices_of(metric), *result.notices),
        )

    def _evident_direction(self, metric: Metric) -> Better | None:
        """Among buyers alone, less for each may mean more in all."""
        if self.dataset.assignment.lacks_visitors:
            return None
        return direction_of(self.dataset.experiment_of(metric))

    def _scored(self, metric: Metric) -> MetricResult:
        """One metric that cannot be measured leaves the others standing."""
        try:
            return self._result(metric)
        except InputError as problem:
            return self._unmeasured(metric, problem)

    def _unmeasured(self, metric: Metric, problem: InputError) -> MetricResult:
        if isinstance(problem, Unreachable):  # it says nothing of the metric
            raise problem
        return MetricResult(
            name=str(metric.name),
            group_names=tuple(group.name for group in self.dataset.experiment.groups),
            settings=self.settings(metric),
            role=metric.role or "secondary",
            better=metric.better,
            problem=str(problem),
        )

    def _corrected(self, metrics: list[MetricResult]) -> list[MetricResult]:
        """Holm's correction among the guardrails, and among the secondary metrics."""
        role: Literal["guardrail", "secondary"]
        for role in ("guardrail", "secondary"):
            places = [place for place, metric in enumerate(metrics) if metric.role == role]
            every = [outcome for place in places for outcome in metrics[place].outcomes]
            decided = iter(self._trusted(decide_together(every, self.dataset.spec.settings.alpha)))
            for place in places:
                outcomes = tuple(next(decided) for _ in metrics[place].outcomes)
                metrics[place] = replace(metrics[place], outcomes=outcomes)
        return metrics

    def _trusted(self, outcomes: Sequence[Outcome]) -> tuple[Outcome, ...]:
        if self.dataset.assignment.is_broken:
            return tuple(replace(outcome, verdict="unreliable") for outcome in outcomes)
        return tuple(outcomes)

    def _best_is_clear(self, primary: MetricResult, decisions: Sequence[Decision]) -> bool | None:
        """The top two of several may be compared with no correction (Hung and Fithian, 2019)."""
        best, *others = ranking(primary, decisions)
        if not others or not primary.better or primary.outcomes[best].verdict != primary.better:
            return None
        whole = self.analysis(self.dataset.spec.metrics[0])
        groups = whole.experiment.groups

        def compute() -> str:
            pair = replace(whole.experiment, groups=(groups[others[0] + 1], groups[best + 1]))
            return analyze(pair, whole.recipe, whole.settings).comparisons[0].verdict

        key = "best", whole.experiment, whole.recipe, whole.settings, best, others[0]
        return self.cache.get(key, compute) == primary.better

    def _past(self) -> list[running.PastDay]:
        dataset, metric = self.dataset, self.dataset.spec.metrics[0]
        if len(dataset.days) < 2:
            return []
        given = dataset.experiment, metric.recipe, self.settings(metric), dataset.days
        return self.cache.get(
            ("past", *given, dataset.spec.date),
            lambda: running.look_back(partial(dataset.as_of, metric), *given),
        )

    def _course(self, past: Sequence[running.PastDay]) -> running.Course | None:
        """Kept too, as it passes over every row of repeat users."""
        metric, days = self.dataset.spec.metrics[0], self.dataset.days
        key = "course", *self._key(metric), days, tuple(past)
        return self.cache.get(key, lambda: running.course(past, self.analysis(metric), days))

    def segments(self, metric: Metric) -> Segments | None:
        dataset, column, fences = self.dataset, self.dataset.spec.segment, self.dataset.spec.segment_fences
        if column is None:
            return None
        experiment, recipe, settings = (
            dataset.experiment_of(metric),
            self.recipe(metric),
            self.settings(metric),
        )

        def compute() -> Segments:
            parted, labels, codes = dataset.by_segment(column, metric)
            return by_segment(parted, column, labels, codes, recipe, settings, fences, self.progress)

        found = self.cache.get(
            ("segments", experiment, recipe, settings, column, fences),
            compute,
        )
        parts = (replace(part, findings=self._trusted(part.findings)) for part in found.segments)
        return replace(found, segments=tuple(parts))


def _reusable(spec: Spec, results: Sequence[MetricResult]) -> Spec:
    return Spec(
        group=spec.group,
        unit=spec.unit,
        keep_shared_users=spec.keep_shared_users,
        window_days=spec.window_days,
        settings=spec.settings,
        metrics=[
            replace(metric, where=(), better=result.better, recipe=None if result.problem else result.recipe)
            for metric, result in zip(spec.metrics, results, strict=True)
        ],
    )
