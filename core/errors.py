"""The errors that bad or ambiguous input raises."""

from collections.abc import Iterable, Mapping
from typing import Any

from .formats import listing


class InputError(ValueError):
    """Input that cannot be analysed. The text names the cause and is fit to show a user."""


class Question(InputError):
    """The data can be read in several ways. Setting `field` of `Choices` to one of `options` settles it.

    `question` and `labels` (one for each option) are for a screen; the error's own text is for the command.
    """

    def __init__(
        self, question: str, field: str, options: Mapping[Any, str] | Iterable[str], advice: str = ""
    ) -> None:
        self.question = question
        self.field = field
        self.labels = dict(options) if isinstance(options, Mapping) else {name: name for name in options}
        self.options = tuple(self.labels)
        super().__init__(f"{question} Settle it with {advice or self._advice()}.")

    def _advice(self) -> str:
        flag = self.field.replace("_", "-")
        if isinstance(self.options[0], bool):
            return f"--{flag} or --no-{flag}"
        return f"--{flag} and one of {listing(self.options, limit=30)}"
