export PYTHON ?= python$(file < .python-version)
BIN := .venv/bin
COMPILED := $(shell find src -name '_[a-z]*.py' -o -name '*.pxd')
export PATH := $(CURDIR)/$(BIN):$(CURDIR)/.tools/bin:$(PATH)

.PHONY: install demo galaxy test lint test-platforms clean

install: .venv/.installed
	$(BIN)/python -m compileall -q src  # an editable install has no bytecode, which doubles each start

.venv/.installed: pyproject.toml bigwig-requirements.txt setup.py $(COMPILED)
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]' --requirement bigwig-requirements.txt
	touch $@

demo: install
	$(BIN)/clonesmith demo --outdir demo

galaxy: install
	galaxy_tools/local/install.sh
	$(BIN)/python galaxy_tools/local/serve.py --port $(or $(PORT),8080)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint
	$(BIN)/pytest -q -n auto --ignore tests/platforms

test-platforms: install
	printf '%s\n' tests/platforms/install/*.sh | xargs -n 1 -P 2 env
	$(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder --durations 15 tests/platforms

clean:
	rm -rf .venv .tools build demo
	find src -name '*.so' -delete
