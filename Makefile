PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt

.PHONY: run setup test lint bench-pages stress stress-mutations stress-scale stress-clicking

run: $(INSTALLED)
	$(BIN)/sscn

setup: $(INSTALLED)

test: lint
	scripts/install-test-tools
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench-pages: $(INSTALLED)
	$(BIN)/python -m tests.browser.bench_pages

stress: stress-mutations stress-scale stress-clicking

stress-mutations stress-scale stress-clicking: stress-%: $(INSTALLED)
	scripts/install-test-tools
	$(BIN)/python -m tests.stress.$*

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "sscn needs Python 3.11 or newer: make PYTHON=...")'
	$(PYTHON) -m venv .venv

# spconv's CPU build would overwrite the files of a CUDA build that the user installed.
$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	extras=dev,spconv; \
	if $(BIN)/python -m pip list --format=freeze | grep -i '^spconv[-_]cu'; then extras=dev; fi; \
	$(INSTALL) --editable ".[$$extras]"
	touch $@
