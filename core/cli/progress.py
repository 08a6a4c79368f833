"""Progress on standard error, for work that takes over a second in a terminal."""

import itertools
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SECONDS_BEFORE_SHOWN = 1.0
WIDTH = 40


@contextmanager
def in_terminal() -> Iterator[Callable[[float], None]]:
    """Steps that cannot say how far they are still show that time passes."""
    shares, finished = [0.0], threading.Event()

    def show() -> None:
        for seconds in itertools.count(1):
            if finished.wait(SECONDS_BEFORE_SHOWN):
                break
            step = f", this step {shares[0]:.0%} done" if 0 < shares[0] < 1 else ""
            print(f"\rWorking: {seconds} s{step}".ljust(WIDTH), end="", file=sys.stderr, flush=True)
        print("\r".ljust(WIDTH), end="\r", file=sys.stderr, flush=True)

    shower = threading.Thread(target=show, daemon=True)
    if sys.stderr.isatty():
        shower.start()
    try:
        yield lambda done: shares.__setitem__(0, done)
    finally:
        finished.set()
        if shower.is_alive():
            shower.join()
