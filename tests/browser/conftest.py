import os

import pytest

from tests.browser import harness


@pytest.fixture(scope="module")
def browser():
    if not harness.CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with harness.chromium() as started:
        yield started


@pytest.fixture(scope="module")
def server():
    with harness.serve() as started:
        yield started


@pytest.fixture
def visit(browser):
    visitors = []

    def start(url, **options):
        visitors.append(harness.Visitor(browser, url, **options))
        return visitors[-1]

    yield start
    for visitor in visitors:
        visitor.context.close()
