"""What only a browser can show: hurried clicks, the clipboard, reloads and a phone's screen."""

import gzip
import io
import sys
import textwrap
import threading

import pandas as pd
from playwright.sync_api import expect

from tests.browser import harness
from tests.browser.test_analysis import write

WATCH_FOR_EXAMPLE = """new MutationObserver(() => {
    window.sawExample ||= document.body?.textContent.includes("made-up example")
}).observe(document, {subtree: true, childList: true})"""
HANDOVER = """
    import streamlit as st
    from ui import actions, controls, handover, internals

    internals.style()
    actions.carry_out()
    note = st.text_input("Note", **controls.kept("note text", ""))
    handover.copy_button("Copy", lambda: f"note: {note}", "copy")
    handover.download_button("Save", lambda: f"note: {note}", "note.txt", "text/plain", "save")
"""


def test_what_is_copied_or_saved_has_what_was_typed_an_instant_before(visit, tmp_path):
    (script := tmp_path / "handover.py").write_text(textwrap.dedent(HANDOVER))
    command = [sys.executable, "-m", "streamlit", "run", str(script), "--server.address", "127.0.0.1"]
    with harness.serve(command, PYTHONPATH=str(harness.ROOT)) as server:
        visitor = visit(server.url)
        field = visitor.page.get_by_label("Note")
        for text in ("Ship it", "Do not ship é"):
            field.fill(text)
            assert visitor.copy("Copy") == f"note: {text}"
            field.fill(text.upper())
            assert visitor.download("Save").decode() == f"note: {text.upper()}"

        # As on a plain-http address.
        visitor.page.evaluate("Object.defineProperty(navigator, 'clipboard', {configurable: true})")
        field.fill("plain")
        expect(visitor.page.get_by_text("Copied")).to_have_count(0)
        visitor.page.get_by_role("button", name="Copy").click()
        visitor.page.get_by_text("Copied").wait_for()
        visitor.page.evaluate("delete navigator.clipboard")
        assert visitor.clipboard() == "note: plain"


def test_neither_a_hurried_click_nor_a_reload_puts_the_example_in_place_of_an_upload(
    visit, server, tmp_path, random
):
    path = write(tmp_path / "mine.csv", *random.normal(50, 5, (2, 100_000)))
    analyst = visit(server.url)
    analyst.sees("See the result")
    uploads = []
    analyst.page.route("**/upload_file/**", lambda route: uploads.append(route))
    analyst.drop(path)
    analyst.page.locator("[data-testid=stTopNavLink]:visible", has_text="Outliers").click()
    analyst.page.wait_for_timeout(500)
    uploads.pop().continue_()
    analyst.page.unroute("**/upload_file/**")
    analyst.sees("200,000 values")

    analyst.pick("Rule", "Fixed bounds")
    analyst.page.get_by_label("Upper bound", exact=True).fill("55")
    treated = pd.read_csv(io.BytesIO(analyst.download("Download all rows")))
    assert len(treated) == 200_000 and 54.9 < treated.revenue_treated.max() <= 55

    analyst.page.add_init_script(WATCH_FOR_EXAMPLE)
    for _ in range(2):
        analyst.page.reload()
        analyst.sees("is no longer loaded")
        assert not analyst.page.evaluate("window.sawExample")
    assert "mine" not in analyst.page.url
    analyst.click("button", "Upload it again")
    analyst.upload(path)
    analyst.sees("Your earlier analysis is kept")
    analyst.go("Outliers")
    analyst.sees("values above 55")


def test_a_visit_that_ended_offline_says_so_at_once(visit, tmp_path, order_values):
    with harness.serve(STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="1") as server:
        analyst, sockets, online = visit("about:blank"), [], threading.Event()
        analyst.page.route_web_socket(
            "**/stream",
            lambda own: sockets.extend([own, own.connect_to_server()]) if online.is_set() else own.close(),
        )
        online.set()
        analyst.page.goto(server.url)
        analyst.upload(write(tmp_path / "mine.csv", *order_values))
        online.clear()
        for socket in sockets:
            socket.close()
        analyst.page.wait_for_timeout(3000)
        online.set()
        analyst.sees("is no longer loaded")


def test_an_upload_past_the_budget_is_refused_and_the_visitor_carries_on(visit, tmp_path, order_values):
    (packed := tmp_path / "packed.csv.gz").write_bytes(
        gzip.compress(b"group,v\n" + b"A,1\nB,2\n" * 5_000_000)
    )
    (plain := tmp_path / "plain.csv").write_bytes(b"group,v\n" + b"A,1\nB,2\n" * 3_500_000)
    with harness.serve(TRIMTAB_MEMORY_MB="340") as server:
        analyst = visit(server.url)
        for path, cause in ((packed, "MB is available"), (plain, "too little memory")):
            analyst.drop(path)
            analyst.sees(cause)
        analyst.upload(write(tmp_path / "small.csv", *order_values))


def test_pasting_and_a_refusal_on_a_phone(visit, server):
    visitor = visit(server.url, width=390)
    visitor.page.locator("input[type=file]").first.set_input_files(
        {"name": "slides.csv", "mimeType": "text/csv", "buffer": b"%PDF-1.7"}
    )
    visitor.sees("a PDF")
    refusal, uploader = (visitor.page.get_by_test_id(part) for part in ("stAlert", "stFileUploader"))
    assert 0 < uploader.bounding_box()["y"] - refusal.bounding_box()["y"] < 200

    visitor.click("radio", "Paste")
    visitor.clipboard()
    visitor.page.evaluate("navigator.clipboard.writeText('old\\tnew\\r\\n1,5\\t4\\r\\n2,25\\t6,5\\r\\n')")
    visitor.page.get_by_label("Control values").focus()
    visitor.page.keyboard.press("ControlOrMeta+V")
    visitor.click("button", "Use these values")
    visitor.sees("1.875")
