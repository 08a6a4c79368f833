import gc
import re
import weakref
from dataclasses import replace
from datetime import date

import pytest
from streamlit.testing.v1 import AppTest

from tests.app.driving import choose, click, go, loaded, plain, text, upload, visit
from tests.conftest import ROOT

ORDERS = "user_id,group,revenue,items\na,A,1,1\na,A,2,\nb,A,4,2\nc,B,8,5\nd,B,16,7\nb,B,32,2\n"
USERS = "uid,group,joined,country\n" + "".join(
    f"u{user},{'AB'[user % 2]},2026-03-01,{'ES' if user < 4 else 'PE'}\n" for user in range(8)
)
EVENTS = (
    "uid,day,spent\nu0,2026-03-02,10\nu0,2026-03-20,30\nu1,2026-03-03,8\nu7,2026-03-04,4\nu2,2026-02-01,99\n"
)


@pytest.fixture
def app():
    return AppTest.from_file(str(ROOT / "app.py"), default_timeout=60).run()


def groups(app):
    return {group.name: sorted(group.values.tolist()) for group in loaded(app).experiment.groups}


def means(app):
    return [group.level for group in loaded(app).experiment.groups]


def section(app, name):
    go(app, "data", **{"data section": name})


def choose_in_settings(app, place, field, value):
    app.session_state[f"metric-settings-{place}"] = True
    choose(app.run(), f"metric-{place}-{field}", value)


def test_a_first_visit_is_one_click_from_a_result_and_shows_few_controls(app):
    assert "See the result" in [button.label for button in app.button]
    assert re.findall(r'"Mean">([^<]*)', text(app)) == ["10.61", "11.62"]
    assert [box.label for box in app.selectbox] == ["Metric", "Group column", "Control"]
    assert not app.toggle


def test_guesses_can_be_changed_and_a_rerun_keeps_the_dataset(app):
    upload(app, {"data.csv": ORDERS})
    first = loaded(app)
    assert loaded(app.run()) is first
    assert groups(app) == {"A": [1, 2], "B": [8, 16]}
    choose(app, "data-keep_shared_users", True)
    choose(app, "data-control", "B")
    choose(app, "data-metric", "items")
    choose(app, "data-blanks_as_zero", True)
    assert list(groups(app).items()) == [("B", [2, 5, 7]), ("A", [0, 1, 2])]
    choose(app, "data-per", "unit")
    assert groups(app)["A"] == [1, 2]


def test_a_bad_file_or_choice_is_refused_beside_its_control_and_changes_nothing(app):
    def after_refusal():
        shown = [each for each in app.main if each.type in ("error", "selectbox", "file_uploader")]
        return shown[shown.index(app.error[0]) + 1]

    upload(app, {"data.csv": "group,revenue,other\nA,1,1\nB,2,inf\nA,3,4\nB,5,5\n"})
    before = loaded(app)
    upload(app, {"data.csv": b"%PDF-1.7"})
    assert "a PDF" in text(app) and after_refusal().type == "file_uploader"
    choose(app, "data-metric", "other")
    assert "infinite" in text(app) and (after_refusal().label, after_refusal().value) == ("Metric", "revenue")
    assert loaded(app) is before


def test_a_question_hides_the_old_data_on_every_page_until_it_is_answered_or_abandoned(app):
    example = loaded(app)
    upload(app, {"data.csv": "v\n950\n1.200\n10.273\n"})
    assert app.dataframe and "--decimal" not in text(app)
    for page in ("result", "outliers", "robustness", "plan", "data"):
        assert "can be used" in text(go(app, page)) and not app.get("plotly_chart")
    click(app, "Go back to the example")
    assert loaded(app) is example
    upload(app, {"data.csv": "v\n950\n1.200\n10.273\n"})
    go(app, "outliers").button(key="action-answer-1").click().run()
    assert groups(app) == {"Sample": [950, 1200, 10273]}


