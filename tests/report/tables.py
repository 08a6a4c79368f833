"""Small experiments as data frames, and a report's every word."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core import Metric, Settings, Spec, build_report
from core.present import document
from core.present.text import chat_summary

QUICK = Settings(resamples=1000)
NOISE = np.random.default_rng(5).normal(size=(12, 1000))
NOISE = (NOISE - NOISE.mean(axis=1, keepdims=True)) / NOISE.std(axis=1, keepdims=True)
ERROR = 10 * (2 / 1000) ** 0.5


def users(days=0, **shifts):
    """1,000 users a group. Each column has a mean of 100, moved in each variant by exactly so many errors."""
    shifts = {name: np.atleast_1d(shift) for name, shift in shifts.items()}
    names = ["control", "test", "other"][: 1 + len(next(iter(shifts.values())))]
    frame = pd.DataFrame({"user_id": np.arange(1000 * len(names)), "variant": np.repeat(names, 1000)})
    for noise, (name, shift) in zip(NOISE, shifts.items(), strict=False):
        frame[name] = np.concatenate([100 + 10 * noise + ERROR * z for z in (0, *shift)])
    if days:
        frame["date"] = pd.Timestamp("2026-03-02") + pd.to_timedelta(frame.user_id % days, unit="D")
    return frame


def guardrail(name, better="lower", **more):
    return Metric(name, role="guardrail", better=better, **more)


def report_of(frame, *metrics, note="", daily_users=None, segment=None, **settings):
    spec = Spec(
        group="variant",
        rows_are=None if "order_id" in frame else "users",
        metrics=[Metric(each) if isinstance(each, str) else each for each in metrics],
        settings=replace(QUICK, **settings),
        daily_users=daily_users,
        segment=segment,
    )
    return build_report(frame, spec=spec, note=note)


def charts(parts):
    return [chart for part in parts if not isinstance(part, str) for chart in part]


def shown(report):
    """Every word and figure that a reader sees."""
    parts = [
        part if isinstance(part, str) else [(each.title, each.description, each.caption) for each in part]
        for part in document.whole(report)
    ]
    return parts, chat_summary(report)
