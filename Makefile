# Every target makes .venv and installs what it needs. docs/development.md has the details.

# The first Python on the PATH that is new enough.
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null \
	&& echo $$name && break; done)
CATALOG ?=
OUT ?=
ARGS ?=

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install -qq --disable-pip-version-check -c constraints.txt
PEER := graph-tool-call==0.47.0
LABELS := $(addprefix --labels ,eval/tasks.jsonl \
	$(wildcard ../shared/labels/composio-inputs.jsonl ../shared/labels/plexus-tasks.jsonl))
quoted = '$(subst ','\'',$(1))'

export TOOLDEPS_CACHE ?= $(CURDIR)/cache

.PHONY: build test lint bench accuracy fit explore update docs lock help
.NOTPARALLEL:

build: .venv/has-google ## Build, validate and score a catalog. [CATALOG=path] [OUT=dir]
	@$(BIN)/python pipeline/make_build.py \
		--catalog=$(call quoted,$(CATALOG)) --out=$(call quoted,$(OUT)) $(LABELS)

test: .venv/has-dev node_modules/.package-lock.json ## Run the tests. [ARGS='-k name']
	$(BIN)/python tests/support/browser.py
	$(BIN)/python -P tests/support/kinto.py
	$(BIN)/python -m pytest -n auto $(ARGS)

lint: .venv/has-dev node_modules/.package-lock.json ## Check style, types and import layers.
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

bench: .venv/has-dev .venv/has-peer ## Measure speed and memory, beside graph-tool-call.
	@$(call run_each,eval/bench)

accuracy: .venv/has-dev ## Score inference and search against every label set.
	@$(call run_each,eval/accuracy)

fit: .venv/has-dev .venv/has-fit ## Fetch the labelled catalogs, and fit the model of inference.
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python eval/fetch_catalogs.py .venv/catalogs
	$(BIN)/python eval/fit/model.py .venv/catalogs

explore: .venv/has-google ## Open the explorer on the committed graph. [OUT=dir]
	$(BIN)/tooldeps explore --graph $(call quoted,$(or $(OUT),output)) $(ARGS)

update: .venv/has-google ## Refetch, rebuild, validate, score and write the diff. [CATALOG=path]
	$(BIN)/tooldeps update $(if $(CATALOG),$(call quoted,$(CATALOG))) \
		--golden eval/golden.yaml $(LABELS) --report output/update.md $(ARGS)

docs: .venv/has-google ## Rewrite docs/commands.md and docs/schemas/ from the code.
	$(BIN)/python pipeline/make_commands.py
	$(BIN)/python pipeline/make_schemas.py

lock: | $(BIN)/python ## Rewrite constraints.txt from pyproject.toml. [ARGS=--upgrade]
	$(INSTALL) uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--quiet --no-annotate --custom-compile-command 'make lock' -o constraints.txt $(ARGS)

help: ## List these targets.
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "%-9s %s\n", $$1, $$2}' Makefile

# Runs every script in a folder, and fails at the end if any did.
run_each = status=0; for script in $(1)/[a-z]*.py; do \
	printf '\n== %s\n' $$script; $(BIN)/python $$script || status=1; done; exit $$status

$(BIN)/python:
	@test -n "$(PYTHON)" || { echo "tooldeps needs Python 3.11 or newer; set PYTHON=" >&2; exit 1; }
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/has-google .venv/has-dev .venv/has-fit: .venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing tooldeps[$*] into .venv"
	@$(INSTALL) -e '.[$*]'
	@$(BIN)/python -m compileall -q pipeline
	@touch $@ .venv/has-google

.venv/has-peer: | $(BIN)/python
	$(INSTALL) $(PEER)
	@touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
