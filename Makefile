PYTHON ?= python3
BIN := .venv/bin
SYNC := $(BIN)/uv sync --quiet --frozen --inexact --compile-bytecode

.PHONY: demo test lint install install-all

demo: install
	$(BIN)/skinread demo

test: install-all
	$(BIN)/pytest -q

lint: install-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(BIN)/uv
	$(SYNC) --no-dev

install-all: $(BIN)/uv
	$(SYNC) --all-extras

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
