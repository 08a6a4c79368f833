"""Each group's values of one metric."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..experiment import Experiment, Group, RowKind
from ..formats import quoted
from ..guessing.columns import Column
from ..guessing.stack import Stack
from ..metrics import Metric, is_given
from .amounts import read_amounts, refuse
from .cohort import Cohort
from .collecting import positions, ranks
from .measuring import Measured, measure, totals
from .rows import Reason, Rows, example_cells


@dataclass(frozen=True, eq=False)
class Prepared:
    experiment: Experiment
    rows: Rows  # of the metric's column, each with its reason
    column: str | None
    is_per_user: bool  # then `Group.rows` are those of the assignment, and otherwise of `rows`
    is_padded: bool  # whether each group ends with one entry for all its visitors who bought nothing
    zeroed: tuple[int, ...]  # in each group, the blanks that were counted as zero
    marks: frozenset[str]
    signs: frozenset[str]


def is_ratio(cohort: Cohort, metric: Metric) -> bool:
    return bool(metric.denominator or (metric.out_of and is_given(cohort.shape.design.unit)))


def is_per_user(cohort: Cohort, metric: Metric) -> bool:
    has_several_rows = cohort.members.has_repeats or cohort.events is not None
    return metric.per == "unit" or (is_ratio(cohort, metric) and has_several_rows)


def _is_padded(cohort: Cohort, metric: Metric) -> bool:
    return is_per_user(cohort, metric) and cohort.visitors is not None and not is_ratio(cohort, metric)


def check_per_user(cohort: Cohort, metric: Metric) -> None:
    if metric.per == "unit" and not (is_given(cohort.shape.design.unit) or cohort.visitors):
        raise InputError("One value per user needs a user column, and there is none.")
    if metric.covariate and _is_padded(cohort, metric):
        raise InputError("A covariate must be known for every user, and the visitors are only counted.")


def with_visitors(cohort: Cohort, metric: Metric, groups: list[Group]) -> list[Group]:
    if not _is_padded(cohort, metric):
        return groups
    return [padded(*own, cohort) for own in zip(groups, cohort.visitor_totals(), strict=True)]


def prepare(cohort: Cohort, metric: Metric, rows_are: RowKind | None) -> Prepared:
    found = measure(cohort, metric)
    first, per_user = found[0], is_per_user(cohort, metric)
    is_of_totals = metric.out_of and not is_ratio(cohort, metric)
    check_per_user(cohort, metric)
    if first.rows.counts is not None and len(found) > 1:
        raise InputError("A frequency table has one value a row, so it can give no ratio.")
    if per_user:
        groups = _per_user(cohort, metric, found)
    elif is_of_totals:
        groups = _out_of(cohort, *found)
    else:
        cohort.last_totals.clear()
        groups = _per_row(cohort, found)
    if metric.covariate:
        groups = _with_covariate(cohort, metric, groups, cohort.main if per_user else first.rows)
    groups = with_visitors(cohort, metric, groups)
    prepared = described(cohort, metric, rows_are, first, groups)
    return replace(prepared, rows=replace(first.rows, counts=_trials(found[1]))) if is_of_totals else prepared


def described(
    cohort: Cohort, metric: Metric, rows_are: RowKind | None, first: Measured, groups: list[Group]
) -> Prepared:
    """The groups as an experiment, which says what their values stand for."""
    for place, group in enumerate(groups):
        if not len(group.values):
            raise _empty(cohort, first, place)
    unit, ratio = cohort.shape.design.unit, is_ratio(cohort, metric)
    per_user, is_padded = is_per_user(cohort, metric), _is_padded(cohort, metric)
    has_units = any(group.units is not None for group in groups)
    is_summed = per_user and is_given(unit) and (cohort.members.has_repeats or cohort.events is not None)
    is_event = first.rows.stack is not cohort.main.stack
    signs = first.amounts.signs - {"", "%"}
    experiment = Experiment(
        str(metric.name),
        tuple(groups),
        rows_are="users" if is_padded else "orders" if is_event and not per_user else rows_are or "users",
        unit=unit if has_units or is_summed else None,
        covariate=metric.covariate,
        denominator=(metric.denominator or metric.out_of) if ratio else None,
        each=None if ratio else _each(cohort, first, rows_are, per_user, has_units),
        currency=next(iter(signs)) if len(signs) == 1 and metric.total == "sum" else None,
    )
    zeroed = first.rows.by_group(positions(first.used & np.isnan(first.amounts.values)), len(groups))
    column = first.column.name if first.column else None
    return Prepared(
        experiment, first.rows, column, per_user, is_padded, zeroed, first.amounts.marks, first.amounts.signs
    )


def _each(
    cohort: Cohort, first: Measured, rows_are: RowKind | None, is_per_user: bool, has_units: bool
) -> str | None:
    if is_per_user:
        return "buyer" if rows_are == "orders" and cohort.visitors is None else "user"
    is_money = first.column is not None and first.column.is_money
    if first.rows.stack is not cohort.main.stack:
        return "order" if is_money else "event"
    if rows_are == "users":
        is_of_orders = cohort.shape.tables.main.order_id and is_money
        return "order" if is_of_orders else None if has_units else "user"
    has_ids = is_given(cohort.design.unit) or cohort.shape.tables.main.order_id or cohort.visitors
    return "day" if rows_are == "days" else "order" if rows_are == "orders" and has_ids else None


def _filled(values: Floats) -> Floats:
    """Only a blank that counts as zero is still among the used rows."""
    values[np.isnan(values)] = 0
    return values


def _group(cohort: Cohort, place: int, rows: Rows, own: Ints, values: Floats) -> Group:
    has_lost = rows.lost.any()
    missing, unreadable = (
        rows.by_group(positions(rows.having(reason)), len(cohort.names))[place] if has_lost else 0
        for reason in (Reason.MISSING, Reason.UNREADABLE)
    )
    return Group(cohort.names[place], values, rows=own, missing=missing, unreadable=unreadable)


def _per_row(cohort: Cohort, found: list[Measured]) -> list[Group]:
    rows, used = found[0].rows, found[0].used
    if rows.counts is not None:
        used &= rows.counts > 0
    are_users = rows.stack is cohort.main.stack and not cohort.members.has_repeats
    groups = []
    for place, owners in enumerate(cohort.owners):
        is_own = used & (rows.groups == place)
        # One array serves all the metrics that have a value for every user.
        own = owners if are_users and np.count_nonzero(is_own) == len(owners) else positions(is_own)
        values, *denominators = (_filled(each.amounts.values[own]) for each in found)
        group = replace(
            _group(cohort, place, rows, own, values),
            counts=None if rows.counts is None else rows.counts[own],
            denominators=next(iter(denominators), None),
        )
        groups.append(group if are_users else replace(group, units=ranks(rows.owners_of(own))))
    repeats = any(own.units is not None and own.unit_count < len(own.values) for own in groups)
    return groups if repeats else [replace(group, units=None) for group in groups]


def _trials(trials: Measured) -> Ints:
    return np.clip(np.nan_to_num(trials.amounts.values), 0, 2**53).astype(np.int64)


def _out_of(cohort: Cohort, successes: Measured, trials: Measured) -> list[Group]:
    """Exactly a frequency table of ones and zeros."""
    assert successes.column is not None and trials.column is not None
    used = successes.used
    ones, every = (np.where(used, np.nan_to_num(own.amounts.values), 0) for own in (successes, trials))
    for column, cells in ((successes.column, ones), (trials.column, every)):
        wrong = (cells < 0) | (cells != np.floor(cells)) | (cells > 1e15)
        refuse(column, wrong, "The counts in {column} must be whole numbers from 0 up: see {cell}.")
    refuse(successes.column, ones > every, "{column} is more than the number that it is out of: see {cell}.")
    weighted, groups = replace(successes.rows, counts=_trials(trials)), []
    for place in range(len(cohort.names)):
        own = positions(used & (weighted.groups == place))
        counts = np.column_stack([every[own] - ones[own], ones[own]]).ravel().astype(np.int64)
        group = _group(
            cohort, place, weighted, np.repeat(own, 2)[counts > 0], np.tile([0.0, 1.0], len(own))[counts > 0]
        )
        groups.append(replace(group, counts=counts[counts > 0]))
    return groups


def is_zero_without_rows(cohort: Cohort, metric: Metric, stack: Stack) -> bool:
    is_event = stack is not cohort.main.stack
    return bool(metric.blanks_as_zero or metric.total != "sum" or is_event or cohort.visitors)


def _per_user(cohort: Cohort, metric: Metric, found: list[Measured]) -> list[Group]:
    size = cohort.main.stack.size
    reasons, sums = np.zeros(size, np.int8), []
    for own in found:
        key = own.column, metric.where, len(found) > 1 and metric
        if (summed := cohort.last_totals.get(key)) is None:
            cohort.last_totals.clear()
            summed = cohort.last_totals[key] = totals(own.rows, own.amounts.values, own.used, size)
        sums.append(summed[metric.total if own is found[0] else "sum"])
        # A user is unknown, not zero, when the only rows they have give no value.
        lacking = np.full(
            size,
            Reason.USED if is_zero_without_rows(cohort, metric, own.rows.stack) else Reason.MISSING,
            np.int8,
        )
        lost = positions(own.rows.lost)
        lacking[own.rows.owners_of(lost)] = own.rows.reasons[lost]
        if lacking.any():
            lacking[summed["count"] > 0] = Reason.USED
        reasons = np.maximum(reasons, lacking)
    users, groups = Rows(cohort.main.stack, cohort.main.groups, np.zeros(size, np.int8)), []
    for place, known in enumerate(cohort.owners):
        if reasons.any():
            users.reasons[known] = reasons[known]
            known = known.compress(reasons[known] == Reason.USED)
        values, *denominators = (own.take(known).astype(float, copy=False) for own in sums)
        group = _group(cohort, place, users, known, values)
        groups.append(replace(group, denominators=next(iter(denominators), None)))
    return groups


def padded(group: Group, visitors: int, cohort: Cohort) -> Group:
    """The buyers, and one entry for all the other visitors. Its row is past the table's end."""
    idle = visitors - group.size - group.missing - group.unreadable
    if idle < 0:
        raise InputError(
            f"The group {quoted(group.name)} has {visitors - idle:,} buyers, but {visitors:,} visitors."
        )
    counts = np.append(np.ones(group.size, np.int64) if group.counts is None else group.counts, idle)
    rows = None if group.rows is None else np.append(group.rows, [cohort.main.stack.size])[counts > 0]
    return replace(
        group, values=np.append(group.values, 0.0)[counts > 0], counts=counts[counts > 0], rows=rows
    )


