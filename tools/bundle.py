"""Bundles the browser extension's content scripts with esbuild. The result is committed, so installs need no Node."""

import subprocess
from pathlib import Path

from wmlens.install.browser.assembly import bundle_heading

ROOT = Path(__file__).parents[1]


def bundled() -> bytes:
    options = ["--bundle", "--format=iife", "--minify-whitespace", "--log-level=warning"]
    command = [str(ROOT / "node_modules/.bin/esbuild"), "extension/src/content/main.js", *options]
    script = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
    return bundle_heading().encode() + script


if __name__ == "__main__":
    (ROOT / "extension/bundled/content.js").write_bytes(bundled())
