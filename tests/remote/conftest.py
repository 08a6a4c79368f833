"""Each `on_...` fixture is a function that stores an Arrow table in an engine and gives its own table."""

import itertools

import duckdb
import pytest

from tests.remote import engines

NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def postgres():
    with engines.postgres() as server:
        yield server


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    with engines.spark_cluster(tmp_path_factory.mktemp("spark")) as session:
        yield session


@pytest.fixture(scope="session")
def on_duckdb():
    connection = duckdb.connect()
    connection.execute("SET TimeZone = 'Australia/Sydney'")

    def store(table):
        connection.from_arrow(table).create(name := f"table{next(NUMBERS)}")
        return connection.table(name)

    return store


@pytest.fixture(scope="module")  # some modules restart the server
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


@pytest.fixture(scope="module", params=["duckdb", "postgres", "spark"])
def on_engine(request):
    return request.getfixturevalue(f"on_{request.param}")
