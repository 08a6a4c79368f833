"""The examples in the docs, run as written, in a process of their own."""

import re
import shlex
import sqlite3
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from core.cli import main
from core.data import Upload, load, read_table
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def folder(tmp_path, random, monkeypatch):
    users = random.integers(0, 600, 1500)
    orders = pd.DataFrame(
        {
            "user_id": users,
            "variant": np.where(users % 2, "B", "A"),
            "country": np.where(users % 3, "DE", "US"),
            "spend_before": np.round(random.lognormal(3, 1, 600), 2)[users],
            "items": random.integers(1, 6, 1500),
            "revenue": np.round(random.lognormal(3 + 0.4 * (users % 2), 0.8), 2),
        }
    )
    orders.to_csv(tmp_path / "orders.csv", index=False)
    for name, (_, rows) in zip(("control", "test"), orders.groupby("variant"), strict=True):
        rows.revenue.to_csv(tmp_path / f"{name}.csv", index=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda page: page.name
)
def test_python_examples(page, folder):
    session = "\n".join(blocks(page, "pycon")).replace("trimtab.core", "core")
    (folder / "examples.txt").write_text(f">>> import sys; sys.path.insert(0, {str(ROOT)!r})\n{session}")
    done = subprocess.run([sys.executable, "-m", "doctest", "examples.txt"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def commands(page):
    return re.findall(r"trimtab ((?:analyze|plan) .*)", "\n".join(blocks(page, "sh")))


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_command_examples(page, folder, capsys):
    for line in commands(page):
        assert main(shlex.split(line, comments=True)) == 0, line
        assert capsys.readouterr().out.strip(), line


def test_the_frequency_table_query(folder):
    rows, warehouse = pd.read_csv("orders.csv"), sqlite3.connect(":memory:")
    rows.to_sql("revenue_per_user", warehouse)
    table = pd.read_sql(blocks(ROOT / "docs" / "data.md", "sql")[0], warehouse).to_csv(index=False)
    warehouse.close()
    groups = load(read_table([Upload("counts.csv", table.encode())])).experiment.groups
    assert [group.sample.mean() for group in groups] == pytest.approx(
        rows.groupby("variant").revenue.mean().tolist()
    )


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
