# Each target sets up its own environment in .venv.
PYTHON ?= python3
BIN := .venv/bin
LLM := hf:HuggingFaceTB/SmolLM2-135M-Instruct

.PHONY: demo test lint

demo: .venv/ready
	$(BIN)/kprag fit examples/labelled.jsonl --out indexes/demo
	$(BIN)/kprag predict examples/new.jsonl --index indexes/demo --llm $(LLM) --shots 5 --format table

test: .venv/ready
	$(BIN)/pytest

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
