PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q -n auto --dist worksteal

.PHONY: demo test test-slow test-bounds test-interop lint benchmark gallery figures

demo: .venv/.test
	$(BIN)/rl-book train WindyGrid-v0 --agent Sarsa --decay --gif demo.gif

test: .venv/.test
	$(PYTEST) -m "not slow" --ignore tests/robustness

test-slow: .venv/.test
	$(PYTEST) -m slow

# The tests of bad input, where an index out of bounds is an error and not a silent write.
test-bounds: .venv/.test
	NUMBA_BOUNDSCHECK=1 $(PYTEST) tests/robustness

test-interop: .venv/.test .venv/.interop
	$(BIN)/pytest -q tests/interop

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.peers
	$(BIN)/python -m benchmarks --write

gallery: .venv/.test
	$(BIN)/python docs/make_gallery.py

figures: .venv/.test
	$(BIN)/rl-book figure all --out figures
	$(BIN)/python docs/make_figures.py figures

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# One stamp per extra, so that pip runs again only when the requirements change.
.venv/.%: pyproject.toml setup.cfg | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
