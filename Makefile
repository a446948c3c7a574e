PYTHON ?= python3
REPO ?= .
VENV ?= .venv
BIN := $(abspath $(VENV))/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
SOURCE := app jobs pipeline query workspace schemas

.PHONY: memory test test-clients soak lint bench docs install FORCE

memory: install  ## Build memory for this repository, or for REPO=path
	"$(BIN)/omni-memory" -C "$(REPO)" build

test: $(VENV)/dev  ## Run the tests; ARGS go to pytest
	"$(BIN)/python" -m pytest -n auto $(ARGS)

test-clients: $(VENV)/dev  ## Install Codex, Gemini CLI and OpenCode, and test with them
	.ci/install-clients --all
	OMNI_MEMORY_TEST_ALL=1 "$(BIN)/python" -m pytest -m other_clients $(ARGS)

soak: $(VENV)/dev  ## Ten minutes of writers, hooks, servers and builds under faults
	PYTHONPATH=tests "$(BIN)/python" -m support.soak $(ARGS)

lint: $(VENV)/dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy" -p omni_memory
	"$(BIN)/lint-imports"

docs: $(VENV)/dev  ## Write the generated references again
	"$(BIN)/python" tests/support/references.py

bench: $(VENV)/dev  ## Time a regular install; see docs/benchmarks.md for ARGS
	"$(BIN)/uv" venv -q --allow-existing -p "$(BIN)/python" build/bench
	"$(BIN)/uv" pip install -q -p build/bench --compile-bytecode --reinstall-package omni-memory ".[documents]"
	PYTHONPATH=tests build/bench/$(notdir $(BIN))/python benchmarks/run.py $(ARGS)

install: $(VENV)/base

$(VENV)/base: pyproject.toml $(VENV)/files
	$(call link,.)

$(VENV)/dev: pyproject.toml $(VENV)/files
	$(call link,.[dev])
	@touch $(VENV)/base

# A strict editable install links file by file, so it is made again when the list of files changes.
link = "$(BIN)/uv" pip install -q -p "$(BIN)/python" --compile-bytecode \
	--reinstall-package omni-memory -C editable_mode=strict -e "$(1)" && touch $@

$(VENV)/files: $(VENV)/ready FORCE
	@find $(SOURCE) -type f ! -name '*.pyc' | sort > $@.new
	@if cmp -s $@.new $@ && ls -d build/__editable__* >/dev/null 2>&1; then rm $@.new; else mv $@.new $@; fi

$(VENV)/ready:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "omni-memory needs Python 3.11 or later; name one with PYTHON=...")'
	$(PYTHON) -m venv $(VENV)
	"$(BIN)/python" -m pip install -q uv
	@touch $@
