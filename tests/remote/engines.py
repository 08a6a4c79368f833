"""A PostgreSQL server and a Spark of our own, on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

import pyarrow as pa
import pytest
from pyarrow import parquet

LOOPBACK = "127.0.0.1"
USER = "analyst"
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def need(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is not installed")


def need_ibis():
    need(find_spec("ibis") and find_spec("psycopg"), "Ibis for PostgreSQL")


def postgres_programs():
    """Debian keeps them off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    return found[-1] and Path(found[-1]).parent


@contextmanager
def postgres():
    need_ibis()
    need(postgres_programs(), "PostgreSQL")
    server = Postgres()
    try:
        yield server
    finally:
        server.stop()
        shutil.rmtree(server.folder)


class Postgres:
    def __init__(self):
        self.secret = secrets.token_hex(6)  # the part of the password that no escaping changes
        self.password = f"p@ss/{self.secret}+#"
        self.folder = Path(tempfile.mkdtemp(prefix="trimtab-postgres-"))
        self.owner = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
        (self.folder / "password").write_text(self.password)
        if self.owner:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, self.owner)
        with socket.create_server((LOOPBACK, 0)) as probe:
            self.port = probe.getsockname()[1]
        options = ("--auth=scram-sha-256", "--pwfile=password", "--encoding=UTF8", "--no-locale", "--no-sync")
        self._run("initdb", "-D", "data", "-U", USER, *options)
        self.start()

    def _run(self, program, *arguments):
        command = [postgres_programs() / program, *arguments]
        subprocess.run(command, cwd=self.folder, user=self.owner, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        """In a zone other than UTC, so that a result which depends on it shows."""
        settings = f"-h {LOOPBACK} -p {self.port} -k '' -c fsync=off -c timezone=Asia/Tokyo"
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", settings)

    def stop(self):
        if (self.folder / "data/postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-D", "data", "-m", "fast")

    def url(self, password=None):
        return (
            f"postgresql://{USER}:{quote(password or self.password, safe='')}@{LOOPBACK}:{self.port}/postgres"
        )

    def connect(self):
        import psycopg

        return psycopg.connect(self.url(), autocommit=True)

    def store(self, name, table):
        from psycopg import sql

        columns = sql.SQL(", ").join(
            sql.SQL("{} {}").format(sql.Identifier(field.name), sql.SQL(_postgres_type(field.type)))
            for field in table.schema
        )
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(sql.SQL("CREATE TABLE {} ({})").format(sql.Identifier(name), columns))
            with cursor.copy(sql.SQL("COPY {} FROM STDIN").format(sql.Identifier(name))) as copy:
                for row in zip(*(column.to_pylist() for column in table.columns), strict=True):
                    copy.write_row(row)
            cursor.execute(sql.SQL("ANALYZE {}").format(sql.Identifier(name)))


def _postgres_type(kind):
    if pa.types.is_decimal(kind):
        return f"numeric({kind.precision}, {kind.scale})"
    if pa.types.is_timestamp(kind):
        return "timestamptz" if kind.tz else "timestamp"
    if pa.types.is_list(kind):
        return f"{_postgres_type(kind.value_type)}[]"
    names = {"double": "float8", "float": "float4", "int64": "int8", "int32": "int4", "int16": "int2"}
    others = {"bool": "boolean", "date32[day]": "date", "binary": "bytea", "duration[us]": "interval"}
    return (names | others).get(str(kind), "text")


@contextmanager
def spark_cluster(folder):
    """A driver and two executors, each a process of its own."""
    need(find_spec("pyspark") and shutil.which("javac"), "Spark")
    import pyspark

    jars = f"{Path(pyspark.__file__).parent}/jars/*"
    subprocess.run(
        ["javac", "-cp", jars, "-d", folder, Path(__file__).with_name("OwnExecutors.java")], check=True
    )
    (services := folder / "META-INF/services").mkdir(parents=True)
    (services / "org.apache.spark.scheduler.ExternalClusterManager").write_text("OwnExecutors")
    os.environ.update(SPARK_LOCAL_IP=LOOPBACK, SPARK_LOCAL_HOSTNAME=LOOPBACK)
    with ExitStack() as started:
        session = _spark_driver(folder)
        for number in (1, 2):
            executor = _spark_executor(session.sparkContext, jars, number, folder)
            started.callback(executor.wait)
            started.callback(executor.kill)
        started.callback(session.stop)
        deadline = time.monotonic() + 180
        while len(session._jsc.sc().statusTracker().getExecutorInfos()) < 3:  # the driver is listed too
            assert time.monotonic() < deadline, (folder / "executors.log").read_text()
            time.sleep(0.2)
        yield session


def _spark_driver(folder):
    from pyspark import SparkConf, SparkContext
    from pyspark.sql import SparkSession

    settings = {
        "driver.host": LOOPBACK,
        "driver.bindAddress": LOOPBACK,
        "driver.extraClassPath": str(folder),
        "driver.extraJavaOptions": " ".join(QUICK_START),
        "ui.enabled": "false",
        "ui.showConsoleProgress": "false",
        "log.level": "OFF",
        "local.dir": str(folder),
        "locality.wait": "0",
        "sql.warehouse.dir": str(folder / "warehouse"),
        "sql.shuffle.partitions": "2",
        "sql.codegen.wholeStage": "false",  # compiling takes longer than running, on so few rows
        "sql.session.timeZone": "America/Los_Angeles",
    }
    builder = SparkSession.builder.config(map={f"spark.{name}": value for name, value in settings.items()})
    # Only the session may hear of this master: spark-submit refuses those that it does not know.
    SparkContext._ensure_initialized(conf=SparkConf(False).setAll(builder._options.items()))
    return builder.master("own-executors").getOrCreate()


def _spark_executor(context, jars, number, folder):
    options = {
        "driver-url": f"spark://CoarseGrainedScheduler@{LOOPBACK}:{context.getConf().get('spark.driver.port')}",
        "executor-id": number,
        "bind-address": LOOPBACK,
        "hostname": LOOPBACK,
        "cores": 1,
        "app-id": context.applicationId,
    }
    modules = context._jvm.org.apache.spark.launcher.JavaModuleOptions.defaultModuleOptions().split()
    command = ["java", "-Xmx1g", *QUICK_START, *modules, "-cp", jars]
    command += ["org.apache.spark.executor.CoarseGrainedExecutorBackend"]
    command += [word for name, value in options.items() for word in (f"--{name}", str(value))]
    with open(folder / "executors.log", "a") as log:
        return subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)


def to_spark(spark, table, folder):
    """Two files, so that two executors have one each."""
    folder.mkdir()
    half = table.num_rows // 2
    for place, part in enumerate((table[:half], table[half:])):
        parquet.write_table(part, folder / f"{place}.parquet")
    return spark.read.parquet(str(folder))
