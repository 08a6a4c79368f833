import pandas as pd
import pytest

from tests.browser import harness

# Any request that these cause goes to the test's own server, where it shows as /probe.
IMAGE, TAG = "![x](/probe1.png) $x$ 2*3*4", "<img src=/probe2.png><b>B</b>"


def figures(visitor):
    return [visitor.page.locator(part).first.inner_text() for part in (".tt-answer", ".tt-scorecard")]


def test_a_link_opens_first_thing_on_a_restarted_server(visit):
    with harness.serve() as first:
        analyst = visit(f"{first.url}/outliers")
        analyst.pick("Rule", "MAD")
        analyst.go("Result")
        analyst.share()
        analyst.sees("Others cannot open this link")
        link, seen = analyst.link(), figures(analyst)
    assert link.startswith(f"{first.url}/?r=2.")
    with harness.serve() as second:
        reader = visit(link.replace(first.url, second.url))
        reader.sees("Its figures come from the link")
        assert figures(reader) == seen

        reader.click("button", "Use these settings on my data")
        reader.go("Outliers")
        reader.sees("(3.5 MAD)")

        cut = visit(link.replace(first.url, second.url)[:-40])
        cut.sees("This link is cut off")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("data", "Load your data"),
        ("outliers", "were removed"),
        ("result", "Has the test finished?"),
        ("robustness", "methods agree"),
        ("plan", "785 orders in each group"),
        ("guide", "What Trimtab cannot see"),
    ],
)
def test_a_cold_deep_link(visit, path, text):
    with harness.serve() as fresh:
        visitor = visit(f"{fresh.url}/{path}")
        visitor.sees(text)
        assert visitor.page.locator("[data-testid=stTopNavLink]:visible").count() == 6
        assert not visitor.page.get_by_role("dialog").count()
        assert not visitor.page.get_by_test_id("stSidebarNav").count()


def assert_literal(visitor, body, *texts):
    shown = body.inner_text().replace("\u2060", "")
    assert all(text in shown for text in texts), shown
    assert not body.locator("img, .katex, a[href*=probe]").count()
    assert not [url for url in visitor.requests if "/probe" in url]


def test_users_text_appears_literally_and_causes_no_request(visit, server, tmp_path, order_values):
    address = f"{server.url}/probe3"
    note = f"{IMAGE} {TAG} {address} </script>"
    frame = pd.DataFrame(
        {"group": [IMAGE] * 1050 + [TAG] * 1050, address: [*order_values[0], *order_values[1]]}
    )
    frame.assign(country=[IMAGE, address] * 1050).to_csv(tmp_path / "names.csv", index=False)

    analyst = visit(server.url)
    main = analyst.page.get_by_test_id("stMain")
    analyst.upload(tmp_path / "names.csv")
    for page in ("Data", "Outliers", "Robustness", "Result"):
        analyst.go(page)
        assert_literal(analyst, main, IMAGE, TAG, address)
    analyst.pick("Split by", "country")
    analyst.share()
    analyst.fill("Title", TAG)
    analyst.page.get_by_label("Your note").fill(note)
    reader = visit(analyst.link())  # with no pause
    assert_literal(analyst, main, note)

    reader.sees("The analyst's note")
    reader.page.locator(".legendtext").first.wait_for()
    assert_literal(
        reader,
        reader.page.get_by_test_id("stMain"),
        note,
        IMAGE,
    )
    drawn = " ".join(reader.page.locator(".js-plotly-plot text").all_text_contents())
    assert IMAGE in drawn and TAG in drawn

    (saved := tmp_path / "report.html").write_bytes(analyst.download("HTML file"))
    offline = visit(saved.as_uri())
    offline.page.locator(".legendtext").first.wait_for()
    assert_literal(offline, offline.page.locator("main"), note)
    assert offline.requests == [saved.as_uri()]
