PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PEERS := .venv-peers
PYTEST := OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n auto --maxprocesses 8 --dist worksteal

.PHONY: run test test-slow lint bench screenshot

run: $(VENV)/.installed
	@$(BIN)/supportbot

test: $(VENV)/.installed-dev
	$(PYTEST) -m 'not slow'

test-slow: $(VENV)/.installed-dev
	$(PYTEST) -m slow

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed $(PEERS)/.installed
	@$(BIN)/python -m benchmarks.peers $(MEASURES)

screenshot: $(VENV)/.installed
	$(BIN)/python docs/screenshot.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("supportbot needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	@echo "Installing supportbot into $(VENV). This takes a minute, once."
	@$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ $(VENV)/.installed

# The frameworks that the bot is measured beside get an environment of their own. --group needs pip 25.1.
$(PEERS)/.installed: pyproject.toml
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/pip install --quiet 'pip>=25.1'
	$(PEERS)/bin/pip install --quiet --group peers
	@touch $@
