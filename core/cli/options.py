"""Command-line options for a recipe and for the settings."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import replace

from .. import data
from ..errors import InputError
from ..inference.settings import INTERVALS, Settings, parse_split
from ..outliers.recipe import SCOPES, SIDES, TREATMENTS, Recipe
from ..outliers.rules import RULES, Rule

SWITCHES = ("treatment", "scope", "side", "ignore_zeros", "log")


def add_analysis(parser: ArgumentParser, *, files: str) -> None:
    parser.add_argument("files", nargs=files, metavar="FILE", help="with several, the first is the control")
    data.add_arguments(parser)
    add_recipe(parser)
    add_settings(parser)


def dataset_from(given: Namespace) -> data.Dataset:
    return data.load(data.read_files(given.files), data.choices_from(given))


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


def add_recipe(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "the recipe", "Without --rule, the other options adjust the suggested recipe."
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


def recipe_from(given: Namespace, suggested: Recipe) -> Recipe:
    base = Recipe(RULES[given.rule]()) if given.rule else suggested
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
        raise InputError(
            f"{_flag(next(iter(switches)))} needs --rule: "
            "for this data the suggestion is to keep every value."
        )
    return replace(base, rule=replace(base.rule, **changes), **switches)


def add_settings(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the comparison")
    group.add_argument("--confidence", type=float, default=Settings.confidence, help="default: %(default)s")
    group.add_argument("--resamples", type=int, default=Settings.resamples, help="default: %(default)s")
    group.add_argument("--seed", type=int, default=Settings.seed, help="default: %(default)s")
    group.add_argument(
        "--interval", choices=INTERVALS, default=Settings.interval, help="default: %(default)s"
    )
    group.add_argument(
        "--quantile", type=float, metavar="Q", help="compare this quantile, not the mean; 0.5 is the median"
    )
    group.add_argument(
        "--split", default="", metavar="SHARES", help="the planned split, control first, such as 90/10"
    )


def settings_from(given: Namespace) -> Settings:
    return Settings(
        confidence=given.confidence,
        resamples=given.resamples,
        seed=given.seed,
        interval=given.interval,
        quantile=given.quantile,
        split=parse_split(given.split),
    )
