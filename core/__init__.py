"""Trimtab's statistics and data handling. Nothing here imports streamlit."""

from .analysis import Analysis, Comparison, analyze, analyze_recipes
from .api import Treated, compare, compare_recipes, treat
from .errors import InputError
from .experiment import Experiment, Group
from .inference.effect import Effect
from .inference.settings import Settings
from .link.address import from_link, to_link
from .outliers.recipe import Recipe
from .outliers.rules import ESD, IQR, KNN, MAD, Bounds, KeepAll, Percentile, QuartileSD, ZScore
from .outliers.suggest import suggest
from .present.html_file import to_html
from .present.plain import to_json, to_text
from .report.build import build_report
from .report.model import Report
from .studies.planning import Goal, Plan, plan_from_data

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
    "Goal",
    "Group",
    "InputError",
    "KeepAll",
    "Percentile",
    "Plan",
    "QuartileSD",
    "Recipe",
    "Report",
    "Settings",
    "Treated",
    "ZScore",
    "analyze",
    "analyze_recipes",
    "build_report",
    "compare",
    "compare_recipes",
    "from_link",
    "plan_from_data",
    "suggest",
    "to_html",
    "to_json",
    "to_link",
    "to_text",
    "treat",
]
