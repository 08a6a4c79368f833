"""A visitor picks a table in PostgreSQL, which stops midway and comes back."""

import json

import pytest

from tests.browser import harness
from tests.remote import engines
from tests.remote.analyses import tables


@pytest.fixture
def shop():
    with engines.postgres() as server:
        for name in ("users", "orders"):
            server.store(name, tables()[name])
        yield server


def test_the_analysis_outlives_the_database(visit, shop, tmp_path):
    secrets = tmp_path / "secrets.toml"
    secrets.write_text(f'[databases.Shop]\nurl = {json.dumps(shop.url())}\ntables = ["users", "orders"]\n')
    with harness.serve(STREAMLIT_SECRETS_FILES=str(secrets)) as server:
        visitor = visit(server.url)
        visitor.click("radio", "Database")
        visitor.pick("Orders or events", "orders")
        visitor.click("button", "Use this table")
        visitor.sees("from users and orders")
        visitor.click("tab", "Save")
        visitor.sees("--table=users --events=orders")
        shown = [visitor.text(), visitor.download("Save the analysis").decode()]
        visitor.go("Result")
        visitor.sees("Segments")
        visitor.go("Outliers")

        shop.stop()
        visitor.pick("Rule", "Z-score")
        visitor.fill("Distance (k)", "4")
        assert not visitor.page.get_by_test_id("stAlertContentError").count(), visitor.text()
        visitor.go("Result")
        visitor.sees("(4 SD)")
        visitor.pick("Split by", "plan")  # this does need a query
        visitor.sees("The connection to PostgreSQL was lost")
        shown.append(visitor.text())

        shop.start()
        visitor.click("button", "Try again")
        visitor.sees("basic")
        visitor.share()
        shown += [visitor.link(), visitor.download("HTML file").decode(), visitor.download("JSON").decode()]
        visitor.go("Outliers")
        assert visitor.page.get_by_label("Distance (k)", exact=True).input_value() == "4"

        visitor.page.reload()
        visitor.sees("Choose it again, and your analysis comes back with it.")
        shown.append(server.log.read_text())
    assert not [text for text in shown if shop.secret in text]
