"""Each group's values of one metric, rebuilt from bounded summaries."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import narwhals as nw
import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..experiment import LARGEST_VALUE, Group, RowKind, ratio_scale
from ..formats import quoted
from ..guessing.remote import Found, RemoteStack
from ..guessing.stack import Amounts
from ..metrics import Metric
from ..preparing.expressions import Frame
from ..preparing.measuring import Measured, leave_out_blanks
from ..preparing.samples import Prepared, check_per_user, described, is_ratio, with_visitors
from ..sample import Sample
from .binning import FINE_STEPS, among, binned, bins_of
from .cohort import RemoteCohort
from .rounding import Rounded, Scale, deal
from .rows import USER, totals_by_group
from .users import count_users, remote
from .values import VALUE, Entries, Values, share, weight

PAIRED_STEPS = 50  # of two figures that are counted together
# Fences cut through a ratio's weights. How a weight is shared between its two figures only adds spread.
WEIGHT_STEPS, SHARE_STEPS = 1000, 4
BUCKETED_STEPS = 4  # of values that are counted in each bucket of users
BUCKETS = 1024
EXACT_HIGHEST = 100
MOST_POINTS = 300_000  # that a group's bins are spread over
CROWDED = 0.0004  # a bin with this share of the values hides their spread
PAIRED_PIECES, BUCKETED_PIECES = 4, 16


@dataclass(frozen=True, eq=False)
class RemotePrepared(Prepared):
    summary: Summariser
    answers: dict[object, Any] = field(default_factory=dict)  # what was asked of its values since


@dataclass(frozen=True, eq=False)
class Summariser:
    """Values are counted finely. Their covariates, denominators or users take a second query.

    With `parted`, which gives each value a "part", the parts are counted apart, and are the `Group.rows`.
    """

    values: Values
    parted: Callable[[Entries], Entries] | None = None
    fineness: float = 1.0

    @property
    def _stack(self) -> RemoteStack:
        return self.values.cohort.lazy_main.stack

    @property
    def _keys(self) -> list[str]:
        return ["group", "part"] if self.parted else ["group"]

    @property
    def _may_repeat(self) -> bool:
        cohort = self.values.cohort
        is_event = cohort.rows_of(self.values.columns[0]) is cohort.events
        return not self.values.is_per_user and (is_event or cohort.members.has_repeats)

    @cached_property
    def _frame(self) -> Frame:
        kept = self._keys[1:] + (["user"] if self._may_repeat else [])
        return self.values.frame(*kept, change=self.parted)

    @property
    def _known(self) -> Frame:
        return self._frame.filter(~VALUE.is_null())

    def _binned(self, frame: Frame, scales: dict[str, Scale], *more: str) -> Found:
        return binned(self._stack, frame, self._keys, scales, more)

    def _marginal(self, frame: Frame, name: str) -> Found:
        """Values that crowd together far from zero are counted again, from their own centre."""
        scale = Scale(FINE_STEPS * self.fineness)
        found = self._binned(frame, {name: scale})
        bins = bins_of(found, name)
        if np.abs(np.nan_to_num([bins.lows, bins.highs])).max(initial=0) > LARGEST_VALUE:
            column = self.values.column_names[name]
            raise InputError(
                f"The column {quoted(column)} holds a value that is infinite or too large to analyse. "
                "Filter it out."
            )
        inner = np.where(bins.lows < bins.highs, bins.counts - 3, 0)
        shares = inner / np.bincount(found["group"].astype(int), bins.counts)[found["group"].astype(int)]
        if shares.max(initial=0) <= CROWDED / self.fineness:
            return found
        return self._binned(
            frame, {name: replace(scale, centre=float(f"{bins.means[shares.argmax()]:.12g}"))}
        )

    @cached_property
    def _fine(self) -> Found:
        sparse = None if self.parted else self.values.without_zeros()
        if sparse is None:
            return self._marginal(self._frame, "value")
        found, sizes = self._marginal(sparse[0], "value"), sparse[1]
        zeros = np.subtract(sizes, totals_by_group(found, len(sizes)))
        added = {"group": np.flatnonzero(zeros), "rows": zeros[zeros != 0]}
        return {name: np.append(own, added.get(name, 0 * added["rows"])) for name, own in found.items()}

    def _bins(self, name: str, frame: Frame | None = None) -> Rounded:
        found = (
            self._fine if name == "value" else self._marginal(self._known if frame is None else frame, name)
        )
        bins = bins_of(found, name)
        return bins[~np.isnan(bins.highs)]

    def _scale(self, bins: Rounded, steps: float) -> Scale:
        return Scale.around(bins.roughly(), max(steps * self.fineness, 1))

    def _in_pairs(self) -> tuple[Found, float | None]:
        """Also a ratio's scale. The highest of each figure are cells of their own, and so stay exact."""
        figures, frame = {name: self._bins(name) for name in self.values.figures}, self._known
        for name, bins in figures.items():
            sample, figure = bins.roughly(), nw.col(name)
            usual = float(sample.value_at(sample.size - EXACT_HIGHEST)) if sample.size else 0.0
            frame = frame.with_columns(
                nw.when(figure > usual).then(figure).otherwise(0.0).alias(f"{name}_high")
            )
        highs = [f"{name}_high" for name in figures]
        if "denominator" not in figures:
            scales = {name: self._scale(bins, PAIRED_STEPS) for name, bins in figures.items()}
            return self._binned(frame, scales, *highs), None
        scale = self._ratio_scale(figures["value"], figures["denominator"])
        frame = frame.with_columns(weight=weight(scale), share=share(scale))
        scales = {
            "weight": Scale(WEIGHT_STEPS * self.fineness),
            "share": Scale.around(self._bins("share", frame).roughly(), SHARE_STEPS),
        }
        if "covariate" in figures:  # a third key, which the weight makes room for
            scales["weight"] = Scale(PAIRED_STEPS * self.fineness)
            scales["covariate"] = Scale.around(figures["covariate"].roughly(), PAIRED_STEPS / 3)
        return binned(self._stack, frame, self._keys, scales, highs, ["value", "denominator"]), scale

    def _ratio_scale(self, numerators: Rounded, denominators: Rounded) -> float:
        if (denominators.lows < 0).any():
            column = quoted(self.values.column_names["denominator"])
            raise InputError(f"A ratio's denominators must be numbers of 0 or more, and {column} has others.")
        spread = (bins.values(_per_point(bins)) for bins in (numerators, denominators))
        return ratio_scale(*(Sample.of(np.abs(values), counts) for values, counts in spread))

    def groups(self) -> list[Group]:
        names, figures = self.values.cohort.names, self.values.figures
        is_missing = np.isnan(self._fine["value_min"])
        fine = among(self._fine, ~is_missing)
        missing = totals_by_group(among(self._fine, is_missing), len(names))
        sizes = totals_by_group(fine, len(names))
        users = count_users(self._stack, self._known, len(names)) if self._may_repeat else sizes
        cells, scale = None, None
        if all(sizes) and users != sizes:
            cells = self._by_bucket()
        elif all(sizes) and figures[1:]:
            cells, scale = self._in_pairs()
        groups = []
        for place, name in enumerate(names):
            own = _entries(
                among(fine, fine["group"] == place), cells and among(cells, cells["group"] == place)
            )
            group = Group(name, missing=missing[place], scale=scale, **own)
            groups.append(group if group.units is None else replace(group, users=users[place]))
        return groups

    def _by_bucket(self) -> Found:
        buckets = round(BUCKETS * max(self.fineness, 1 / 8))
        frame = self._stack.table.with_bucket(self._known, "user", buckets)
        frame = frame.with_columns(bucket=nw.when(~USER.is_null()).then(nw.col("bucket")).otherwise(-1))
        scales = {
            name: self._scale(self._bins(name), BUCKETED_STEPS if name == "value" else 1)
            for name in self.values.figures
        }
        return _without_strangers(self._binned(frame, scales, "bucket"), buckets)


