# Set-up for the language server's tests and the VS Code extension. Paths start at the repository's root.

VSCODE := lsp/vscode
VSIX := $(VSCODE)/wmlens.vsix

.PHONY: lsp-setup vsix

lsp-setup: vsix .tools/nvim/.installed .tools/code-server/.installed

vsix: $(VSIX)

$(VSCODE)/node_modules/.package-lock.json: $(VSCODE)/package-lock.json
	cd $(VSCODE) && npm ci --no-audit --no-fund --ignore-scripts

$(VSIX): $(VSCODE)/node_modules/.package-lock.json $(VSCODE)/package.json $(VSCODE)/README.md \
		$(wildcard $(VSCODE)/src/* $(VSCODE)/walkthrough/*)
	cd $(VSCODE) && npm run --silent package
