"""Drives the app's pages without a browser."""

from dataclasses import replace

from streamlit.testing.v1 import AppTest

from core.data import Upload, load, load_example, read_table
from core.spec import Spec
from tests.conftest import ROOT
from ui.state import Visit, Work


def dataset(text, **choices):
    return load(read_table([Upload("data.csv", text.encode())]), Spec(**choices))


def open_page(name, loaded=None, **kept):
    """With few resamples, for speed. `kept` are the values of `controls.kept` and `controls.tabs`."""
    loaded = loaded or load_example()
    quick = replace(loaded.spec, settings=replace(loaded.spec.settings, resamples=1000))
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.session_state["visit"] = Visit(Work(loaded.with_spec(quick), kept=dict(kept)), kept=kept)
    return go(app.run(), name)


def go(app, name, **kept):
    visit(app).kept.update(kept)
    return app.switch_page(f"pages/{name}.py").run()


def visit(app):
    return app.session_state["visit"]


def loaded(app):
    return visit(app).work.dataset


def plain(markdown):
    return markdown.replace("\u2060", "").replace("\\", "")


def _check(app):
    assert not app.exception, "\n".join([app.exception[0].value, *app.exception[0].stack_trace])


def text(app):
    _check(app)
    parts = [*app.html, *app.markdown, *app.caption, *app.text, *app.error, *app.warning, *app.info]
    return plain(" ".join(each.value for each in parts if "<style>" not in each.value))


def click(app, label):
    next(button for button in app.button if label in plain(button.label)).click().run()
    _check(app)


def choose(app, name, value):
    """Set the control that `controls.bound` calls `name`."""
    app.get_by_key(f"control-{name}").set_value(value).run()
    _check(app)


def upload(app, files, place=0):
    """`files` has each name's text or bytes."""
    contents = {name: each.encode() if isinstance(each, str) else each for name, each in files.items()}
    app.file_uploader[place].set_value([(name, each, "text/csv") for name, each in contents.items()]).run()
    _check(app)
