"""The command against PostgreSQL: it only reads, its errors are clear, and no password shows."""

import json
import re
import sys
import traceback
from urllib.parse import quote

import pytest

from core import Metric, Spec, build_report
from core.cli import main
from core.data import load
from core.errors import InputError
from core.remote import URL_VARIABLE, Database, Unreachable
from tests.remote.analyses import tables

QUICK = ["--group", "variant", "--resamples", "1000", "--date", "none"]
USERS = ["--table", "users", "--metric", "revenue", *QUICK]


@pytest.fixture(scope="module")
def shop(postgres):
    for name in ("users", "orders"):
        postgres.store(name, tables()[name])
    with postgres.connect() as connection:
        connection.execute("""
            CREATE SCHEMA "Last Year"; CREATE VIEW "Last Year"."it's; users" AS SELECT * FROM users;
            CREATE VIEW nobody AS SELECT * FROM users WHERE false;
            CREATE SEQUENCE counter;
            CREATE VIEW writing AS SELECT nextval('counter') AS revenue, variant FROM users;
            CREATE VIEW exotic AS SELECT gen_random_uuid() AS id, '{}'::jsonb AS extra, 'NaN'::numeric AS odd,
                1.5::numeric AS open, interval '90 minutes' AS wait, 'ab'::char(4) AS code,
                time '12:30' AS clock, '127.0.0.1'::inet AS address;
        """)
    return postgres


@pytest.fixture
def analyze(shop, capsys):
    def run(*words):
        try:
            code = main(["analyze", *map(str, words)])
        except SystemExit as stop:
            code = stop.code
        shown = "".join(capsys.readouterr())
        assert_no_password(shop, shown)
        return code, shown

    return run


def assert_no_password(server, text):
    assert server.secret not in text


def test_a_table_with_its_events(analyze, shop, tmp_path):
    words = ["--connect", shop.url(), "--table", "users", "--events", "orders", *QUICK, "--metric", "amount"]
    code, shown = analyze(*words, "--json", "--save-spec", saved := tmp_path / "analysis.toml")
    assert code == 0, shown
    assert_no_password(shop, saved.read_text())
    expected = build_report(tables()["users"], spec=saved, events=tables()["orders"]).primary.outcomes[0].raw
    assert json.loads(shown)["comparisons"][0]["raw"]["difference"] == pytest.approx(expected.difference)


def test_the_url_may_come_from_the_environment(analyze, shop, monkeypatch, tmp_path):
    monkeypatch.setenv(URL_VARIABLE, shop.url().replace("%2B", "+"))
    code, _ = analyze(*USERS, "--table", "Last Year.it's; users", "--html", page := tmp_path / "report.html")
    assert code == 0
    assert_no_password(shop, page.read_text())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--table", "Users"], 'no table "Users"'),
        (["--table", "users; DROP TABLE users"], "no table"),
        (["--events", "refunds"], 'no table "refunds"'),
        (["--table", "nobody"], "no rows"),
        (["--where", "views > 1e9"], "[Nn]o row"),
        (["--table", "writing"], "read-only"),
        (["--encoding", "latin-1"], "only to text files"),
        (["users.csv"], "one or the other"),
    ],
)
def test_a_refusal_names_its_cause(analyze, shop, words, cause):
    code, shown = analyze("--connect", shop.url(), *USERS, *words)
    assert code == 2
    assert re.search(cause, shown), shown


def test_a_wrong_password(analyze, shop):
    url = shop.url(shop.password + "!")
    assert "password authentication failed" in analyze("--connect", url, *USERS)[1]
    with pytest.raises(Unreachable) as raised:
        Database(url)
    assert_no_password(shop, "".join(traceback.format_exception(raised.value)))


def test_a_mistyped_command_shows_no_password(analyze, shop):
    bare = shop.url().replace(quote(shop.password, safe=""), shop.password)
    for words, cause in (
        (["--connect", bare, *USERS], "write @ as %40"),
        (["--connect", f"host=127.0.0.1 password={shop.password}", *USERS], "must look like"),
        (["--connect", shop.url().replace("postgresql", "postgress"), *USERS], "Cannot connect"),
        (["--connect", shop.url()], "needs --table"),
        ([shop.url()], "A URL is no file"),
        (["--connect", shop.url(), "--table", shop.url()], "is a URL"),
        ([f"--conect={shop.url()}", *USERS], "unrecognized arguments"),
    ):
        code, shown = analyze(*words)
        assert (code, cause in shown) == (2, True), shown


def test_a_missing_extra(analyze, shop, monkeypatch):
    monkeypatch.setitem(sys.modules, "ibis", None)
    assert "pip install 'ibis-framework[postgres]'" in analyze("--connect", shop.url(), *USERS)[1]


def test_postgresql_types_of_its_own(shop):
    row = Database(shop.url()).table("exotic").sample(1).to_pylist()[0]
    assert len(row.pop("id")) == 36
    assert row == {
        "odd": None,
        "open": 1.5,
        "wait": 5400,
        "code": "ab",
        "clock": "12:30:00",
        "address": "127.0.0.1/32",
    }


def test_a_lost_connection_keeps_the_analysis(shop):
    spec = Spec(group="variant", date="none", metrics=[Metric("revenue"), Metric("views")])
    loaded = load(Database(shop.url()).table("users"), spec)
    revenue = loaded.experiment
    shop.stop()
    try:
        for _ in range(2):
            with pytest.raises(Unreachable, match="connection to PostgreSQL was lost"):
                build_report(loaded)
    finally:
        shop.start()
    assert [metric.problem for metric in build_report(loaded).metrics] == [None, None]
    assert loaded.experiment is revenue


@pytest.mark.parametrize("kind", ["duckdb", "sqlite"])
def test_no_database_file_is_made(shop, tmp_path, kind):
    with pytest.raises(InputError, match="Cannot connect"):
        Database(f"{kind}://{tmp_path}/missing.db")
    assert not list(tmp_path.iterdir())
