"""Fills in the metrics: their names, what a blank means, and whether each is per row or per user."""

from collections.abc import Sequence
from dataclasses import fields, replace

from ..errors import InputError, Question
from ..experiment import RowKind
from ..formats import listing, percent, quoted
from ..importing.names import key, unique
from ..metrics import NO_COLUMN, Metric, is_given
from ..spec import Spec, with_primary
from . import totals, words
from .columns import EVENTS_PREFIX, Column, find_optional, look_up
from .design import exact
from .headline import headline, is_universal, one_of_rows
from .offers import Offers

MANY_BLANKS = 0.1
MOST_ACTIONS = 5  # with more, only the chosen one is reported unasked
PLAIN = Metric()


def guess_metrics(offers: Offers, spec: Spec) -> tuple[Metric, ...]:
    """The primary metric first, each with a name of its own and every choice made."""
    first, *others = given = with_primary(spec.metrics)
    primary = settle(offers, replace(_located(offers, first, others), role="primary"))
    metrics = [primary, *(settle(offers, replace(own, role=own.role or "secondary")) for own in others)]
    if first.name is None and (first.column is None or not others):
        metrics += [settle(offers, replace(own, role="secondary")) for own in _companions(offers, primary)]
    kept: dict[object, Metric] = {}
    for place, metric in enumerate(metrics):
        is_own = place < len(given) and (given[place].name or offers.name(metric)) != offers.name(metric)
        is_same = definition(metric) in kept and not is_own and metric.recipe is None
        if not (is_same and (place >= len(given) or (metric.role == "secondary" and first.name is None))):
            kept[place if definition(metric) in kept else definition(metric)] = metric
    names = unique([str(metric.name) for metric in kept.values()])
    return tuple(replace(metric, name=name) for metric, name in zip(kept.values(), names, strict=True))


def definition(metric: Metric) -> tuple[object, ...]:
    """What is measured, whatever it is called or treated with."""
    zeroes = metric.blanks_as_zero and metric.per == "row"
    return metric.column, metric.denominator, metric.quantile, metric.per, metric.total, metric.where, zeroes


def _companions(offers: Offers, primary: Metric) -> list[Metric]:
    if primary.column is None:
        log = offers.of_log()
        log = log if len(log) <= 2 * MOST_ACTIONS else [own for own in log if own.where == primary.where]
        return [own for own in log if own.total == "count" or not is_universal(offers, own)]
    column = offers.shape.tables.find(primary.column)
    if offers.label(primary):
        return [own for own in offers.in_rows(column) if offers.label(own) != offers.label(primary)]
    if not offers.is_amount(column) or primary.denominator:
        return []
    found = offers.of_amount(column)
    return found if primary.where in (own.where for own in found) else []


def settle(offers: Offers, metric: Metric) -> Metric:
    tables, was_settled = offers.shape.tables, metric.is_settled
    metric = _located(offers, metric)
    exact_names = {
        field: own.name if (own := find_optional(tables.columns, getattr(metric, field))) else None
        for field in ("denominator", "out_of", "covariate")
    }
    is_open = not was_settled and metric.denominator is None and metric.out_of is None
    metric = replace(metric, where=tuple(exact(own, tables) for own in metric.where), **exact_names)  # type: ignore[arg-type]
    column = None if metric.column is None else tables.find(metric.column)
    for name in filter(None, (metric.column, metric.denominator, metric.out_of)):
        _check_every_file_has(tables.find(name))
    if column and offers.shape.is_summary:
        metric = _of_totals(offers, metric, column, is_open)
    if metric.blanks_as_zero is None or metric.per is None:
        metric = _with_meaning(offers, metric, column)
    if was_settled:
        return metric
    name = metric.name or offers.name(metric)
    is_shaped = offers.is_of_orders(column) or offers.label(metric)
    return replace(
        metric,
        name=name,
        better=metric.better or (words.evident_direction(name, None) if is_shaped else None),
    )


def _check_every_file_has(column: Column) -> None:
    for part in column.stack.parts:
        if column.name not in part.columns:
            raise InputError(
                f"{part.table.title} has no column {quoted(column.name)}. It has {listing(part.columns)}."
            )


def _located(offers: Offers, metric: Metric, others: Sequence[Metric] = ()) -> Metric:
    """The metric with its exact column, and with all that a name such as "conversion" implies."""
    tables, choice = offers.shape.tables, metric.column
    if choice is None and (tables.value or metric.total != "sum"):
        return metric
    if choice is None and metric.role in ("guardrail", "secondary"):
        raise InputError("Only the primary metric can be guessed. Give each of the others a column.")
    if choice is None:
        return _overlaid(headline(offers, metric, others), metric)
    if tables.value and key(str(choice)) == key(tables.value):
        return replace(metric, column=None)
    of_events = (
        None if metric.is_settled else look_up((tables.events or {}).values(), f"{EVENTS_PREFIX}{choice}")
    )
    if column := of_events or look_up(tables.columns, choice):
        if offers.in_rows(column) and not offers.label(metric) and not metric.is_settled:
            return _overlaid(one_of_rows(offers, column), metric)
        return replace(metric, column=column.name)
    if offered := offers.called(choice):
        return _overlaid(offered, metric)
    try:
        tables.find(choice)
    except InputError as error:
        known = [name for own in offers.all if (name := offers.name(own)) not in offers.outcomes]
        raise InputError(f"{error} Other metrics are {listing(known)}." if known else str(error)) from None
    return metric


