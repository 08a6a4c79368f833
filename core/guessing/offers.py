"""The metrics that a shape of data brings with it, and what to call them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..filters import Filter
from ..importing.names import key
from ..metrics import Metric, is_given
from . import words
from .columns import Column, Columns
from .design import Shape
from .tables import headcount

ACTION = words.vocabulary("event action activity")
MEASURE = words.vocabulary("metric measure kpi variable")


@dataclass(frozen=True, eq=False)
class Offers:
    shape: Shape

    @property
    def outcomes(self) -> Columns:
        """The table in which the headline is looked for."""
        return self.shape.tables.events or self.shape.tables.main

    @cached_property
    def measures(self) -> list[Column]:
        """The columns that could be measured, those of the events first."""
        tables, taken = self.shape.tables, self.shape.taken
        found = [*(tables.events.measures(*taken) if tables.events else ()), *tables.main.measures(*taken)]
        if self.shape.design.layout == "file-per-group":
            parts = tables.main.stack.parts
            return [own for own in found if tables.is_event(own) or all(own.name in p.columns for p in parts)]
        return found

    @property
    def has_visitors(self) -> bool:
        return bool(self.shape.tables.visitors or self.shape.design.visitors)

    @cached_property
    def trials(self) -> Column | None:
        """The visitors of a table of totals."""
        is_possible = self.shape.is_summary and len(self.measures) > 1
        return headcount(self.shape.tables.main) if is_possible else None

    def _labelled(self, known: frozenset[str]) -> Column | None:
        free = self.outcomes.without(*self.shape.taken)
        named = (own for own in free if words.is_only(own.title, known, words.ID | {"name", "type"}))
        return next((own for own in named if own.seen_labels and not own.is_number), None)

    @cached_property
    def metric_names(self) -> Column | None:
        """The column that says which metric each row holds."""
        return self._labelled(MEASURE) if any(own.name in self.outcomes for own in self.measures) else None

    @cached_property
    def actions(self) -> Column | None:
        """The column of an event log that says what was done."""
        if not is_given(self.shape.design.unit) or self.metric_names:
            return None
        if named := self._labelled(ACTION):
            return named
        texts = [own for own in self.outcomes.without(*self.shape.taken) if len(own.seen_labels) > 1]
        texts = [
            own for own in texts if not (own.kind == "number" or words.is_id(own.title) or is_attribute(own))
        ]
        return texts[0] if len(texts) == 1 and not self.measures else None

    def is_left_joined(self, column: Column) -> bool:
        """Whether users without an order have a row, with no amount in this column."""
        order = self.shape.tables.main.order_id
        if order is None or column.stack is not order.stack or not is_given(self.shape.design.unit):
            return False
        stack, idle = order.stack, order.stack.lacks_id(order.name)
        if not stack.has(idle) or stack.has(idle & stack.has_amount(column.name)):
            return False
        return 2 * stack.count(~idle & stack.lacks_number(column.name)) < stack.count(~idle)

    def is_of_orders(self, column: Column | None) -> bool:
        """Whether rows are things that users did, and the users who did nothing are known too."""
        if column is None:
            return not self.shape.tables.value
        return self.shape.tables.is_event(column) or self.has_visitors or self.is_left_joined(column)

    def is_amount(self, column: Column) -> bool:
        """Whether the column says how much each order or event was worth."""
        is_plain = not (column.is_binary or self.metric_names or is_attribute(column))
        return is_plain and self.is_of_orders(column)

    def of_amount(self, column: Column) -> list[Metric]:
        """Revenue per user, conversion, orders per user and order value."""
        orders: tuple[Filter, ...] = ()
        if self.is_left_joined(column) and not column.stack.has(column.stack.is_blank(column.name)):
            orders = (Filter(column.name, "!=", ("0",)),)
        return [
            Metric(column.name, per="unit", blanks_as_zero=True),
            Metric(column.name, per="unit", total="any"),
            Metric(column.name, per="unit", total="count", where=orders),
            Metric(column.name, per="row", blanks_as_zero=False, where=orders),
        ]

    def _commonest_first(self, column: Column) -> list[Filter]:
        assert column.labels is not None
        order = np.argsort(-column.labels.sizes(), kind="stable")
        return [Filter(column.name, "=", (column.labels.names[code],)) for code in order]

    def in_rows(self, value: Column) -> list[Metric]:
        if self.metric_names is None or value.stack is not self.metric_names.stack:
            return []
        return [Metric(value.name, where=(own,)) for own in self._commonest_first(self.metric_names)]

    def of_log(self) -> list[Metric]:
        """For each action, the share of users with it and how many a user has."""
        if self.actions:
            actions = [(own,) for own in self._commonest_first(self.actions)]
            return [Metric(total=total, where=own) for own in actions for total in ("any", "count")]
        is_joined = self.shape.tables.events or self.has_visitors
        return [Metric(total="any"), Metric(total="count")] if is_joined else []

    @cached_property
    def all(self) -> list[Metric]:
        """Likeliest first."""

        def rank(column: Column) -> tuple[bool, ...]:
            return is_attribute(column), column.name not in self.outcomes, not is_outcome(column)

        found: list[Metric] = []
        last_first = self.measures[::-1]  # outcomes tend to follow attributes
        for column in sorted(last_first, key=rank):
            if column is not self.trials:
                is_amount = self.is_amount(column) and not any(own.total == "any" for own in found)
                found += self.in_rows(column) or (
                    self.of_amount(column) if is_amount else [Metric(column.name)]
                )
        has_orders = any(metric.total == "any" for metric in found) and not self.actions
        return found if has_orders else self.of_log() + found

    def label(self, metric: Metric) -> str | None:
        """The action or the metric's name, when the metric's rows are picked by one."""
        kinds = self.metric_names or self.actions
        picked = (own for own in metric.where if kinds and own.column == kinds.name and own.operator == "=")
        return next((" or ".join(own.values) for own in picked), None)

    def name(self, metric: Metric) -> str:
        tables, label = self.shape.tables, self.label(metric)
        if metric.column is None and tables.value:
            is_of_files = self.shape.design.layout == "file-per-group"
            return tables.find(tables.value).own_titles[0] if is_of_files and self._is_headed else "value"
        column = None if metric.column is None else tables.find(metric.column)
        thing = label or (_plain_title(column) if column else "events")
        is_amount = column is not None and self.is_amount(column)
        if column is None or label:
            is_sale = not label and bool(self.outcomes.order_id or self.has_visitors)
        else:
            is_sale = is_amount and words.is_takings(column.title) and not self.actions
        if metric.denominator and not (self.trials and metric.denominator == self.trials.name):
            return f"{thing} per {tables.find(metric.denominator).title}"
        if metric.total == "any":
            is_flag = column is not None and column.is_binary and not label
            return "conversion" if is_sale else thing if is_flag else f"users with {thing}"
        if metric.total == "count":
            return (
                "orders per user"
                if is_sale
                else f"{thing} events per user"
                if column or label
                else "events per user"
            )
        if is_sale and sum(words.is_takings(own.title) for own in self.measures) == 1:
            thing = "revenue"
        if metric.denominator or (
            self.is_of_orders(column) and metric.per == "unit" and not self.metric_names
        ):
            return f"{thing} per user"
        if is_amount and not metric.blanks_as_zero:
            return "order value" if thing == "revenue" else f"{thing} per {'order' if is_sale else 'event'}"
        return thing

    @property
    def _is_headed(self) -> bool:
        return all(part.table.has_header for part in self.shape.tables.main.stack.parts)

    def called(self, choice: object) -> Metric | None:
        """The offered metric with this name, or about this action."""
        for spelled in (self.name, self.label):
            for metric in self.all:
                if key(spelled(replace(metric, per=metric.per or "unit")) or "") == key(str(choice)):
                    return metric
        return None


def _plain_title(column: Column) -> str:
    """The name, unless there is none, or files head the column differently, as with "control" and "test"."""
    return column.title if len(set(map(key, column.own_titles))) == 1 else "value"


def is_attribute(column: Column) -> bool:
    """What the test cannot have changed."""
    return words.mentions(column.title, words.EARLIER | words.ATTRIBUTE) and not (
        words.mentions(column.title, words.OUTCOME) and not words.mentions(column.title, words.EARLIER)
    )


def is_outcome(column: Column) -> bool:
    return words.mentions(column.title, words.OUTCOME) and not is_attribute(column)
