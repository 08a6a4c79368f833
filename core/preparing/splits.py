"""Whether users are split between the groups as planned, by Pearson's chi-squared test."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Ints

ALPHA = 0.001
FEWEST_EXPECTED = 5  # in a cell, for the chi-squared distribution to hold (Cochran, 1954)
LOPSIDED = [design for small in (20, 10, 5, 1) for design in ((100 - small, small), (small, 100 - small))]


def _tail(statistic: float, freedom: int) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(freedom, statistic)) if freedom > 0 else 1.0


def p_split(users: Sequence[int], planned: Sequence[float]) -> float:
    expected = sum(users) * np.array(planned, float) / sum(planned)
    return _tail(((np.array(users) - expected) ** 2 / expected).sum(), len(users) - 1)


def lopsided_design(users: Sequence[int]) -> tuple[int, int] | None:
    """The usual uneven design that two groups are within chance of."""
    if len(users) != 2:
        return None
    best = max(LOPSIDED, key=lambda design: p_split(users, design))
    return best if p_split(users, best) >= ALPHA else None


def roundest_split(users: Sequence[int]) -> tuple[float, ...]:
    """The simplest shares, in percent, that these users are within chance of."""
    for step in (10, 5, 1, 0.1):
        shares = tuple(round(round(100 * own / sum(users) / step) * step, 1) for own in users)
        if min(shares) > 0 and p_split(users, shares) >= ALPHA:
            return tuple(map(float, shares))
    return tuple(map(float, users))


def p_independent(table: Ints) -> float:
    """Whether the columns have the same shares in every row."""
    table = table[table.sum(axis=1) > 0][:, table.sum(axis=0) > 0].astype(float)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return _tail(((table - expected) ** 2 / expected).sum(), (len(table) - 1) * (table.shape[1] - 1))


def periods(by_day: Ints) -> Ints:
    """A row for each day and a column for each group, with days merged until each row is large enough."""
    needed = FEWEST_EXPECTED * by_day.sum() / max(by_day.sum(axis=0).min(), 1)
    starts, held = [0], 0
    for day, users in enumerate(by_day.sum(axis=1)):
        if held >= needed:
            starts.append(day)
            held = 0
        held += users
    return np.add.reduceat(by_day, starts if held >= needed else starts[:-1] or [0])
