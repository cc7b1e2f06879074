PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
CWT := $(VENV)/cwt

.PHONY: demo test lint lock

demo: $(VENV)/installed
	$(BIN)/f2seal demo

test: $(VENV)/installed $(CWT)/installed
	F2SEAL_CWT_PYTHON=$(abspath $(CWT))/bin/python $(BIN)/pytest -q -n 2 --dist loadgroup

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: $(VENV)/installed
	$(BIN)/python .ci/lock.py > requirements.lock

$(VENV)/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[all,dev]'
	touch $@

# An independent COSE library for the tests. It cannot share f2seal's cbor2.
$(CWT)/installed:
	$(PYTHON) -m venv $(CWT)
	$(CWT)/bin/pip install --quiet cwt==3.3.0
	touch $@
