# The browser extension's tools and archives. Paths are from the repository's root.

PYTHON ?= .venv/bin/python
GECKODRIVER := .tools/geckodriver/bin/geckodriver
EXTENSION_MODULES := extension/node_modules/.package-lock.json

.PHONY: extension-setup extension extension-lint

extension-setup: $(GECKODRIVER) $(EXTENSION_MODULES)

$(GECKODRIVER):
	rm -rf .tools/geckodriver
	micromamba create --quiet --yes --prefix $(CURDIR)/.tools/geckodriver --channel conda-forge geckodriver

$(EXTENSION_MODULES): extension/package-lock.json
	npm ci --prefix extension --loglevel error

extension:
	$(PYTHON) -m wmlens.install.browser dist

extension-lint: extension $(EXTENSION_MODULES)
	NO_UPDATE_NOTIFIER=1 extension/node_modules/.bin/web-ext lint --warnings-as-errors \
		--source-dir dist/watermark-lens-firefox.zip
