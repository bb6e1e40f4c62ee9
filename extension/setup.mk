# The browser extension's tools and archives. Paths are from the repository's root.

EXTENSION_MODULES := extension/node_modules/.package-lock.json

.PHONY: extension-setup bundle extension extension-lint

extension-setup: .tools/geckodriver/.installed $(EXTENSION_MODULES)

$(EXTENSION_MODULES): extension/package-lock.json
	npm ci --prefix extension --loglevel error

# After any change in extension/src/content. Commit what it writes.
bundle: node_modules/.package-lock.json
	$(PYTHON) -m tools.bundle

extension:
	$(PYTHON) -m wmlens.install.browser dist

extension-lint: extension $(EXTENSION_MODULES)
	NO_UPDATE_NOTIFIER=1 extension/node_modules/.bin/web-ext lint --warnings-as-errors \
		--source-dir dist/watermark-lens-firefox.zip
