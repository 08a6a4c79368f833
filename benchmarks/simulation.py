"""Shared by the simulations: data shapes, a parallel runner and a table that checks its targets."""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np

from core import Settings

# Fewer resamples than the default add noise to each answer, which can only hurt these figures.
RESAMPLES = 1000

# Each draws n values; `lift` plants a true effect.
SHAPES = {
    "normal": lambda r, n, lift=0: r.normal(10 * (1 + lift), 3, n),
    "normal, 5% far outliers": lambda r, n, lift=0: np.where(
        r.random(n) < 0.05, r.uniform(30, 60, n), r.normal(10 * (1 + lift), 3, n)
    ),
    "lognormal σ=1": lambda r, n, lift=0: r.lognormal(0, 1, n) * (1 + lift),
    "lognormal σ=2": lambda r, n, lift=0: r.lognormal(0, 2, n) * (1 + lift),
    "95% zeros": lambda r, n, lift=0: r.lognormal(3, 1, n) * (r.random(n) < 0.05) * (1 + lift),
    "Poisson(3)": lambda r, n, lift=0: r.poisson(3 * (1 + lift), n).astype(float),
    "0/1 at 5%": lambda r, n, lift=0: (r.random(n) < 0.05 * (1 + lift)).astype(float),
}
WINS = ("higher", "lower")


def settings_for(random, **more):
    return Settings(resamples=RESAMPLES, seed=int(random.integers(2**31)), **more)


def _one_run(trial, arguments, run):
    return trial(np.random.default_rng([run, *repr(arguments).encode()]), *arguments)


def average(trial, *arguments, runs, mapper=map):
    """The mean of what `trial(random, *arguments)` returns over seeded runs."""
    return np.mean(list(mapper(partial(_one_run, trial, arguments), range(runs))), axis=0)


class Tables:
    """Prints Markdown tables and remembers the targets that were missed."""

    def __init__(self, runs, mapper):
        self.average = partial(average, runs=runs, mapper=mapper)
        self.missed = []

    def head(self, title, *columns):
        print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")

    def row(self, *cells, met=True):
        line = " | ".join(cell if isinstance(cell, str) else f"{cell:.1%}" for cell in cells)
        print(f"| {line} |{'' if met else ' MISSED'}", flush=True)
        if not met:
            self.missed.append(line)


def main(description, *parts):
    names = [part.__name__ for part in parts]
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    arguments = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"  # the workers already fill the cores
    with ProcessPoolExecutor(arguments.workers, mp_context=get_context("spawn")) as pool:
        tables = Tables(arguments.runs, partial(pool.map, chunksize=25))
        for part in parts:
            if part.__name__ in arguments.only:
                part(tables)
    sys.exit(f"{len(tables.missed)} targets missed" if tables.missed else 0)
