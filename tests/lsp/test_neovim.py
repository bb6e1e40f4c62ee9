"""Headless Neovim, set up by the very snippet in the manual."""

import json
import os
import re
import subprocess
from pathlib import Path

from testkit.paths import ROOT
from tests.lsp.texts import ESSAY, OTHER_PASSAGE, PASSAGE, TAGGED, is_about


def test_open_paste_delete_hover_and_dismiss(built, program, daemon_env, tmp_path):
    manual = (ROOT / "docs/editors.md").read_text(encoding="utf-8")
    files = {
        "snippet.lua": re.search(r"```lua\n(.*?)```", manual, re.DOTALL)[1],
        "essay.txt": f"😀\x0c\u2028\n{ESSAY}".replace("\n", "\r\n"),
        "pasted.txt": f"😀 é 日本語 {OTHER_PASSAGE}",
        "hidden.txt": f"One{TAGGED} two",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content.encode())
    run = subprocess.run(
        [
            built(".tools/nvim/bin/nvim"),
            "--clean",
            "--headless",
            "-n",
            "-l",
            Path(__file__).with_name("neovim.lua"),
        ],
        cwd=tmp_path,
        env=os.environ
        | daemon_env
        | {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}", "XDG_STATE_HOME": str(tmp_path)},
        capture_output=True,
        encoding="utf-8",
        timeout=180,
        check=False,
    )
    assert run.returncode == 0, run.stderr
    seen = json.loads(run.stdout)
    assert seen["encoding"] == "utf-8"
    assert seen["opened"][0]["severity"] == "INFO"
    assert is_about(seen["opened"][0]["text"], PASSAGE)
    assert is_about(seen["pasted"][1]["text"], OTHER_PASSAGE)
    assert is_about(seen["deleted"][0]["text"], PASSAGE)
    assert "The model was involved" in " ".join(seen["hover"])
    assert seen["badge"] == "‹Invisible text›"
    assert is_about(seen["unnamed"][0]["text"], OTHER_PASSAGE)
