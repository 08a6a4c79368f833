"""`core` stands alone, and no module imports itself by way of others."""

import ast
import graphlib
import re
from importlib.util import resolve_name

from core.present.notices.registry import SENTENCES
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


def test_no_folders_import_each_other_in_a_circle():
    def part(module):
        return ".".join(module.split(".")[:2])

    graph = {}
    for module in SOURCES:
        if module.startswith("core."):
            used = {part(name) for name, _ in imports(module) if name in SOURCES and name != "core"}
            graph.setdefault(part(module), set()).update(used - {part(module)})
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index("core.importing") < order.index("core.report") < order.index("core.present")


def test_streamlits_internals_are_used_in_one_module():
    users = {
        module
        for module in SOURCES
        for name, _ in imports(module)
        if name.startswith(("streamlit.runtime", "streamlit.web", "starlette"))
    }
    assert users == {"ui.internals"}


def test_every_notice_has_a_sentence_and_every_sentence_a_notice():
    text = "".join(path.read_text(encoding="utf-8") for path in SOURCES.values())
    assert set(re.findall(r'Notice\.of\(\s*"(\w+)"', text)) <= set(SENTENCES)
    assert [code for code in SENTENCES if f'"{code}"' not in text] == []
