"""Further questions about an experiment, each answered through the one analysis path."""

from typing import Literal

Study = Literal["thresholds", "sources", "outlier-rates", "over-time", "self-check"]
