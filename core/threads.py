"""Work on two cores. NumPy and Arrow let go of the interpreter while they compute."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

THREADS = 2  # each holds its own working arrays, so more would cost memory
WORTH_A_THREAD = 200_000  # values to sort, which take many times as long as starting one


def in_parallel[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    listed = list(items)
    if len(listed) == 1:
        return [work(listed[0])]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, listed))
