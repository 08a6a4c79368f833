"""Built-in data, made by code from fixed seeds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from ..arrays import Floats
from ..choices import Choices
from ..errors import InputError
from ..formats import listing, quoted
from ..importing import from_frame
from .dataset import Dataset
from .loading import load

Columns = dict[str, Any]


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    make: Callable[[], Columns]
    choices: Choices = field(default_factory=Choices)


def _two_groups(control: Floats, test: Floats, metric: str) -> Columns:
    codes = np.repeat(np.arange(2, dtype=np.int8), [len(control), len(test)])
    return {"group": pa.array(["Control", "Test"]).take(codes), metric: np.concatenate([control, test])}


def _order_value() -> Columns:
    random = np.random.RandomState(0)
    control = np.concatenate([random.normal(10, 3, 1000), 10 * random.random_sample(50) + 20])
    test = np.concatenate([random.normal(12, 3, 1000), 4 * random.random_sample(50) + 1])
    return _two_groups(control, test, "order value")


def _planted_outliers() -> Columns:
    values = np.concatenate([np.random.RandomState(42).normal(100, 50, 50), [-45, 250, 300, -70]])
    return {"value": values}


def _mostly_zero() -> Columns:
    random, size, days = np.random.RandomState(7), 20_000, 28
    is_test = np.arange(2 * size) >= size
    appetite = random.normal(size=2 * size)  # what makes a customer's past predict their future

    def spending(rate: Floats | float) -> Floats:
        buys = random.random_sample(2 * size) < rate * np.exp(appetite - 0.5)
        return np.round(buys * random.lognormal(3.2 + 0.5 * appetite, 0.8), 2)

    revenue = spending(np.where(is_test, 0.072, 0.06))
    return _two_groups(revenue[:size], revenue[size:], "revenue") | {
        "date": np.datetime64("2025-03-03") + random.randint(days, size=2 * size).astype("timedelta64[D]"),
        "device": random.choice(["desktop", "phone", "tablet"], 2 * size, p=[0.35, 0.55, 0.1]),
        "previous revenue": np.round(sum(spending(0.2) for _ in range(6)), 2),
    }


def _one_huge_order() -> Columns:
    control, test = np.round(np.random.RandomState(3).lognormal(3.9, 0.6, (2, 800)), 2)
    test[417] = 14_900
    return _two_groups(control, test, "order value")


EXAMPLES = {
    "order-value": Example(
        "Order value",
        "The test truly adds 2 to an order, but large control orders and tiny test orders hide half of that.",
        _order_value,
    ),
    "one-huge-order": Example(
        "One huge order",
        "The groups are alike, except for a single order that makes the test look far ahead.",
        _one_huge_order,
    ),
    "mostly-zero": Example(
        "Mostly zero revenue",
        "Revenue per visitor when few buy, with dates, devices and each visitor's earlier revenue.",
        _mostly_zero,
        Choices(rows_are="users"),
    ),
    "planted-outliers": Example(
        "Four planted outliers",
        "One sample of 54 values, for trying how each rule finds the four that do not belong.",
        _planted_outliers,
    ),
}


def load_example(name: str = "order-value") -> Dataset:
    if name not in EXAMPLES:
        raise InputError(f"There is no example {quoted(name)}. The examples are {listing(EXAMPLES)}.")
    example = EXAMPLES[name]
    return load(from_frame(pa.table(example.make()), example.title, example=name), example.choices)
