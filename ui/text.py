"""Names for the screen. Users' text stays text where Streamlit would read it as Markdown."""

import re

from core.experiment import Experiment

WORD_JOINER = "\u2060"
# Full stops and commas inside numbers, or before a space, mean nothing to Markdown.
MARKUP = re.compile(r"[!-$&*+\-/:<-@\[-`{-~]|\.(?=[^\s\d])")


def literal(text: str) -> str:
    """Escape `text` for a label, heading or alert. The joiners keep bare addresses from becoming links."""
    escaped = MARKUP.sub(lambda mark: f"{WORD_JOINER}\\{mark[0]}{WORD_JOINER}", " ".join(text.split()))
    return re.sub(r"^(?=\d+[.)])", WORD_JOINER, escaped)  # "1. " would start a list


def measured(experiment: Experiment) -> str:
    """With what one value stands for, so that nobody takes revenue per order for revenue per user."""
    name, each = experiment.metric, experiment.denominator or experiment.each
    is_plain = experiment.is_rate or (each == "user" and not experiment.is_per_user)
    return name if not each or is_plain or " per " in name or each in name else f"{name} per {each}"
