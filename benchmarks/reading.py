"""Time and memory from bytes to an `Experiment`, beside a bare `pandas.read_csv`.

Run as `python -m benchmarks.reading`.
"""

import io
import multiprocessing
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import psutil

from core.data import load
from core.experiment import Experiment
from core.importing import Upload, read_table

ROWS = 2_000_000
MEGABYTE = 2**20


def experiment(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "user_id": random.permutation(rows) + 10_000_000,
            "group": random.choice(["control", "test"], rows),
            "revenue": np.round(random.lognormal(6, 1.5, rows), 2),
        }
    )


def clean(frame: pd.DataFrame) -> bytes:
    return frame.to_csv(index=False).encode()


def messy(frame: pd.DataFrame) -> bytes:
    """As German Excel saves it: semicolons, "1.234,50 €" and a Windows code page."""
    swapped = str.maketrans(",.", ".,")
    amounts = [f"{amount:,.2f} €".translate(swapped) for amount in frame["revenue"]]
    return frame.assign(revenue=amounts).to_csv(index=False, sep=";").encode("cp1252")


def with_details(frame: pd.DataFrame) -> bytes:
    """About 100 MB, with repeat users and further columns."""
    random, rows = np.random.default_rng(1), len(frame)
    user = random.integers(rows // 2, size=rows)
    days = np.datetime_as_string(np.datetime64("2025-01-01") + np.arange(60).astype("timedelta64[D]"))
    return clean(
        frame.assign(
            user_id=user + 10_000_000,
            group=np.where(user % 2, "control", "test"),
            date=random.choice(days, rows),
            device=random.choice(["desktop", "phone", "tablet"], rows),
            visits=random.poisson(3, rows),
            previous=np.round(random.lognormal(8, 1, rows), 3),
        )
    )


def read(content: bytes) -> Experiment:
    return load(read_table([Upload("data.csv", content)])).experiment


def fastest(*jobs: Callable[[], object], repeats: int = 3) -> list[float]:
    """Each job's best time. They take turns, so that a busy machine slows them alike."""
    times = np.zeros((repeats, len(jobs)))
    for repeat, index in np.ndindex(times.shape):
        start = time.perf_counter()
        jobs[index]()
        times[repeat, index] = time.perf_counter() - start
    return list(times.min(axis=0))


def compare(title: str, content: bytes, mean: float, target: int, **options: str) -> None:
    assert np.isclose(read(content).pooled.mean(), mean), "the file was misread"
    ours, bare = fastest(lambda: read(content), lambda: pd.read_csv(io.BytesIO(content), **options))
    print(f"{title}: {ours:.2f} s against {bare:.2f} s, {ours / bare:.1f}x (target: at most {target}x)")


def memory(content: bytes) -> tuple[float, float]:
    """The peak and what stays, in MB above the bytes and the libraries."""
    read(content[: content.index(b"\n", 5000)])
    process, done = psutil.Process(), threading.Event()
    before = peak = process.memory_info().rss

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.002):
            peak = max(peak, process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    held = load(read_table([Upload("data.csv", content)]))
    assert held.experiment.groups
    done.set()
    kept = process.memory_info().rss
    del held
    return (peak - before) / MEGABYTE, (kept - before) / MEGABYTE


def main() -> None:
    frame = experiment(ROWS)
    mean = float(frame["revenue"].mean())
    compare(f"Clean, {ROWS:,} rows", clean(frame), mean, 4)
    compare(f"Messy, {ROWS:,} rows", messy(frame), mean, 10, sep=";", encoding="cp1252")
    for shape, content in (("7 columns", with_details(frame)), ("3 columns", clean(experiment(4_700_000)))):
        # A new process, so that memory freed earlier hides nothing.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            peak, kept = pool.submit(memory, content).result()
        print(f"{len(content) / MEGABYTE:.0f} MB in {shape}: peak {peak:.0f} MB, kept {kept:.0f} MB")


if __name__ == "__main__":
    main()
