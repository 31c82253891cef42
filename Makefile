PYTHON ?= python3
BIN := .venv/bin

ifeq ($(OS),Windows_NT)
$(error On Windows, use WSL or the three commands in the README)
endif

.PHONY: install client run test quick check bench pictures

install: .venv/installed

run: install
	$(BIN)/python manage.py serve $(ARGS)

test: install .venv/installed-dev
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal $(ARGS)

# No browsers, servers or packaging.
quick: install .venv/installed-dev
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal -m "not heavy" $(ARGS)

# Without it, the one test of the real Metaculus client is skipped.
client: .venv/client/installed

check: install .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

bench: install .venv/installed-bench
	$(BIN)/python -m benchmarks $(ARGS)

pictures: install .venv/installed-dev
	$(BIN)/python -m tests.system.pictures

.venv/installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 14) and "Brierpatch needs Python 3.11 to 3.14. Try: make PYTHON=python3.12")'
	@$(PYTHON) -c 'import platform, sys; release, _, chip = platform.mac_ver(); sys.exit(bool(release) and (chip != "arm64" or int(release.split(".")[0]) < 14) and "On a Mac, the pinned PyTorch needs Apple silicon and macOS 14 or later. See the README.")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --disable-pip-version-check -r requirements.txt
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/pip install --disable-pip-version-check --quiet -r requirements-dev.txt
	touch $@

# The WOMAC authors' package is only what the benchmark compares with. It declares Python 3.12 but runs on 3.11.
.venv/installed-bench: .venv/installed-dev
	$(BIN)/pip install --disable-pip-version-check --quiet omegaconf tqdm
	$(BIN)/pip install --disable-pip-version-check --quiet --ignore-requires-python --no-deps womac==0.1.1
	touch $@

.venv/client/installed: tests/competitions/api/metaculus/client-requirements.txt | .venv/installed
	$(BIN)/python -m venv .venv/client
	.venv/client/bin/pip install --disable-pip-version-check --quiet --no-deps --no-compile -r $<
	touch $@