def _with_covariate(cohort: Cohort, metric: Metric, groups: list[Group], entries: Rows) -> list[Group]:
    """Where a value has several rows behind it, its covariate is the mean of those that are known."""
    column, size = cohort.shape.tables.find(str(metric.covariate)), cohort.main.stack.size
    rows = cohort.rows_of(column)
    values = read_amounts(column, rows.groups >= 0).values
    is_earlier = rows.having(Reason.BEFORE_THE_USER_JOINED)
    if column.name == metric.column and not is_earlier.any():
        raise no_own_covariate(column)
    if column.name == metric.column:
        values = totals(rows, values, is_earlier, size)["sum"]
    elif entries is not cohort.main and entries.stack is rows.stack:
        return [replace(group, covariate=values[group.rows]) for group in groups]
    elif rows.owners is not None:
        found = totals(rows, values, rows.owners >= 0, size)
        values = np.divide(found["sum"], found["count"], out=np.full(size, np.nan), where=found["count"] > 0)
    return [replace(group, covariate=values[entries.owners_of(np.asarray(group.rows))]) for group in groups]


def no_own_covariate(column: Column) -> InputError:
    return InputError(f"The column {quoted(column.name)} cannot be both the metric and the covariate.")


def _empty(cohort: Cohort, measured: Measured, place: int) -> InputError:
    rows = measured.rows
    own = positions(rows.groups == place)
    weights = None if rows.counts is None else rows.counts[own] + 1
    commonest = Reason(int(np.bincount(rows.reasons[own], weights, 1).argmax()))
    if not len(own) or commonest == Reason.USED:
        cause = "it has no rows"
    elif commonest == Reason.USER_IN_SEVERAL_GROUPS:
        cause = "its users are all in other groups too"
    elif commonest >= Reason.MISSING and measured.column:
        cells = example_cells(rows.stack, measured.column.name, own)
        cause = "every entry is missing or unreadable" + (f": see {cells[0]}" if cells else "")
    else:
        cause = f"its rows are all left out ({commonest.text})"
    return InputError(f"The group {quoted(cohort.names[place])} has no values, as {cause}.")
