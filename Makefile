PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test check bench

install: .venv/installed

run: install
	$(BIN)/python manage.py serve $(ARGS)

test: install .venv/installed-dev
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal $(ARGS)

check: install .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

bench: install .venv/installed-bench
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Brierpatch needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --disable-pip-version-check -r requirements.txt
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/pip install --disable-pip-version-check --quiet -r requirements-dev.txt
	touch $@

# The WOMAC authors' package is only what the benchmark compares with. It declares Python 3.12 but runs on 3.11.
.venv/installed-bench: .venv/installed-dev
	$(BIN)/pip install --disable-pip-version-check --quiet pandas omegaconf tqdm
	$(BIN)/pip install --disable-pip-version-check --quiet --ignore-requires-python --no-deps womac==0.1.1
	touch $@
