"""Which metric is the primary one, when none was named."""

from collections.abc import Sequence

from ..errors import Question
from ..formats import quoted
from ..metrics import Metric
from . import totals, words
from .columns import Column, look_up
from .layouts import no_numbers
from .offers import Offers, is_attribute, is_outcome


def headline(offers: Offers, asked: Metric, others: Sequence[Metric]) -> Metric:
    """The one column that is named as an outcome, or else the only one that could be."""
    tables = offers.shape.tables
    if offers.shape.is_summary:
        totals.check_no_spreads(tables.main)
    found = _possible(offers, asked, others)
    free = [own for own in found if not is_attribute(own)]
    if offers.trials:
        free = [own for own in free if totals.fits_within(own, offers.trials)] or free
    best = [own for own in free if is_outcome(own)] or [
        own for own in free if words.mentions(own.title, "sum")
    ]
    secondary = [look_up(tables.columns, own.column) for own in others if own.column is not None]
    best = [own for own in best or free if own not in secondary] or best or free
    if len(best) == 1 and (best[0].is_money or not offers.actions):
        return one_of_rows(offers, best[0]) if offers.in_rows(best[0]) else Metric(best[0].name)
    log = [own for own in offers.of_log() if own.total == "any"]
    telling = [own for own in log if not is_universal(offers, own)] or log
    if len(telling) == 1 and not free:
        return telling[0]
    names = [own.name for own in sorted(found, key=lambda own: (own not in best, own not in free))]
    names += [offers.label(own) or offers.name(own) for own in telling]
    if len(names) > 1:
        raise Question(f"Which {'' if log else 'column '}is the metric to compare?", "metric", names)
    if names:
        raise Question(
            f"The only column of numbers, {quoted(names[0])}, seems to describe the users, "
            "not what they did. "
            "If the outcomes are in another file, give both files. Or is it the metric?",
            "metric",
            names,
        )
    if offers.shape.design.layout == "file-per-group" and (lone := tables.main.measures(*offers.shape.taken)):
        return Metric(lone[0].name)  # to be refused, with the file that lacks it
    raise no_numbers(offers.outcomes)


def _possible(offers: Offers, asked: Metric, others: Sequence[Metric]) -> list[Column]:
    tables = offers.shape.tables

    def without(columns: list[Column], *choices: str | None) -> list[Column]:
        taken = [look_up(tables.columns, own) for own in choices if own is not None]
        return [own for own in columns if own not in taken]

    found = [own for own in offers.measures if own.name in offers.outcomes and own is not offers.trials]
    # The events before the test may adjust those during it.
    found = without(found, asked.denominator, asked.out_of, None if tables.events else asked.covariate)
    return without(found, *(own.column for own in others if own.role == "guardrail")) or found


def is_universal(offers: Offers, metric: Metric) -> bool:
    """Whether every user in the log has this action, as with the view that put them into the test."""
    actions, unit = offers.actions, offers.shape.column("events_unit") or offers.shape.column("unit")
    if actions is None or actions.labels is None or unit is None:
        return False
    stack, code = unit.stack, actions.labels.names.index(metric.where[0].values[0])
    return stack.count_ids(unit.name, stack.label_cells(actions.name) == code) == stack.count_ids(unit.name)


def one_of_rows(offers: Offers, value: Column) -> Metric:
    """The headline of a table with its metrics in rows."""
    metrics = {str(offers.label(own)): own for own in offers.in_rows(value)}
    filtered = [own for own in offers.shape.design.where if offers.label(Metric(where=(own,)))]
    if filtered and len(filtered[0].values) == 1:
        return Metric(value.name)
    best = [name for name in metrics if words.mentions(name, words.OUTCOME)] or list(metrics)
    if len(best) > 1:
        raise Question("The rows hold several metrics. Which is the primary one?", "metric", list(metrics))
    return metrics[best[0]]