def test_a_guess_that_fails_can_be_corrected(app):
    upload(app, {"data.csv": "group,revenue,items\nA,1,4\nB,inf,9\nA,3,2\n"})
    assert "infinite" in text(app)
    choose(app, "data-metric", "items")
    assert groups(app) == {"A": [2, 4], "B": [9]}


def test_a_control_file_alone_survives_a_page_change_and_a_refused_test_file(app):
    choose(app, "source", "A file per group")
    upload(app, {"one.csv": "v\n1\n2\n"})
    go(app, "guide")
    assert "one.csv is here" in text(go(app, "data"))
    upload(app, {"slides.csv": b"%PDF-1.7"}, place=1)
    upload(app, {"two.csv": "v\n3\n5\n"}, place=1)
    assert groups(app) == {"Control": [1, 2], "Test": [3, 5]}


def test_pasted_values(app):
    choose(app, "source", "Paste")
    app.text_area[0].set_value("1,5\n2,25")
    app.text_area[1].set_value("3\n4,5")
    click(app, "Use these values")
    assert groups(app) == {"Control": [1.5, 2.25], "Test": [3, 4.5]}


def test_typed_counts(app):
    choose(app, "source", "Counts")
    for field, value in zip(app.number_input, (5000, 200, 5000, 5290), strict=True):
        field.set_value(value)
    click(app, "Use these counts")
    assert app.error and loaded(app).example
    app.number_input[3].set_value(290)
    click(app, "Use these counts")
    assert means(app) == pytest.approx([0.04, 0.058])


def test_every_example_shows_every_section(app):
    choose(app, "source", "Examples")
    for key in [button.key for button in app.button if "example-" in str(button.key)]:
        app.button(key=key).click().run()
        for tab in [tab.label for tab in app.tabs]:
            section(app, tab)
            assert "made-up example" in text(app) and not app.error


def test_assignments_and_events_with_a_window_and_filters(app):
    upload(app, {"events.csv": EVENTS, "users.csv": USERS})
    assert means(app) == [10, 3]
    choose(app, "data-window", 7)
    assert means(app) == [2.5, 3]

    section(app, "Filters")
    choose(app, "filter column", "country")
    app.multiselect(key="filter-second-country").set_value(["ES"])
    click(app, "Add the filter")
    assert means(app) == [5, 4]
    click(app, "Remove country = ES")
    choose(app, "filter column", "spent")
    app.number_input(key="filter-first-spent").set_value(5.0)
    click(app, "Add the filter")
    assert means(app) == [2.5, 2]


def test_a_filter_on_dates_asks_which_way_they_are_written(app):
    rows = "".join(f"{'AB'[i % 2]},{i * 1.5},2026-01-01,{i // 2 % 3 + 1:02}/03/2026\n" for i in range(12))
    upload(app, {"data.csv": f"group,revenue,date,renewal\n{rows}"})
    section(app, "Filters")
    choose(app, "filter column", "renewal")
    assert "--day-first" not in text(app)
    click(app, "The day:")
    click(app, "None of them")  # says when a user joined
    app.date_input(key="filter-first-renewal").set_value(date(2026, 3, 3))
    click(app, "Add the filter")
    assert groups(app) == {"A": [6, 15], "B": [7.5, 16.5]}


def test_events_can_follow_their_users(app):
    upload(app, {"users.csv": USERS})
    upload(app, {"events.csv": EVENTS}, place=1)
    assert means(app) == [10, 3]


def test_joined_data_can_be_compared_per_order_and_per_user_again(app):
    upload(app, {"events.csv": EVENTS, "users.csv": USERS})
    for per, expected in (("row", [20, 6]), ("unit", [10, 3])):
        choose(app, "data-per", per)
        assert means(app) == expected
        assert len({replace(metric, name=None, role=None) for metric in loaded(app).spec.metrics}) == len(
            loaded(app).spec.metrics
        )


