"""Columns of numbers, refused where they cannot serve."""

import numpy as np

from ..arrays import Flags, Ints
from ..errors import InputError
from ..experiment import LARGEST_VALUE
from ..formats import quoted
from ..guessing.columns import Column
from ..guessing.stack import Amounts
from ..guessing.totals import whole_numbers
from ..spec import MOST_COUNTED
from .rows import example_cells


def refuse(column: Column, wrong: Flags, message: str) -> None:
    """The message has {column} and {cell}, which is the first of the wrong ones, if any is."""
    if wrong.any():
        cell = example_cells(column.stack, column.name, np.flatnonzero(wrong))[0]
        raise InputError(message.format(column=quoted(column.name), cell=cell))


def read_amounts(column: Column, used: Flags) -> Amounts:
    amounts = column.stack.numbers(column.name)
    values, advice = amounts.values, " on {cell}. Remove it or leave it blank."
    absurd = ((values > LARGEST_VALUE) | (values < -LARGEST_VALUE)) & used
    if absurd.any():
        refuse(column, absurd & np.isinf(values), "The column {column} holds an infinite value" + advice)
        refuse(column, absurd, "The column {column} holds a value too large to analyse" + advice)
    unreadable = amounts.unreadable & used
    if unreadable.any() and np.count_nonzero(unreadable) > np.count_nonzero(~np.isnan(values) & used):
        refuse(column, unreadable, "The column {column} does not hold numbers: see {cell}.")
    return amounts


def read_counts(column: Column, used: Flags) -> Ints:
    """Zero in the rows that are not used."""
    counts = np.where(used, whole_numbers(column), 0)
    wrong = ~(counts >= 0) | (counts != np.floor(counts))
    refuse(column, wrong, "The counts in {column} must be whole numbers from 0 up: see {cell}.")
    if counts.sum() > MOST_COUNTED:
        raise InputError(f"The counts in {quoted(column.name)} add up to more than {MOST_COUNTED:.0e}.")
    return counts.astype(np.int64)
