# `make example` and `make test` each do all their own set-up, in .venv/ and .tools/.

PYTHON := .venv/bin/python
PIP := $(PYTHON) -m pip install --quiet --disable-pip-version-check
# Each program that the tests drive, with the Debian package that holds it.
PROGRAMS := chromium:chromium firefox-esr:firefox-esr Xvfb:xvfb xauth:xauth xdotool:xdotool npm:npm \
	pdftotext:poppler-utils soffice:libreoffice-writer desktop-file-validate:desktop-file-utils openssl:openssl

.PHONY: example test setup programs lint api-types bench

example: .venv/.product
	.venv/bin/wmlens check --key examples/key.json examples/essay.txt

# The example runs first, so that on a fresh machine it runs without torch.
# Tests that steer real browsers and editors by keys and clicks can lose a race on a busy machine.
test: example lint
	$(PYTHON) -m pytest --numprocesses 2 --dist loadfile --reruns 1

lint: setup extension-lint api-types
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy
	.venv/bin/lint-imports
	npm run --silent lint
	npm run --silent types

# The types that the page and the browser extension are checked against.
api-types: .venv/.dev node_modules/.package-lock.json
	mkdir -p dist
	$(PYTHON) -m tools.openapi > dist/openapi.json
	node_modules/.bin/openapi-typescript dist/openapi.json --output dist/openapi.d.ts

bench: .venv/.dev
	$(PYTHON) -m bench $(NAMES)

setup: programs .venv/.dev node_modules/.package-lock.json lsp-setup extension-setup

$(PYTHON):
	python3 -m venv .venv

.venv/.product: pyproject.toml | $(PYTHON)
	$(PIP) --editable '.[c2pa]'
	touch $@

.venv/.dev: pyproject.toml | $(PYTHON)
	$(PIP) torch==2.13.0
	$(PIP) --editable '.[c2pa,lab,dev]'
	touch $@ .venv/.product

node_modules/.package-lock.json: package-lock.json
	npm ci --loglevel error

programs:
	@missing=$$(for p in $(PROGRAMS); do command -v $${p%:*} >/dev/null || echo $${p#*:}; done); \
	[ -z "$$missing" ] || { \
		command -v apt-get >/dev/null || { echo "The tests need these packages:" $$missing >&2; exit 1; }; \
		sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
		$$sudo apt-get update -qq && \
		$$sudo env DEBIAN_FRONTEND=noninteractive \
			apt-get install -qq --yes --no-install-recommends $$missing fonts-dejavu-core; }

include lsp/setup.mk extension/setup.mk
