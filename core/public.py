"""The names that `from trimtab.core import ...` offers."""

from .analysis import Analysis, Comparison, analyze, analyze_recipes
from .api import Treated, compare, compare_recipes, treat
from .errors import InputError, Question
from .experiment import Experiment, Group
from .filters import Filter
from .inference.effect import Effect
from .inference.settings import Settings
from .link.address import to_link
from .metrics import Metric
from .outliers.recipe import Recipe
from .outliers.rules import ESD, IQR, KNN, MAD, Bounds, KeepAll, Percentile, QuartileSD, ZScore
from .outliers.suggest import suggest
from .present.figures import to_json
from .present.html_file import to_html
from .present.text import to_text
from .report.model import Report
from .reports import build_report, from_link
from .saved import read_spec, to_toml
from .spec import Spec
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
    "Filter",
    "Goal",
    "Group",
    "InputError",
    "KeepAll",
    "Metric",
    "Percentile",
    "Plan",
    "QuartileSD",
    "Question",
    "Recipe",
    "Report",
    "Settings",
    "Spec",
    "Treated",
    "ZScore",
    "analyze",
    "analyze_recipes",
    "build_report",
    "compare",
    "compare_recipes",
    "from_link",
    "plan_from_data",
    "read_spec",
    "suggest",
    "to_html",
    "to_json",
    "to_link",
    "to_text",
    "to_toml",
    "treat",
]
