"""Filters that would remove the flagged values at their source."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ..arrays import Ints, count_codes
from ..filters import Filter
from ..guessing.columns import FEW_COLUMNS
from ..preparing.cohort import Cohort
from ..preparing.samples import Prepared
from .download import TreatedValues, from_the_median
from .slices import entries, lined_up

MOST_USERS = 1000  # to be named in a filter
MOST_TRAITS = 3
LEAST_SHARE = 0.5  # of the flagged values, or of their distance from the median
LEAST_EXCESS = 4  # times as common among the flagged values as among the others
CHANCE = 0.001


@dataclass(frozen=True)
class Trait:
    filter: Filter  # keeps the rows that do not have it
    flagged_share: float
    other_share: float


def _rows(prepared: Prepared, treated: TreatedValues, size: int, is_flagged: bool) -> Ints:
    pairs = zip(prepared.experiment.groups, treated, strict=True)
    rows = np.concatenate([np.asarray(group.rows)[own[0] == is_flagged] for group, own in pairs])
    return rows[rows < size]


def traits(cohort: Cohort, prepared: Prepared, treated: TreatedValues) -> tuple[Trait, ...]:
    """The labels that most flagged values have, or the farthest ones, and few others."""
    from scipy.special import bdtrc

    table = entries(cohort, prepared).stack
    flagged, distances = from_the_median(prepared.experiment.groups, treated, table.size, flagged_only=True)
    found, others = [], _rows(prepared, treated, table.size, False)
    for column in cohort.shape.tables.columns[:FEW_COLUMNS] if len(flagged) and len(others) else ():
        is_outcome = column.is_measure and not column.is_binary
        if column.name in (*cohort.shape.taken, prepared.column) or is_outcome or column.labels is None:
            continue
        codes, names = lined_up(cohort, prepared, column, column.labels.codes, -1), column.labels.names
        # Those who have no event are no fair comparison for a label of events.
        known = others if column.stack is table else others[codes[others] >= 0]
        among_flagged, among_others = (count_codes(codes[own], len(names)) for own in (flagged, known))
        reach = np.bincount(codes[flagged] + 1, distances, len(names) + 1)[1:]
        is_main = (among_flagged >= LEAST_SHARE * len(flagged)) | (reach > LEAST_SHARE * distances.sum())
        for code in np.flatnonzero(is_main):
            share, usual = among_flagged[code] / len(flagged), among_others[code] / max(len(known), 1)
            overall = (among_flagged[code] + among_others[code]) / (len(flagged) + len(known))
            if (
                share >= LEAST_EXCESS * usual
                and bdtrc(among_flagged[code] - 1, len(flagged), overall) < CHANCE
            ):
                found.append(Trait(Filter(column.name, "!=", (names[code],)), float(share), float(usual)))
    return tuple(sorted(found, key=lambda own: own.other_share - own.flagged_share)[:MOST_TRAITS])


def without_users(cohort: Cohort, prepared: Prepared, treated: TreatedValues) -> Filter | None:
    """None without a user column, or with too many users to name."""
    unit, rows = cohort.shape.column("unit"), entries(cohort, prepared)
    if unit is None:
        return None
    owners = np.unique(rows.owners_of(_rows(prepared, treated, rows.stack.size, True)))
    if len(owners) > MOST_USERS:
        return None
    ids = unit.stack.ids(unit.name).take(owners).drop_null().unique().cast(pa.string()).to_pylist()
    return Filter(unit.name, "!=", tuple(ids)) if ids else None
