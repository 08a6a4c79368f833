"""Keeps users' text as text where Streamlit would read it as Markdown."""

import re

WORD_JOINER = "\u2060"
# Full stops and commas inside numbers, or before a space, mean nothing to Markdown.
MARKUP = re.compile(r"[!-$&*+\-/:<-@\[-`{-~]|\.(?=[^\s\d])")


def literal(text: str) -> str:
    """Escape `text` for a label, heading or alert. The joiners keep bare addresses from becoming links."""
    escaped = MARKUP.sub(lambda mark: f"{WORD_JOINER}\\{mark[0]}{WORD_JOINER}", " ".join(text.split()))
    return re.sub(r"^(?=\d+[.)])", WORD_JOINER, escaped)  # "1. " would start a list