def _overlaid(base: Metric, given: Metric) -> Metric:
    chosen = {own.name: getattr(given, own.name) for own in fields(Metric)}
    chosen |= {"column": base.column, "where": base.where + given.where}
    return replace(base, **{name: value for name, value in chosen.items() if value != getattr(PLAIN, name)})


def _of_totals(offers: Offers, metric: Metric, column: Column, is_open: bool) -> Metric:
    """A day's conversions are out of its visitors, and its revenue is for them all."""
    shape, trials = offers.shape, offers.trials
    codes, date = shape.labels.codes, shape.column("date")
    totals.check_no_spreads(shape.tables.main)
    if date:
        totals.check_no_running_total(column, date, codes)
    is_average = (
        words.mentions(column.title, "rate mean avg average per aov arpu ctr cvr") or "%" in column.title
    )
    if is_open and trials and trials is not column and not is_average and metric.quantile is None:
        is_rate = totals.fits_within(column, trials)
        metric = replace(metric, out_of=trials.name) if is_rate else replace(metric, denominator=trials.name)
    is_lone = shape.design.group and len(shape.labels.names) == len(codes) > 1 and len(offers.measures) > 1
    if is_lone and not metric.out_of:
        larger = [own for own in offers.measures if own is not column and own.is_whole]
        if (
            is_open
            and not metric.denominator
            and (larger := [own for own in larger if totals.fits_within(column, own)])
        ):
            question = f"There is one row for each group. {quoted(column.name)} is out of how many?"
            raise Question(question, "out_of", [own.name for own in larger])
        raise InputError(
            "There is one row for each group, "
            f"so nothing shows how {quoted(column.name)} varies between users. "
            "Export a row for each user. For a rate, give each group's visitors and conversions."
        )
    return metric


def _with_meaning(offers: Offers, metric: Metric, column: Column | None) -> Metric:
    is_of_orders = offers.is_of_orders(column) and not offers.metric_names
    is_per_user = is_of_orders or metric.total != "sum"
    zeroes = metric.blanks_as_zero
    if zeroes is None and column and not is_per_user and metric.role == "primary":
        _ask_about_blanks(offers, column)
    is_alone = offers.shape.tables.joined == "none" and is_given(offers.shape.design.unit)
    if zeroes and column and column.is_money and is_alone and not is_per_user:
        is_per_user = _only_buyers_repeat(offers, column)
    per = metric.per or ("unit" if is_per_user and not metric.out_of else "row")
    is_flag = column and column.is_binary and is_of_orders and not (metric.per or metric.denominator)
    total = "any" if is_flag and metric.total == "sum" and per == "unit" else metric.total
    zeroes = (per == "unit" and is_per_user) if zeroes is None else zeroes
    return replace(metric, per=per, total=total, blanks_as_zero=zeroes)


def _ask_about_blanks(offers: Offers, column: Column) -> None:
    """Where users have an amount or a blank but never a zero, the blank is likely to stand for one."""
    if not (column.is_money and is_given(offers.shape.design.unit)):
        return
    stack = column.stack
    if stack.has(stack.zeros(column.name)):
        return
    share = stack.count(stack.lacks_number(column.name, unreadable=False)) / stack.size
    if MANY_BLANKS <= share < 1:
        raise Question(
            f"{quoted(column.name)} is blank in {percent(share, 2)} of the rows, and never zero. "
            "What does a blank mean?",
            "blanks_as_zero",
            {True: "The user bought nothing: count it as zero", False: "It is unknown: leave the row out"},
        )


def _only_buyers_repeat(offers: Offers, column: Column) -> bool:
    """The mark of a left join without an order id."""
    stack, unit = column.stack, str(offers.shape.design.unit)
    blank, named = stack.lacks_number(column.name), ~stack.lacks_id(unit)
    idle, buyers = stack.count_ids(unit, blank), stack.count_ids(unit, ~blank)
    are_apart = 0 < idle == stack.count(blank & named) and idle + buyers == stack.count_ids(unit)
    return are_apart and buyers < stack.count(~blank & named)


def guess_rows(offers: Offers, primary: Metric, has_repeat_users: bool) -> RowKind | None:
    """None unless something shows what a row stands for."""
    shape = offers.shape
    tables, unit = shape.tables, shape.column("unit")
    column = find_optional(tables.columns, primary.column or tables.value or NO_COLUMN)
    if tables.events or (column and offers.is_left_joined(column)):
        return "users"
    if offers.has_visitors or (tables.main.order_id and not offers.actions):
        return "orders"
    if counts := shape.column("count") or find_optional(tables.columns, None if unit else primary.out_of):
        return "users" if words.mentions(counts.title, words.PEOPLE | {"user"}) else None
    if shape.is_summary and shape.column("date"):
        return "days"
    if column and column.is_money and not offers.label(primary):
        stack, name = column.stack, column.name
        if not (
            stack.has(stack.zeros(name)) or (primary.blanks_as_zero and stack.has(stack.lacks_number(name)))
        ):
            is_buyers = unit is None or (has_repeat_users and words.is_user(unit.title))
            return "orders" if is_buyers else None
    return "users" if unit else None
