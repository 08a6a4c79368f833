"""Each `on_...` fixture is a function that stores an Arrow table in an engine and gives its own table."""

import itertools
import shutil
from importlib.util import find_spec

import duckdb
import pytest

from tests.remote import engines

NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def postgres():
    engines.need(engines.postgres_programs() and find_spec("ibis") and find_spec("psycopg"), "PostgreSQL")
    server = engines.Postgres()
    yield server
    server.remove()


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    engines.need(find_spec("pyspark") and shutil.which("java"), "Spark")
    session = engines.start_spark("local[2]", tmp_path_factory.mktemp("spark"))
    yield session
    session.stop()


@pytest.fixture(scope="session")
def on_duckdb():
    connection = duckdb.connect()
    connection.execute("SET TimeZone = 'Australia/Sydney'")

    def store(table):
        connection.from_arrow(table).create(name := f"table{next(NUMBERS)}")
        return connection.table(name)

    return store


@pytest.fixture(scope="session")
def on_postgres(postgres):
    import ibis

    connection = ibis.connect(postgres.url())

    def store(table):
        postgres.store(name := f"table{next(NUMBERS)}", table)
        return connection.table(name)

    return store


@pytest.fixture(scope="session")
def on_spark(spark, tmp_path_factory):
    return lambda table: engines.to_spark(spark, table, tmp_path_factory.mktemp("table") / "parts")


@pytest.fixture(scope="session", params=["duckdb", "postgres", "spark"])
def on_engine(request):
    return request.getfixturevalue(f"on_{request.param}")
