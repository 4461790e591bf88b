# Every target does the set-up that it needs. Choose the interpreter with `make report PYTHON=python3.12`.
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
PIN := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 \
	--fork-strategy fewest --no-header --no-annotate

# Only Homebrew's own Python looks in Homebrew's folder for Pango.
ifeq ($(shell uname),Darwin)
WITH_PANGO := DYLD_FALLBACK_LIBRARY_PATH="$(shell brew --prefix 2>/dev/null)/lib:/usr/local/lib:/usr/lib"
endif

# Without cached bytecode, each process that a test starts would compile the package again.
PYTEST := $(WITH_PANGO) PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal

.PHONY: report test quick thorough snapshots lint bench check-exports check-mlflow reference pins

report: .venv/installed-runtime
	@sh scripts/system_packages.sh pango
	$(WITH_PANGO) $(BIN)/reportgen run configs/screening.yaml

test: .venv/installed-dev
	@sh scripts/system_packages.sh pango cjk-font poppler chromium
	$(PYTEST)

# Leaves out the tests that start a browser, a server or another process.
quick: .venv/installed-dev
	$(PYTEST) -m "not slow"

# The costliest tests on random studies try four times as many.
thorough:
	ALL_SEEDS=1 $(MAKE) test

snapshots: .venv/installed-dev
	UPDATE_SNAPSHOTS=1 $(BIN)/pytest -q tests/test_snapshots.py

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Takes about 15 minutes and 6 GB of disk. `make bench BENCH=--help` shows how to run a part.
bench: .venv/installed-runtime
	$(BIN)/python benchmarks/speed.py $(BENCH)

# Apart from CI, because it needs veraPDF, LibreOffice, TeX and actionlint. The script says how to get them.
check-exports: .venv/installed-runtime
	$(WITH_PANGO) sh scripts/check_exports.sh $(CONFIGS)

# Apart from CI, and in an environment of its own, because MLflow is large and has its own pins.
check-mlflow: .venv-mlflow/installed
	.venv-mlflow/bin/python scripts/check_mlflow.py

reference: .venv/installed-runtime
	$(BIN)/python scripts/write_reference.py

# Brings the pins into line with pyproject.toml. `make pins UPGRADE=1` also takes the newest versions.
pins: | $(BIN)/pip
	$(PIP) uv
	$(PIN) $(if $(UPGRADE),--upgrade) --all-extras --output-file requirements-dev.txt
	$(PIN) --constraint requirements-dev.txt --output-file requirements.txt

# pip arrives last, so a half-made environment is made again.
$(BIN)/pip:
	@PYTHON="$(PYTHON)" sh scripts/make_venv.sh

.venv/installed-runtime: requirements.txt pyproject.toml | $(BIN)/pip
	@echo "Installing the pinned libraries into .venv; the first time takes about a minute."
	$(PIP) --no-deps $(COMPILE) --requirement requirements.txt
	$(PIP) --no-deps --editable .
	@touch $@

# The tests import few of the libraries' modules, and compiling them all would take most of the time.
.venv/installed-dev: COMPILE := --no-compile
.venv/installed-dev: requirements-dev.txt .venv/installed-runtime
	$(PIP) --no-deps $(COMPILE) --requirement requirements-dev.txt
	@touch $@

.venv-mlflow/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m venv .venv-mlflow
	.venv-mlflow/bin/pip install --quiet --disable-pip-version-check --no-compile mlflow --editable .
	@touch $@
