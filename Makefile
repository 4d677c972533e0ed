PYTHON ?= python3
BIN := .venv/bin
SYNC := $(BIN)/uv sync --quiet --frozen --inexact --compile-bytecode

.PHONY: demo test lint patch-forest install install-all

demo: install
	$(BIN)/skinread demo

test: install-all
	$(BIN)/pytest -q

lint: install-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# SKIN is a folder of skin close-ups and SPECTRA a table of skin reflectance. Both are optional.
patch-forest: install-all
	mkdir -p runs
	$(BIN)/python -m train.patch.simulated runs/patch.csv $(SKIN:%=--skin %) $(SPECTRA:%=--spectra %)
	rm -rf edge/models/patch-forest
	$(BIN)/skinread train patch runs/patch.csv --label grade --patient patient --site site --hours hours \
		--leaf-rows 200 --out edge/models/patch-forest

install: $(BIN)/uv
	$(SYNC) --no-dev

install-all: $(BIN)/uv
	$(SYNC) --all-extras

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
