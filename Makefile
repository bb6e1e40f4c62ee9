# Every target does its own set-up, in .venv/ and .tools/.

PYTHON := .venv/bin/python
PIP := $(PYTHON) -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# Each program that the tests drive, with the Debian package that holds it.
PROGRAMS := chromium:chromium firefox-esr:firefox-esr Xvfb:xvfb xauth:xauth xdotool:xdotool npm:npm \
	pdftotext:poppler-utils soffice:libreoffice-writer desktop-file-validate:desktop-file-utils openssl:openssl \
	nginx:nginx-light
# The programs that come from conda-forge, each into .tools/NAME.
CONDA_TOOLS := nvim code-server geckodriver ollama llama.cpp
.tools/nvim/.installed: CONDA_PACKAGE := nvim>=0.11
.tools/code-server/.installed: CONDA_PACKAGE := code-server>=4.106
.tools/geckodriver/.installed: CONDA_PACKAGE := geckodriver
.tools/ollama/.installed: CONDA_PACKAGE := ollama=0.24.*=cpu*
.tools/llama.cpp/.installed: CONDA_PACKAGE := llama.cpp=9222=cpu*

.PHONY: example test test-windows lint api-types texts bench release lock setup programs tokenizer-copies

example: .venv/.product
	.venv/bin/wmlens check --key examples/key.json examples/essay.txt

# The example runs first, so that on a fresh machine it runs without torch.
test: example lint
	$(PYTHON) -m pytest --numprocesses 2 --dist loadfile

# Installs the package for Windows' Python, and uses it under Wine.
test-windows: PROGRAMS := wine:wine wine:wine64 x86_64-w64-mingw32-ld:binutils-mingw-w64-x86-64
test-windows: example .venv/.dev
	$(install-programs)
	tools/windows.sh setup
	tools/windows.sh python -m pytest --confcutdir tests/windows -p no:cacheprovider tests/windows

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

# Fetches the public texts that the benchmarks and some tests read, into .tools/texts.
texts: PROGRAMS := git:git npm:npm
texts: .venv/.dev
	$(install-programs)
	$(PYTHON) -m tools.texts

bench: .venv/.dev
	$(PYTHON) -m bench $(NAMES)

# The wheel, which carries both extensions, the .vsix, and the archives for the browsers' stores.
RELEASE := dist/release
release: .venv/.dev vsix
	rm -f $(RELEASE)/wmlens-* $(RELEASE)/watermark-lens-*
	WMLENS_RELEASE_VSIX=$(VSIX) $(PYTHON) -m hatchling build --target wheel --directory $(RELEASE)
	cp $(VSIX) $(RELEASE)/wmlens-$$($(PYTHON) -m hatchling version).vsix
	$(PYTHON) -m wmlens.install.browser $(RELEASE)

# Pins what pyproject.toml now asks for, and keeps the other pins. `make lock UPGRADE=--upgrade` renews them.
lock:
	echo torch==2.13.0 | .venv/bin/uv pip compile pyproject.toml --constraints - --all-extras --universal $(UPGRADE) \
		--python-version 3.11 --quiet --no-annotate --custom-compile-command "make lock" --output-file constraints.txt

setup: programs .venv/.dev node_modules/.package-lock.json $(CONDA_TOOLS:%=.tools/%/.installed) \
	tokenizer-copies lsp-setup extension-setup

$(PYTHON):
	python3 -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(PYTHON)
	$(PIP) --editable '.[c2pa]'
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(PYTHON)
	$(PIP) torch==2.13.0
	$(PIP) --editable '.[c2pa,lab,dev]'
	touch $@ .venv/.product

node_modules/.package-lock.json: package-lock.json
	npm ci --loglevel error

tokenizer-copies: programs .venv/.dev
	$(PYTHON) -m testkit.tokenizer_copies

.tools/%/.installed:
	@command -v micromamba >/dev/null || { \
		echo "micromamba is missing. The tests need it to install $(CONDA_PACKAGE) from conda-forge." >&2; \
		echo "Install it (https://mamba.readthedocs.io), and run this again." >&2; exit 1; }
	rm -rf $(@D)
	micromamba create --quiet --yes --prefix "$(CURDIR)/$(@D)" --override-channels --channel conda-forge "$(CONDA_PACKAGE)"
	touch $@

programs:
	$(install-programs)

define install-programs
	@missing=$$(for p in $(PROGRAMS); do PATH=$$PATH:/usr/sbin command -v $${p%:*} >/dev/null || echo $${p#*:}; done); \
	[ -z "$$missing" ] || { \
		command -v apt-get >/dev/null || { echo "The tests need these packages:" $$missing >&2; exit 1; }; \
		sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
		$$sudo apt-get update -qq && \
		$$sudo env DEBIAN_FRONTEND=noninteractive \
			apt-get install -qq --yes --no-install-recommends $$missing fonts-dejavu-core; }
endef

include lsp/setup.mk extension/setup.mk
