"""Trimtab's statistics and data handling. Nothing here imports streamlit."""

from .analysis import Analysis, Comparison, analyze, analyze_recipes
from .api import Treated, compare, compare_recipes, treat
from .errors import InputError
from .experiment import Experiment, Group
from .inference.effect import Effect
from .inference.settings import Settings
from .outliers.recipe import Recipe
from .outliers.rules import ESD, IQR, KNN, MAD, Bounds, KeepAll, Percentile, QuartileSD, ZScore
from .outliers.suggest import suggest

__all__ = [
    "ESD",
    "IQR",
    "KNN",
    "MAD",
    "Analysis",
    "Bounds",
    "Comparison",
    "Effect",
    "Experiment",
    "Group",
    "InputError",
    "KeepAll",
    "Percentile",
    "QuartileSD",
    "Recipe",
    "Settings",
    "Treated",
    "ZScore",
    "analyze",
    "analyze_recipes",
    "compare",
    "compare_recipes",
    "suggest",
    "treat",
]