def test_a_second_file_or_typed_visitors_complete_the_buyers(app):
    buyers = "order_id,group,revenue\n" + "".join(f"{900 + i},{'AB'[i % 2]},{10 + i}.5\n" for i in range(8))
    upload(app, {"orders.csv": buyers})
    for field in app.number_input:
        field.set_value(100)
    click(app, "Use these visitors")
    assert means(app) == pytest.approx([0.54, 0.58])
    days = "date,group,visitors\n2026-03-01,A,120\n2026-03-01,B,90\n2026-03-02,A,80\n2026-03-02,B,110\n"
    upload(app, {"visitors.csv": days}, place=1)
    assert means(app) == pytest.approx([0.27, 0.29])
    section(app, "Second file")
    click(app, "Remove visitors.csv")
    assert means(app) == [13.5, 14.5]


def test_each_metric_keeps_its_settings(app):
    rows = "".join(f"{'AB'[i % 2]},{i * 1.5},{900 - i * i / 7},{i % 3 + 1}\n" for i in range(40))
    upload(app, {"data.csv": f"group,revenue,load_ms,views\n{rows}"})
    section(app, "Metrics")
    choose(app, "add-metric", "load_ms")
    for name, value in (("role-1", "guardrail"), ("better-1", "lower")):
        choose(app, name, value)
    choose_in_settings(app, 1, "quantile", 0.5)
    choose(go(app, "outliers"), "focus", 1)
    choose(app, "rule", "mad")
    for name in ("load_ms", "revenue"):
        choose(go(app, "data"), "data-metric", name)
    revenue, load = loaded(app).spec.metrics
    assert (revenue.quantile, revenue.recipe) == (None, None)
    assert (load.better, load.quantile, load.recipe.rule.name) == ("lower", 0.5, "mad")

    choose_in_settings(app, 0, "denominator", "views")
    assert means(app)[0] == pytest.approx(570 / 40)
    app.button(key="action-remove-metric-1").click().run()
    assert len(loaded(app).spec.metrics) == 1


def test_a_lopsided_split_is_confirmed_in_a_click_and_a_group_left_out(app):
    labels = "A" * 300 + "B" * 180 + "C" * 170
    upload(
        app,
        {
            "data.csv": "user_id,group,revenue\n"
            + "".join(f"u{i},{g},{i % 7 * 1.5}\n" for i, g in enumerate(labels))
        },
    )
    section(app, "Filters")
    choose(app, "data-groups", ["A", "B"])
    assert list(groups(app)) == ["A", "B"] and "Split is off" in text(app)
    click(app, "This split was planned")
    assert "Split as planned" in text(app) and not loaded(app).assignment.is_broken


def test_the_reading_is_shown_and_can_be_changed(app):
    upload(app, {"data.csv": "group;value\nŁódź;1,5\nŁódź;2,5\nB;4,5\nB;6,5\nTotal;15\n".encode("cp1250")})
    assert "Decimal mark: comma" in text(app)
    section(app, "Reading")
    choose(app, "data-encoding", "windows-1250")
    assert groups(app) == {"B": [4.5, 6.5], "Łódź": [1.5, 2.5]}
    assert "line 6" in text(app)
    click(app, "It is data")
    assert "Total" in loaded(app).group_labels
    click(app, "Skip again")
    assert "Total" not in loaded(app).group_labels


def test_names_are_not_markdown(app):
    upload(app, {"data.csv": "group,![v](/y)\n![x](http://a.example/x),1\nB,2\n"})
    for tab in [tab.label for tab in app.tabs]:
        section(app, tab)
        labels = [each.label for each in (*app.button, *app.selectbox, *app.number_input)]
        shown = [*labels, *(each.value for each in (*app.markdown, *app.caption, *app.warning))]
        assert not any("![" in each for each in shown) and any("![x]" in plain(each) for each in shown)


def test_a_second_file_gets_its_own_values_and_the_first_is_let_go(app):
    upload(app, {"data.csv": "v\n" + "1\n" * 90_000})
    old = weakref.ref(loaded(app).source)
    upload(app, {"data.csv": "v\n" + "1\n" * 45_000 + "49854\n" + "1\n" * 44_999})
    assert max(groups(app)["Sample"]) == 49854
    gc.collect()
    assert old() is None and not visit(app).pending
