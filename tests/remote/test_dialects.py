"""Every query compiles for the warehouses that cannot be run here. DuckDB stands in for the answers."""

from functools import cache
from importlib.util import find_spec

import pytest

from core.remote import RemoteTable
from tests.remote.analyses import CASES, assert_agree, from_rows, tables
from tests.remote.engines import need


@pytest.fixture(scope="module")
def backend():
    need(find_spec("ibis") and find_spec("pyarrow_hotfix"), "Ibis")
    import ibis

    connection = ibis.duckdb.connect()
    connection.con.execute("CREATE MACRO farm_fingerprint(text) AS (hash(text) >> 1)::BIGINT")
    for name, table in tables().items():
        connection.con.from_arrow(table).create(name)
    return connection


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("dialect", ["bigquery", "snowflake", "databricks"])
def test_the_queries_compile(backend, dialect, name):
    import ibis
    import sqlglot

    from core.remote.ibis_engine import Ibis

    queries = []

    class Compiling(Ibis):
        def fetch(self, native):
            queries.append(sqlglot.parse_one(ibis.to_sql(native, dialect=dialect), dialect))
            return super().fetch(native)

    engine = Compiling(backend, dialect)
    report = CASES[name].report(cache(lambda title: RemoteTable(engine, backend.table(title), title)))
    assert queries
    assert all(isinstance(query, sqlglot.exp.Query) for query in queries)
    assert_agree(report, from_rows(name))
