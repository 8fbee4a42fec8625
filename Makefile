PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/run.done
	$(BIN)/python -m checker --n 5

test: .venv/test.done
	$(BIN)/python -m pytest -q -n auto

lint: .venv/test.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/test.done
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run.done: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/test.done: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[cvc5,dask,plot,test,dev]'
	touch $@ .venv/run.done
