"""Starts the app on loopback and drives it in Chromium. The browser benchmarks use it too."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parent.parent.parent
CHROMIUM = (
    os.environ.get("CHROMIUM")
    or shutil.which("chromium")
    or shutil.which("chromium-browser")
    or shutil.which("google-chrome")
)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

expect.set_options(timeout=60_000)


@dataclass
class Server:
    url: str
    pid: int
    log: Path


@contextmanager
def serve(command=(sys.executable, "-m", "core"), folder=ROOT, **environment):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = ["--server.port", str(port), "--server.headless", "true", "--browser.gatherUsageStats", "false"]
    with tempfile.TemporaryDirectory() as scratch, open(log := Path(scratch, "server.log"), "w") as output:
        process = subprocess.Popen(
            [*command, *options], cwd=folder, stdout=output, stderr=output, env=os.environ | environment
        )
        try:
            url = f"http://127.0.0.1:{port}"
            _wait_for(url, process, log)
            yield Server(url, process.pid, log)
        finally:
            process.kill()
            process.wait()


def _wait_for(url, process, log):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 90
    while process.poll() is None and time.monotonic() < deadline:
        try:
            direct.open(f"{url}/_stcore/health", timeout=5).close()
            return
        except OSError:
            time.sleep(0.02)
    raise RuntimeError(f"The server did not start:\n{log.read_text()}")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


class Visitor:
    """One person, in a browser profile of their own."""

    def __init__(self, browser, url, *, width=1300, dark=False):
        self.context = browser.new_context(
            viewport={"width": width, "height": 900}, color_scheme="dark" if dark else "light"
        )
        self.context.set_default_timeout(60_000)
        self.requests = []
        self.context.on("request", lambda request: self.requests.append(request.url))
        self.page = self.context.new_page()
        self.page.goto(url)

    def settle(self):
        """Wait until the script has stopped and stayed stopped."""
        idle = "[data-testid=stApp][data-test-script-state=notRunning]"
        while True:
            self.page.wait_for_selector(idle)
            self.page.wait_for_timeout(250)
            if self.page.locator(idle).count() and not self.page.locator("[data-stale=true]").count():
                break
        assert not self.page.get_by_test_id("stException").count(), self.text()

    def sees(self, text):
        expect(self.page.get_by_test_id("stMain")).to_contain_text(text, use_inner_text=True)
        self.settle()

    def text(self):
        # Escaped Markdown holds invisible word joiners.
        return self.page.get_by_test_id("stMain").inner_text().replace("\u2060", "")

    def go(self, name):
        self.page.locator("[data-testid=stTopNavLink]:visible", has_text=name).first.click()
        expect(self.page.get_by_role("heading", level=1)).to_have_text("Trimtab" if name == "Data" else name)
        self.settle()

    def click(self, role, name):
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def pick(self, label, option):
        field = self.page.get_by_role("combobox", name=label).first
        field.scroll_into_view_if_needed()
        self.settle()  # a scroll that ends after the click would close the list
        field.click()
        self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()

    def fill(self, label, text):
        field = self.page.get_by_label(label, exact=True)
        field.fill(text)
        field.blur()
        self.settle()

    def upload(self, *paths):
        """One file with all the groups, or the control's and the test's."""
        if len(paths) > 1:
            self.click("radio", "A file per group")
        for index, path in enumerate(paths):
            self.page.locator("input[type=file]").nth(index).set_input_files(path)
            self.settle()
        self.wait_for_file(paths[0])

    def drop(self, *paths):
        """Give the first uploader these files together, and do not wait."""
        self.page.locator("input[type=file]").first.set_input_files(paths)

    def named(self, path):
        # Escaped Markdown holds invisible word joiners.
        name = re.compile("\u2060*".join(map(re.escape, Path(path).name)))
        return self.page.locator("strong", has_text=name)

    def wait_for_file(self, path):
        self.named(path).first.wait_for()
        self.settle()

    def charts(self, count):
        expect(self.page.locator(".js-plotly-plot .cartesianlayer")).to_have_count(count)

    def share(self):
        self.click("button", "Share")
        self.sees("The link holds the report itself")

    def link(self):
        return self.copy("Copy link")

    def clipboard(self):
        self.context.grant_permissions(["clipboard-read", "clipboard-write"])
        return self.page.evaluate("navigator.clipboard.readText()")

    def copy(self, name):
        expect(self.page.get_by_text("Copied", exact=True)).to_have_count(0)
        self.page.get_by_role("button", name=name).click()
        self.page.get_by_text("Copied", exact=True).wait_for()
        self.settle()
        return self.clipboard()

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).click()
        return Path(started.value.path()).read_bytes()
