"""The options that `analyze` and `plan` share, and how they adjust a saved analysis."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..inference.settings import INTERVALS, Settings, parse_split
from ..outliers.recipe import SCOPES, SIDES, TREATMENTS, Recipe
from ..outliers.rules import RULES, Rule
from ..outliers.suggest import suggest
from ..saved import read_spec
from ..spec import Spec
from . import data_options

if TYPE_CHECKING:
    from ..data import Dataset

SWITCHES = ("treatment", "scope", "side", "ignore_zeros", "log")
SETTINGS = ("confidence", "resamples", "seed", "interval", "running", "planned_users")


def add_analysis(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="or a folder of parts; with several, the first is the control",
    )
    saved = parser.add_argument_group("the saved analysis")
    saved.add_argument("--spec", metavar="FILE", type=Path, help="start from this; other options adjust it")
    saved.add_argument("--save-spec", metavar="FILE", type=Path, help="save the analysis, to run it again")
    data_options.add_to(parser)
    _add_recipe(parser)
    _add_settings(parser)


def spec_from(given: Namespace) -> Spec:
    """The saved analysis, or an empty one, under the settings given."""
    spec = read_spec(given.spec) if given.spec else Spec()
    changes = {name: value for name in SETTINGS if (value := getattr(given, name, None)) is not None}
    if given.split is not None:
        changes["split"] = parse_split(given.split)
    return replace(spec, settings=replace(spec.settings, **changes))


def dataset_from(given: Namespace, spec: Spec) -> Dataset:
    """The files read by this analysis, with the options for the data and the recipe applied to it."""
    dataset = data_options.load_from(given, spec)
    spec = dataset.spec
    if given.quantile is not None:
        spec = spec.with_metric(0, quantile=given.quantile)
    if any(getattr(given, option) is not None for option in ("rule", *SWITCHES, *_rules_by_option())):
        base = spec.metrics[0].recipe or suggest(dataset.experiment).recipe
        spec = spec.with_metric(0, recipe=_recipe(base, given))
    return adjusted(dataset, spec)


def adjusted(dataset: Dataset, spec: Spec) -> Dataset:
    """It remembers what was asked at first, so that the guesses are still marked as such."""
    return replace(dataset.with_spec(spec), asked=dataset.asked)


def write(path: Path, content: str, given: Namespace) -> None:
    for data in map(Path, data_options.input_files(given)):
        if path.resolve() == data.resolve():
            raise InputError(f"{path} is the data itself. Give the new file another name.")
        if path.resolve().is_relative_to(data.resolve()):
            raise InputError(f"{path} would be taken for a part of {data}. Write it outside that folder.")
    try:
        path.write_text(content, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def _option_names(rule: type[Rule]) -> dict[str, str]:
    """Each of a rule's settings by its name on the command line."""
    return {about.option or name: name for name, about in rule.parameters().items()}


def _rules_by_option() -> dict[str, list[str]]:
    users: dict[str, list[str]] = {}
    for name, rule in RULES.items():
        for option in _option_names(rule):
            users.setdefault(option, []).append(name)
    return users


def _flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def _add_recipe(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "the primary metric's recipe",
        "Without --rule, the other options adjust the saved or suggested recipe.",
    )
    group.add_argument("--rule", choices=RULES)
    for option, rules in _rules_by_option().items():
        group.add_argument(_flag(option), type=float, metavar="N", help=f"for {', '.join(rules)}")
    group.add_argument("--treatment", choices=TREATMENTS, help="default with --rule: remove")
    group.add_argument("--scope", choices=SCOPES, help="default with --rule: group")
    group.add_argument("--side", choices=SIDES, help="default with --rule: both")
    group.add_argument(
        "--ignore-zeros", action=BooleanOptionalAction, help="fit fences to the non-zero values"
    )
    group.add_argument("--log", action=BooleanOptionalAction, help="fit fences to the logarithms")


def _recipe(recipe: Recipe, given: Namespace) -> Recipe:
    base = Recipe(RULES[given.rule]()) if given.rule else recipe
    names, changes = _option_names(type(base.rule)), {}
    for option, rules in _rules_by_option().items():
        if (value := getattr(given, option)) is not None:
            if option not in names:
                raise InputError(
                    f"{_flag(option)} needs --rule {' or '.join(rules)}; the rule here is {base.rule.name}."
                )
            changes[names[option]] = value
    switches = {name: value for name in SWITCHES if (value := getattr(given, name)) is not None}
    if switches and base.keeps_all and not given.rule:
        raise InputError(f"{_flag(next(iter(switches)))} needs --rule: the method here keeps every value.")
    return replace(base, rule=replace(base.rule, **changes), **switches)


def _add_settings(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the comparison")
    group.add_argument("--confidence", type=float, help=f"default: {Settings.confidence}")
    group.add_argument("--resamples", type=int, help=f"default: {Settings.resamples}")
    group.add_argument("--seed", type=int, help=f"default: {Settings.seed}")
    group.add_argument("--interval", choices=INTERVALS, help=f"default: {Settings.interval}")
    group.add_argument(
        "--quantile", type=float, metavar="Q", help="compare this quantile, not the mean; 0.5 is the median"
    )
    group.add_argument("--split", metavar="SHARES", help="the planned split, control first, such as 90/10")
