"""The same saved analyses on PyArrow, which holds every row, and on DuckDB, PostgreSQL and Spark."""

from functools import cache

import pytest
from pyarrow import csv, parquet

from tests.remote.analyses import CASES, assert_agree, from_rows, tables


@pytest.fixture(scope="module")
def stored(on_engine):
    return cache(lambda name: on_engine(tables()[name]))


@pytest.mark.parametrize("name", CASES)
def test_an_engine_gives_the_answer_of_the_rows(stored, name):
    assert_agree(CASES[name].report(stored), from_rows(name))


@pytest.mark.parametrize("write", [csv.write_csv, parquet.write_table], ids=["csv", "parquet"])
@pytest.mark.parametrize("name", ["kinds", "filters", "events", "repeat users"])
def test_a_folder_of_parts_gives_the_answer_of_the_rows(tmp_path, write, name):
    def as_folder(title):
        (folder := tmp_path / title).mkdir()
        for start in range(0, tables()[title].num_rows, 8000):
            write(tables()[title][start : start + 8000], folder / f"part-{start:06}")
        return folder

    assert_agree(CASES[name].report(as_folder), from_rows(name))


def test_the_cases_fail_the_checks_that_they_are_meant_to():
    def failed(name):
        return {check.name for check in from_rows(name).assignment.checks if check.status == "failed"}

    assert failed("kinds") == set()
    assert "split" in failed("broken split")
    assert "shared_users" in failed("repeat users")
    assert {metric.kind for metric in from_rows("kinds").metrics} == {"mean", "rate", "ratio", "quantile"}