def _without_strangers(cells: Found, buckets: int) -> Found:
    """Each row without an id is a user of its own, and goes to a bucket at random."""
    nameless = np.flatnonzero(cells["bucket"] < 0)
    dealt = np.random.default_rng(0).multinomial(cells["rows"][nameless], np.full(buckets, 1 / buckets))
    origins, places = np.nonzero(dealt)
    added = among(cells, nameless[origins])
    share = dealt[origins, places] / added["rows"]
    added |= {name: own * share for name, own in added.items() if name.endswith("_sum")}
    added |= {"bucket": places, "rows": dealt[origins, places]}
    return {name: np.append(own[cells["bucket"] >= 0], added[name]) for name, own in cells.items()}


def _per_point(bins: Rounded) -> float:
    return max(bins.counts[bins.lows < bins.highs].sum() / MOST_POINTS, 1)


def _entries(fine: Found, cells: Found | None) -> dict[str, Any]:
    """The arrays of one group."""
    bins = bins_of(fine)
    per_point = _per_point(bins)
    if "part" not in fine:
        return _of_part(bins, cells, per_point)
    parts = []
    for part in np.unique(fine["part"]):
        own = _of_part(bins[fine["part"] == part], cells and among(cells, cells["part"] == part), per_point)
        parts.append(own | {"rows": np.full(len(own["values"]), part)})
    return {name: np.concatenate([own[name] for own in parts]) for name in parts[0]}


