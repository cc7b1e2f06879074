PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock

.PHONY: demo test lint tables lock programs

demo: $(VENV)/.train
	$(BIN)/f2seal demo

test: programs $(VENV)/.dev $(VENV)/.cwt
	F2SEAL_CWT_PYTHON=$(abspath $(VENV))/cwt/bin/python $(BIN)/pytest -q -n 2 --dist loadfile

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rebuilds the measured tables in the docs: all, or those of ONLY="peers scale".
tables: programs $(VENV)/.dev $(VENV)/.cwt
	$(BIN)/python benchmarks/tables.py $(ONLY)

# Pins what is installed. To upgrade a package, install the new version first.
lock:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > requirements.lock

programs:
	bash .ci/programs

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.train: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --editable '.[train]'
	touch $@

$(VENV)/.dev: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --editable '.[all,dev]'
	touch $@ $(VENV)/.train

# An independent COSE library for the tests. It cannot share f2seal's cbor2.
$(VENV)/.cwt: | $(BIN)/pip
	$(PYTHON) -m venv $(VENV)/cwt
	$(VENV)/cwt/bin/pip install --quiet --disable-pip-version-check cwt==3.3.0
	touch $@
