# Each target sets up its own Python environment in $(VENV), with the versions in constraints.txt.
#
#   make run-all    (the demo)
#   make run-all JOB=paper UD=2.1 PARSER=maltparser ARGS="--only Tamil-TTB"
#   make run-all UD=latest CLUSTER=cluster/slurm.toml
#   make test    [ARGS="-k reader"]
#   make lint
#   make bench   [ONLY=reader]

PYTHON ?= python3
VENV ?= .venv
JOB ?= $(if $(UD),paper,demo)

BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

# Numba checks no bounds unless it is told to. These tests tell it to, and so compile for themselves.
CHECKED_TESTS = tests/treebank/test_arcs.py tests/treebank/test_faults.py \
	tests/treebank/test_dialects.py tests/treebank/test_measures.py tests/evaluation/test_official.py \
	tests/systems/test_contract.py tests/bias/test_walks.py tests/parsers/test_builtin.py \
	tests/parsers/test_mst_kernels.py tests/parsers/test_perceptron.py tests/parsers/test_tagger.py \
	tests/studies/test_specialists.py
# Meanwhile these compile the usual kernels in one process, so that the rest find them compiled.
FIRST_TESTS = tests/bias/test_exact.py tests/systems/test_costs.py tests/parsers/test_tokeniser.py \
	tests/studies/test_answer.py tests/studies/test_audit.py
# Many tests wait for a cluster or a browser, so three processes keep two cores busy.
# More threads in each would only wait for one another.
PYTEST = POLARS_MAX_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadgroup

# The shell reads these from its environment, so that a path with spaces or quotes stays whole.
export JOB UD PARSER CLUSTER ONLY

.PHONY: run-all test checked first lint bench

run-all: $(VENV)/.run
	@exec $(BIN)/arcbias run "$$JOB" $${UD:+--treebanks "$$UD"} $${PARSER:+--parser "$$PARSER"} \
		$${CLUSTER:+--cluster "$$CLUSTER"} $(ARGS)

test: $(VENV)/.dev
ifdef ARGS
	$(PYTEST) $(ARGS)
else
	@$(MAKE) --no-print-directory --jobs 2 checked first
	$(PYTEST) $(addprefix --ignore=,$(CHECKED_TESTS) $(FIRST_TESTS))
endif

checked:
	NUMBA_BOUNDSCHECK=1 NUMBA_OPT=1 $(BIN)/pytest --quiet -p no:cacheprovider $(CHECKED_TESTS)

first:
	$(BIN)/pytest --quiet -p no:cacheprovider $(FIRST_TESTS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/$(if $(findstring neural,$(ONLY)),.neural,.dev)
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

$(VENV)/.neural: $(VENV)/.dev
	$(INSTALL) --editable '.[neural]'
	@touch $@