def _of_part(fine: Rounded, cells: Found | None, per_point: float) -> dict[str, Any]:
    if cells is None:
        return dict(zip(("values", "counts"), fine.values(per_point), strict=True))
    coarse = bins_of(cells)
    if not len(coarse.counts):
        raise InputError("The table changed while it was being read. Try again.")
    if "weight_bin" in cells:  # neither figure of a ratio means anything without the other
        origins, stretches, counts = bins_of(cells, "weight").stretched(per_point)
        found = {"values": coarse.means[origins] * stretches, "counts": counts}
        found["denominators"] = bins_of(cells, "denominator").means[origins] * stretches
    else:
        pieces = BUCKETED_PIECES if "bucket" in cells else PAIRED_PIECES
        origins, values, counts = deal(*fine.values(per_point), coarse, cells["value_bin"], pieces)
        found = {"values": values, "counts": counts}
    if "covariate_bin" in cells:
        found["covariate"] = bins_of(cells, "covariate").means[origins]
    return found | ({"units": cells["bucket"][origins].astype(np.int32)} if "bucket" in cells else {})


def prepare(cohort: RemoteCohort, metric: Metric, rows_are: RowKind | None) -> RemotePrepared:
    check_per_user(cohort, metric)
    if metric.out_of and not is_ratio(cohort, metric):
        raise InputError(
            f"Successes out of {quoted(metric.out_of)} need a user column when the rows stay in "
            f"{cohort.lazy_main.stack.table.engine}. Name one, or export the totals to a file."
        )
    summary = Summariser(Values(cohort, metric))
    groups = with_visitors(cohort, metric, summary.groups())
    first = _accounted(summary.values, any(group.missing for group in groups))
    return RemotePrepared(**vars(described(cohort, metric, rows_are, first, groups)), summary=summary)


def _accounted(values: Values, has_missing: bool) -> Measured:
    """What became of the rows of the metric's column. Without blanks or filters, the cohort knows already."""
    cohort, metric, column = values.cohort, values.metric, values.columns[0]
    blanks = {
        f"blank{place}": remote(own).lacks_number(own.name) for place, own in enumerate(values.beside(column))
    }
    rows, found = cohort.rows_of(column), dict[str, np.ndarray]()
    may_hide_blanks = values.is_per_user or metric.blanks_as_zero
    if metric.where or has_missing or (may_hide_blanks and any(map(rows.stack.has, blanks.values()))):
        key = "rows", tuple(values.columns), metric.where
        if key not in cohort.answers:
            cohort.answers[key] = values.rows_of(column).counted(**blanks)
        rows, found = cohort.answers[key]
    rows = replace(rows, reasons=rows.reasons.copy())

    def amounts(name: str) -> Amounts:
        cells: Floats = np.zeros(len(rows.groups))
        cells[np.flatnonzero(found.get(name, ()))] = np.nan
        return Amounts(cells, np.zeros(len(cells), bool), frozenset(), frozenset())

    measured = [Measured(column, rows, amounts(name)) for name in blanks if column] or [
        Measured(None, rows, amounts(""))
    ]
    leave_out_blanks(measured, metric)
    return measured[0]
