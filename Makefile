PYTHON ?= python3
BIN := .venv/bin

.PHONY: install example test lint benchmarks

install: .venv/.installed

example: .venv/.installed
	$(BIN)/iris example

test: .venv/.dev
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

benchmarks: .venv/.dev
	$(BIN)/pip install --quiet -e '.[benchmarks]'
	for name in paper prior real_reads accuracy conditions interactions long_rnas speed transcriptome commands reading reading_between mapping report; do \
		$(BIN)/python benchmarks/$$name.py || exit 1; \
	done

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e '.[cluster,dev]'
	touch $@ .venv/.installed
