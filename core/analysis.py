"""The one analysis path: an experiment and recipes in, comparisons out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property

from .arrays import Floats
from .experiment import Experiment
from .inference import health
from .inference.cuped import prepare_covariates
from .inference.effect import Effect, Outcome, decide_together
from .inference.estimate import Estimate
from .inference.measure import measure
from .inference.outlier_rate import compare_outlier_rates
from .inference.resampling import Progress, Resampler
from .inference.settings import Settings
from .inference.tail import opposing_end, wide_cap
from .notices import Notice
from .outliers.cautions import recipe_cautions
from .outliers.recipe import RAW, Recipe
from .outliers.suggest import suggest


@dataclass(frozen=True, eq=False)
class Distributions:
    """The bootstrap draws of each group's mean (or quantile)."""

    control: Floats
    test: Floats

    @property
    def difference(self) -> Floats:
        return self.test - self.control


@dataclass(frozen=True, kw_only=True)
class Comparison(Outcome):
    """An outcome with the names and the draws behind it."""

    control: str
    test: str
    recipe: Recipe
    raw_draws: Distributions = field(compare=False, repr=False)
    treated_draws: Distributions = field(compare=False, repr=False)
    notices: tuple[str, ...] = ()  # as sentences, from `compare` alone

    @property
    def outcome(self) -> Outcome:
        return Outcome(**{each.name: getattr(self, each.name) for each in fields(Outcome)})


@dataclass(frozen=True, eq=False)
class Analysis:
    """Every variant against the control, under one recipe."""

    experiment: Experiment
    settings: Settings
    raw: Estimate
    treated: Estimate
    comparisons: tuple[Comparison, ...]
    covariate_notices: tuple[Notice, ...]

    @property
    def recipe(self) -> Recipe:
        return self.treated.recipe

    @property
    def touched(self) -> float:
        """The share of all values that the recipe flagged."""
        return sum(fit.flagged for fit in self.treated.fits) / self.experiment.pooled.size

    def cut_share(self, arm: int) -> float | None:
        """The share of the control's and one variant's total that the recipe cut off.

        None where that means nothing: for a quantile, or with values below zero that outweigh the cut.
        """
        fits = self.treated.fits[0], self.treated.fits[arm]
        if self.settings.quantile is not None:
            return None
        before, after = (sum(totals) for totals in zip(*(fit.totals for fit in fits), strict=True))
        return 1 - after / before if before > 0 and 0 <= after <= before else None

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        """What a reader should know of the values and the method, the gravest first."""
        notices = [
            *health.data_notices(self.experiment, self.settings),
            *recipe_cautions(self.treated.fits, [shape.std for shape in self.treated.shapes]),
            *self.covariate_notices,
        ]
        if any(fit.flagged for fit in self.treated.fits):
            rates = compare_outlier_rates(self.experiment, self.recipe, self.settings.confidence)
            notices += [rate.notice for rate in rates if rate.effect.significant]
        for group, comparison in zip(self.experiment.groups[1:], self.comparisons, strict=True):
            notices += health.effect_notices(group.label, comparison, self.settings)
        notices += health.method_notices(self.raw, self.treated, self.settings)
        return tuple(sorted(dict.fromkeys(notices), key=lambda notice: -notice.gravity))


def analyze(
    experiment: Experiment,
    recipe: Recipe | None = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
) -> Analysis:
    """Compare each variant with the control. Without a recipe, take the suggested one."""
    return analyze_recipes(experiment, [recipe or suggest(experiment).recipe], settings, progress)[0]


def analyze_recipes(
    experiment: Experiment,
    recipes: Sequence[Recipe],
    settings: Settings | None = None,
    progress: Progress | None = None,
    *,
    family: int = 1,
    beside: Sequence[Recipe] = (),
) -> list[Analysis]:
    """One analysis for each recipe, from shared draws, and then for each one `beside` that flags a value.

    `family` is the number of experiments that will be judged together, which calls for finer p-values.
    """
    settings, report = settings or Settings(), progress or (lambda _: None)
    health.check_comparable(experiment, settings)
    covariates = prepare_covariates(experiment) if settings.quantile is None else None
    resampler = Resampler(experiment, settings, covariates, [*recipes, *beside])
    fitted = (
        Estimate.of(experiment, each, settings, covariates)
        for each in dict.fromkeys([RAW, *recipes, *beside])
    )
    estimates = [
        each for each in fitted if each.recipe in (RAW, *recipes) or any(fit.flagged for fit in each.fits)
    ]
    plain = {estimate: replace(estimate, cuped=None) for estimate in estimates if covariates}
    has_tail = settings.quantile is None and any(fit.flagged for each in estimates for fit in each.fits)
    wide = wide_cap(experiment) if has_tail else None

    statistics, covariate_draws = resampler.bootstrap(
        estimates, [wide] if wide else [], lambda done: report(0.8 * done)
    )
    arms, tested = range(1, len(experiment.groups)), [*estimates, *plain.values()]
    p_values = {}
    for arm in arms:
        found = resampler.p_values(tested, arm, family * len(arms))
        p_values[arm] = dict(zip(tested, found, strict=True))
        report(0.8 + 0.2 * arm / len(arms))

    def measured(estimate: Estimate, row: int, arm: int) -> tuple[Effect, Distributions]:
        draws = estimate.pair_draws(statistics[row], covariate_draws, arm)
        effect = measure(experiment, estimate, arm, draws, p_values[arm][estimate], settings)
        return effect, Distributions(*draws)

    def compared(row: int, arm: int, untreated: Comparison | None) -> Comparison:
        estimate = estimates[row]
        effect, draws = measured(estimate, row, arm)
        unadjusted = measured(plain[estimate], row, arm)[0] if plain else None
        opposed_by = (
            opposing_end(experiment, estimate, arm, statistics[row], statistics[-1], settings.is_watched)
            if wide
            else None
        )
        return Comparison(
            "inconclusive",
            untreated.raw if untreated else effect,
            effect,
            estimate.variance_saved(statistics[row], covariate_draws, arm),
            opposed_by=opposed_by,
            plain_raw=untreated.plain_raw if untreated else unadjusted,
            plain_treated=unadjusted,
            control=experiment.groups[0].name,
            test=experiment.groups[arm].name,
            recipe=estimate.recipe,
            raw_draws=untreated.raw_draws if untreated else draws,
            treated_draws=draws,
        )

    imbalances = tuple(health.covariate_notices(experiment, covariates, covariate_draws))
    raws = {arm: compared(0, arm, None) for arm in arms}
    analyses = {}
    for row, estimate in enumerate(estimates):
        comparisons = [compared(row, arm, raw) if row else raw for arm, raw in raws.items()]
        decided = tuple(decide_together(comparisons, settings.alpha))
        analyses[estimate.recipe] = Analysis(
            experiment, settings, estimates[0], estimate, decided, imbalances
        )
    return [analyses[recipe] for recipe in (*recipes, *beside) if recipe in analyses]
