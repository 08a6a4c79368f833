"""What the app offers of databases, and what it does with one."""

import duckdb
import pytest

from tests.app.driving import choose, click, go, loaded, open_page, text, visit
from tests.remote.analyses import tables
from tests.remote.engines import need_ibis


def with_databases(databases):
    app = open_page("data")
    app.secrets["databases"] = databases
    return go(app, "data", source="Database")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    need_ibis()
    path = tmp_path_factory.mktemp("shop") / "shop.duckdb"
    with duckdb.connect(path) as connection:
        connection.from_arrow(tables()["visits"]).create("visits")
        connection.execute("CREATE VIEW unclear AS SELECT variant, seconds AS a, -seconds AS b FROM visits")
        connection.execute("CREATE VIEW salaries AS FROM visits")
    return {"Shop": {"url": f"duckdb://{path}", "tables": ["visits", "unclear", "gone"]}}


def test_no_database_is_offered_unless_the_operator_names_one():
    assert "Database" not in open_page("data").get_by_key("control-source").options


def test_an_entry_without_its_tables_offers_nothing():
    app = with_databases({"Shop": {"url": "postgresql://analyst:hunter2@127.0.0.1/shop"}})
    assert "needs url" in text(app)
    assert "hunter2" not in text(app)


def test_only_a_listed_table_can_be_opened(shop):
    app = with_databases(shop)
    assert not app.text_input
    visit(app).kept["database Table"] = "salaries"
    click(app.run(), "Use this table")
    assert loaded(app).title == "visits"

    choose(app, "database Table", "gone")
    click(app, "Use this table")
    assert 'no table "gone"' in text(app)
    assert loaded(app).title == "visits"


def test_every_part_of_the_data_page_draws_and_a_rule_sends_no_query(shop):
    app = with_databases(shop)
    click(app, "Use this table")
    for section in ("Preview", "Metrics", "Filters", "Second file", "Reading", "Save"):
        go(app, "data", **{"data section": section})
        assert "visits" in text(app)
        assert not app.error, section
    for page in ("result", "robustness", "plan", "outliers"):
        assert "visits" in text(go(app, page))
    queries = loaded(app).source.traffic.queries
    choose(app, "rule", "mad")
    choose(app, "mad-k", 5.0)
    assert "visits" in text(go(app, "result"))
    assert loaded(app).source.traffic.queries == queries


def test_a_question_is_asked_as_of_a_file(shop):
    app = with_databases(shop)
    choose(app, "database Table", "unclear")
    click(app, "Use this table")
    assert "Before **unclear** can be used" in text(app)
    app.get_by_key("action-answer-0").click().run()
    assert loaded(app).title == "unclear"
