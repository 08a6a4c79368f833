"""What the Outliers page shows: the values under a recipe, with no resampling."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..arrays import Ints
from ..experiment import Experiment
from ..inference.health import no_variation
from ..outliers.cautions import recipe_cautions
from ..outliers.recipe import Recipe
from ..outliers.treatment import fit_groups
from ..report.summary import Pictures
from . import blocks, tables, wording
from .charts import values
from .charts.scatter import scatter
from .document import Part
from .notices import sentences


@dataclass(frozen=True)
class Exploration:
    sentence: str
    notices: tuple[str, ...]
    parts: tuple[Part, ...]

    @classmethod
    def of(
        cls, experiment: Experiment, recipe: Recipe, view: str, scatter_rows: Sequence[Ints]
    ) -> Exploration:
        fits, metric = (
            fit_groups(experiment, recipe),
            wording.judged(experiment.metric, experiment.denominator),
        )
        pictures = Pictures.of(experiment, fits, view)
        bins, groups = pictures.bins, pictures.groups
        outside = [
            values.past_whiskers(bins.drawn(sample))
            for fit in fits
            for sample in (fit.group.sample, fit.treated())
        ]
        parts = (
            [values.histogram(pictures, index, metric) for index in range(len(groups))],
            blocks.table(tables.groups(groups, experiment.is_rate), "Each group before and after"),
            [values.boxes(pictures, metric, outside)],
            [
                scatter(fit, scatter_rows[index], groups[index], index, bins, metric)
                for index, fit in enumerate(fits)
            ],
        )
        notices = (*no_variation(experiment), *recipe_cautions(fits, [group.after.std for group in groups]))
        return cls(wording.flagged_sentence(groups, recipe), sentences(notices), parts)
