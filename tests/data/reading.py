"""Shorthand for the tests of reading."""

from core.data import Choices, Dataset, Upload, load, read_table


def read(*contents: str | bytes, **choices: object) -> Dataset:
    uploads = [
        Upload(f"private{place}.csv", content.encode() if isinstance(content, str) else content)
        for place, content in enumerate(contents, 1)
    ]
    return load(read_table(uploads), Choices(**choices))


def values(dataset: Dataset) -> dict[str, list[float]]:
    return {group.name: group.values.tolist() for group in dataset.experiment.groups}


def column(*cells: str, **choices: object) -> list[float]:
    """The values of a lone column with these cells."""
    return values(read("\n".join(["v", *cells]), **choices))["Sample"]
