"""`python -m tests.lsp.screenshot` takes the picture of docs/editors.md."""

import io
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

from testkit.browser import chromium
from testkit.daemon import home_with_keys, serving, wait_for
from testkit.paths import ROOT
from tests.lsp.code_server import Window, code_server, write_settings
from tests.lsp.texts import ESSAY

_SETTINGS = {
    "security.workspace.trust.enabled": False,
    "breadcrumbs.enabled": False,
}


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "drafts").mkdir()
        (folder / "drafts/essay.md").write_text(f"# {ESSAY}", encoding="utf-8")
        env = {"WMLENS_HOME": str(home := home_with_keys(folder / "home")), "WMLENS_CATALOGUE": "off"}
        vsix = ROOT / "lsp/vscode/wmlens.vsix"
        with (
            serving(home),
            code_server(ROOT / ".tools/code-server", vsix, folder / "code", env, _SETTINGS) as url,
            chromium() as browser,
        ):
            program = str(Path(sys.executable).with_name("wmlens"))
            write_settings(folder / "code/Machine/settings.json", {"wmlens.path": program})
            window = Window(page := browser.new_page(viewport={"width": 1100, "height": 680}))
            page.set_default_timeout(120_000)
            page.goto(f"{url}?folder={folder / 'drafts'}")
            window.open("essay.md")
            wait_for(lambda: window.is_highlighted("lifelong"), 120)
            window.command("View: Toggle Primary Side Bar Visibility")
            time.sleep(2)
            window.command("Notifications: Clear All Notifications")
            page.mouse.move(*window.point_at("landscape"))
            window.hover.get_by_text("Insert a disclosure note").first.wait_for()
            time.sleep(1)
            picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(256, dither=0).save(ROOT / "docs/images/editor-vscode.png", optimize=True)


if __name__ == "__main__":
    main()
