import gc
import re
import weakref
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

APP = Path(__file__).resolve().parents[2] / "app.py"
ORDERS = b"user_id,group,revenue,items\na,A,1,1\na,A,2,\nb,A,4,2\nc,B,8,5\nd,B,16,7\nb,B,32,2\n"


@pytest.fixture
def app() -> AppTest:
    return AppTest.from_file(str(APP), default_timeout=30).run()


def upload(app: AppTest, content: bytes, name: str = "data.csv", place: int = 0) -> None:
    app.file_uploader[place].upload(name, content).run()
    assert not app.exception


def groups(app: AppTest) -> dict[str, list[float]]:
    return {group.name: group.values.tolist() for group in app.session_state["dataset"].experiment.groups}


def labels(widgets) -> list[str]:
    return [widget.label for widget in widgets]


def test_a_first_visit_is_one_click_from_a_result_and_shows_few_controls(app):
    assert "See the result" in labels(app.button)
    assert re.findall(r'"Mean">([^<]*)', "".join(each.value for each in app.html)) == ["10.61", "11.62"]
    assert labels(app.selectbox) == ["Metric", "Group column", "Control", "Each row is"]
    assert not app.toggle


def test_a_rerun_keeps_the_same_dataset(app):
    upload(app, ORDERS)
    loaded = app.session_state["dataset"]
    assert app.run().session_state["dataset"] is loaded


def test_guesses_can_be_changed(app):
    upload(app, ORDERS)
    assert groups(app) == {"A": [1, 2], "B": [8, 16]}
    app.toggle(key="control-data-keep_shared_users").set_value(True).run()
    app.selectbox(key="control-data-control").select("B").run()
    app.selectbox(key="control-data-metric").select("items").run()
    app.toggle(key="control-data-blanks_as_zero").set_value(True).run()
    assert list(groups(app).items()) == [("B", [5, 7, 2]), ("A", [1, 0, 2])]
    app.selectbox(key="control-data-per").select("unit").run()
    assert groups(app)["A"] == [1, 2]


def test_a_bad_file_or_choice_leaves_the_data_in_place(app):
    upload(app, b"group,revenue,other\nA,1,1\nB,2,inf\nA,3,4\nB,5,5\n")
    loaded = app.session_state["dataset"]
    upload(app, b"%PDF-1.7")
    assert "a PDF" in app.error[0].value
    app.selectbox(key="control-data-metric").select("other").run()
    assert "infinite" in app.error[0].value
    assert app.selectbox(key="control-data-metric").value == "revenue"
    assert app.session_state["dataset"] is loaded


def test_a_question_hides_the_old_data_until_it_is_answered(app):
    upload(app, b"v\n950\n1.200\n10.273\n")
    assert "See the result" not in labels(app.button)
    assert not any("--decimal" in text.value.replace("\u2060", "").replace("\\", "") for text in app.markdown)
    app.button(key="action-answer-1").click().run()
    assert groups(app) == {"Sample": [950, 1200, 10273]}


def test_a_question_can_be_abandoned(app):
    example = app.session_state["dataset"]
    upload(app, b"v\n950\n1.200\n")
    app.button(key="data_way_back").click().run()
    assert "See the result" in labels(app.button)
    assert app.session_state["dataset"] is example


def test_a_guess_that_fails_can_be_corrected(app):
    upload(app, b"group,revenue,items\nA,1,4\nB,inf,9\nA,3,2\n")
    assert "infinite" in app.error[0].value
    app.selectbox(key="control-data-metric").select("items").run()
    assert groups(app) == {"A": [4, 2], "B": [9]}


def test_a_file_per_group(app):
    app.segmented_control(key="data_source").set_value("A file per group").run()
    upload(app, b"v\n1\n2\n", "one.csv")
    upload(app, b"v\n3\n5\n", "two.csv", place=1)
    assert groups(app) == {"Control": [1, 2], "Test": [3, 5]}


def test_pasted_values(app):
    app.segmented_control(key="data_source").set_value("Paste").run()
    app.text_area[0].set_value("1,5\n2,25")
    app.text_area[1].set_value("3\n4,5")
    next(button for button in app.button if button.label == "Use these values").click().run()
    assert groups(app) == {"Control": [1.5, 2.25], "Test": [3, 4.5]}


def test_examples(app):
    app.segmented_control(key="data_source").set_value("Examples").run()
    app.button(key="action-example-mostly-zero").click().run()
    app.selectbox(key="control-data-covariate").select("previous revenue").run()
    assert app.session_state["dataset"].experiment.covariate == "previous revenue"


def test_names_are_not_markdown(app):
    upload(app, b"group,v\n![x](http://a.example/x),1\nB,2\n")
    assert not any("![x]" in text.value for text in app.markdown)


def test_a_second_file_that_differs_in_one_cell_gets_its_own_values(app):
    upload(app, b"v\n" + b"1\n" * 90_000)
    upload(app, b"v\n" + b"1\n" * 45_000 + b"49854\n" + b"1\n" * 44_999)
    assert max(groups(app)["Sample"]) == 49854


def test_replaced_data_is_let_go(app):
    upload(app, ORDERS)
    old = weakref.ref(app.session_state["dataset"].table)
    upload(app, b"v\n1\n2\n")
    app.run()  # the session keeps a replaced value until its next run
    gc.collect()
    assert old() is None


def test_other_pages_stop_while_a_question_is_open(app):
    def result_page():
        import streamlit as st

        from ui import data_state

        data_state.stop_if_pending()
        st.text("the old result")

    upload(app, b"v\n950\n1.200\n")
    other = AppTest.from_function(result_page)
    other.session_state["data_pending"] = app.session_state["data_pending"]
    assert (len(other.run().warning), len(other.text)) == (1, 0)
    assert other.button(key="data_way_back").click().run().text[0].value == "the old result"
