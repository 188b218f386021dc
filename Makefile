PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
INSTALL_PINNED := $(BIN)/pip install --only-binary :all: --constraint constraints.txt

# Only bundle, check-web and test need Node, because the built bundles are committed.
BUNDLES := $(CURDIR)/hardattn/views/bundles
NODE_INSTALLED := web/node_modules/.installed
ENTRY_POINTS := explorer.js controls.js editor.js corrections.js browser.js upload.js \
	check.js rules.js saved_explorer.js saved_browser.js exported.js
# esbuild writes file names into a bundle. Running it inside web keeps the folder out of them.
ESBUILD := cd web && npx --no -- esbuild $(ENTRY_POINTS) --bundle --format=esm --target=es2022 \
	--log-level=warning --banner:js='// Built by "make bundle". Edit the modules in web/.'

LIBRARY_TESTS := $(addprefix tests/,lattice models search answering alignment storage training) \
	tests/test_*.py

.PHONY: run test lint pytest quick lab manual install check-wheel bundle check-web

run: $(INSTALLED)
	$(BIN)/hardattn run

# With --jobs=2, the other checks run beside pytest, which takes longest.
test: lint pytest check-web manual

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

pytest: $(INSTALLED)
	$(BIN)/pytest -n 2

quick: lint
	$(BIN)/pytest -n auto -m "not slow" $(LIBRARY_TESTS)

manual: $(INSTALLED)
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning --conf-dir docs . site

bundle: $(NODE_INSTALLED)
	$(ESBUILD) --outdir="$(BUNDLES)"

check-web: $(NODE_INSTALLED)
	cd web && npx --no -- tsc
	cd web && npx --no -- eslint --max-warnings=0 *.js model
	cd web && npx --no -- depcruise *.js model
	@fresh=$$(mktemp -d) && trap 'rm -r "$$fresh"' EXIT && $(ESBUILD) --outdir="$$fresh" && \
	{ diff -rq "$$fresh" "$(BUNDLES)" || { echo 'The bundles are stale: run "make bundle".' >&2; false; }; }

check-wheel: $(INSTALLED)
	$(BIN)/python tests/check_wheel.py

lab: $(INSTALLED)
	$(BIN)/jupyter lab notebooks

install: $(INSTALLED)

# Where a pinned version has no wheel, pip chooses from the ranges in pyproject.toml. torch comes
# first and alone, so that it keeps its pin even where another package cannot. Without the
# trap, Ctrl-C would count as a missing wheel.
$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("hardattn needs Python 3.11 or newer: try make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@trap 'exit 130' INT; $(INSTALL_PINNED) torch && $(INSTALL_PINNED) --editable ".[dev]" || { \
	echo 'The versions in constraints.txt do not fit this machine. Trying the ranges in pyproject.toml.'; \
	$(BIN)/pip install --prefer-binary --editable ".[dev]"; }
	touch $@

$(NODE_INSTALLED): web/package.json web/package-lock.json
	@command -v npm >/dev/null || { echo 'This target needs Node 18.18 or newer, with npm.' >&2; false; }
	cd web && npm ci --include=dev
	touch $@
