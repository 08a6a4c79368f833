"""`core` stands alone, and no module imports itself by way of others."""

import ast
import graphlib
from importlib.util import resolve_name

from tests.conftest import ROOT

SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for folder in ("core", "ui", "pages")
    for path in (ROOT / folder).rglob("*.py")
}


def imports(module):
    """Each imported name in full, and whether the import was relative."""
    path = SOURCES[module]
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((alias.name, False) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (
                (full if (full := f"{base}.{alias.name}") in SOURCES else base, node.level > 0)
                for alias in node.names
            )


def test_core_imports_nothing_of_the_app_and_itself_only_relatively():
    found = {
        name.split(".")[0]
        for module in SOURCES
        if module.startswith("core")
        for name, relative in imports(module)
        if not relative
    }
    assert "numpy" in found
    assert not found & {"streamlit", "ui", "pages", "core"}


def test_the_app_does_no_arithmetic_on_arrays():
    found = {
        name.split(".")[0]
        for module in SOURCES
        if not module.startswith("core")
        for name, _ in imports(module)
    }
    assert not found & {"numpy", "scipy", "pandas", "math", "statistics"}


def test_no_import_cycles():
    graph = {module: {name for name, _ in imports(module) if name in SOURCES} for module in SOURCES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(SOURCES)
