PYTHON ?= python3
# The tests often wait on servers, so this may well exceed the number of cores.
WORKERS ?= 3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-deps
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml

.PHONY: demo test test-heavy lint perf docs site pins

demo: .venv/ready  ## A small real benchmark in runs/demo; needs no key.
	$(BIN)/askbench demo

test: .venv/dev-ready
	@$(BIN)/python -m compileall -q bench tests/support
	$(BIN)/python -m pytest -n $(WORKERS) -m "not heavy"

test-heavy: .venv/dev-ready  ## The tests that need a browser, a real model or many seconds.
	$(BIN)/python -m pytest -n 2 --dist loadgroup -m heavy

lint: .venv/dev-ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

perf: .venv/dev-ready  ## The figures in docs/performance.md and docs/statistics.md; about half an hour.
	@$(BIN)/python -m compileall -q bench
	$(BIN)/python -m tests.perf.running
	$(BIN)/python -m tests.perf.large_runs
	$(BIN)/python -m tests.perf.faults
	$(BIN)/python -m tests.perf.simulations
	$(BIN)/python -m tests.perf.stopping

docs: .venv/ready  ## Write the generated docs and .env.example again, from the parsers and the vendors.
	$(BIN)/python .ci/make_commands.py
	$(BIN)/python .ci/make_vendor_docs.py

site: demo .venv/dev-ready  ## Refresh the committed copy of the demo's site, and the README's pictures.
	$(BIN)/askbench render runs/demo runs/demo/brand/* --out site
	$(BIN)/python .ci/make_screenshots.py

pins:  ## Resolve pyproject.toml into the files of pinned versions again.
	$(INSTALL) uv
	$(COMPILE) --group dev --all-extras -o requirements-dev.txt
	$(COMPILE) --group build --constraint requirements-dev.txt -o requirements.txt

.venv/ready: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit("Give make a newer Python, as in: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(INSTALL) -r requirements.txt
	$(INSTALL) --no-build-isolation --editable .
	@touch $@

.venv/dev-ready: requirements-dev.txt .venv/ready
	$(INSTALL) -r requirements-dev.txt
	@touch $@
