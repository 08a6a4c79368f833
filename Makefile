WANTED := python$(shell cat .python-version)
PYTHON ?= $(shell $(WANTED) -V >/dev/null 2>&1 && echo $(WANTED) || echo python3)
BIN := .venv/bin

.PHONY: run test lint

run: .venv/runtime-installed
	$(BIN)/python -m core $(ARGS)

test: .venv/tools-installed
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --dist loadfile $(ARGS)

lint: .venv/tools-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 14) else "Trimtab needs Python 3.14 or later. Name one with PYTHON=/path/to/python.")'
	$(PYTHON) -m venv .venv

.venv/runtime-installed: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	touch $@

.venv/tools-installed: requirements.txt requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	touch $@
