# Each target sets up its own Python environment in $(VENV), with the versions in constraints.txt.
#
#   make run-all    (the demo)
#   make run-all JOB=paper UD=2.1 PARSER=maltparser ARGS="--only Tamil-TTB"
#   make run-all UD=latest CLUSTER=cluster/slurm.toml
#   make test    [ARGS="-k reader"]
#   make test-all
#   make lint
#   make docs
#   make bench   [ONLY=reader]

PYTHON ?= python3
VENV ?= .venv
JOB ?= $(if $(UD),paper,demo)

BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

# Many slow tests wait for a cluster or a browser, so it takes three processes to keep two cores busy.
# More threads in each would only wait for one another. Numba checks no bounds unless it is told to.
# With those limits, malloc keeps freed memory, which the system would have to map again.
PYTEST = POLARS_MAX_THREADS=1 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 NUMBA_BOUNDSCHECK=1 \
	MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TRIM_THRESHOLD_=134217728 \
	$(BIN)/pytest --dist loadgroup --no-loadscope-reorder

# The shell reads these from its environment, so that a path with spaces or quotes stays whole.
export JOB UD PARSER CLUSTER ONLY

.PHONY: run-all test test-all lint docs bench

run-all: $(VENV)/.run
	@exec $(BIN)/arcbias run "$$JOB" $${UD:+--treebanks "$$UD"} $${PARSER:+--parser "$$PARSER"} \
		$${CLUSTER:+--cluster "$$CLUSTER"} $(ARGS)

test: $(VENV)/.dev
	$(PYTEST) --numprocesses 2 -m "not slow" $(ARGS)

test-all: test
	$(PYTEST) --numprocesses 3 -m slow $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.docs
	@PATH="$(abspath $(BIN)):$$PATH" zensical build --clean --strict
	@echo "The manual is site/index.html"

bench: $(VENV)/$(if $(findstring pipeline,$(ONLY)),.peers,$(if $(findstring neural,$(ONLY))$(findstring encodings,$(ONLY)),.neural,.dev))
	@$(BIN)/python -m tests.benchmarks $$ONLY

$(VENV)/.run: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("arcbias needs Python 3.11 or later: pass PYTHON=python3.11")'
	@echo "Installing arcbias into $(VENV)" >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@$(INSTALL) --editable . >&2
	@touch $@

$(VENV)/.dev: $(VENV)/.run
	$(INSTALL) --editable '.[test,lint]'
	@touch $@

$(VENV)/.docs: $(VENV)/.run
	$(INSTALL) --editable '.[docs]'
	@touch $@

$(VENV)/.neural: $(VENV)/.dev
	$(INSTALL) --editable '.[neural]'
	@touch $@

$(VENV)/.peers: $(VENV)/.neural
	$(INSTALL) --editable '.[peers]'
	@touch $@
