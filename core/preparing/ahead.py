"""Reads columns on a second core while the first sorts out the users."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from ..guessing.design import Shape
from ..metrics import Metric


@contextmanager
def reading_ahead(shape: Shape, metric: Metric) -> Iterator[None]:
    """The stacks keep what is read. A column that fails is read again when it is due, and raises then."""
    with ThreadPoolExecutor(1) as pool:
        if not shape.tables.main.stack.is_remote:
            for dates in filter(None, map(shape.column, ("date", "event_date"))):
                pool.submit(dates.stack.moments, dates.name)
            if metric.column is not None:
                amounts = shape.tables.find(metric.column)
                pool.submit(amounts.stack.numbers, amounts.name)
        yield
