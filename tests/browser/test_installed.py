"""The command starts the themed app. `.ci/check-install` runs this on an installed wheel."""

import os
import sys

import psutil

from tests.browser import harness


def test_the_command_starts_the_themed_app_on_localhost_from_any_folder(visit, tmp_path):
    installed = os.environ.get("TRIMTAB_COMMAND")
    command, path = ([installed], "") if installed else ([sys.executable, "-m", "core"], str(harness.ROOT))
    with harness.serve(command, tmp_path, PYTHONPATH=path) as server:
        visitor = visit(server.url)
        button = visitor.page.get_by_role("button", name="See the result")
        assert button.evaluate("node => getComputedStyle(node).backgroundColor") == "rgb(11, 107, 168)"
        button.click()
        visitor.sees("Test beats Control")
        visitor.go("Guide")
        visitor.sees("What Trimtab cannot see")
        listening = [
            each.laddr.ip for each in psutil.Process(server.pid).net_connections() if each.status == "LISTEN"
        ]
        assert listening == ["127.0.0.1"]
