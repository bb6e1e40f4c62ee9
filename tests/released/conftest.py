import os
import shutil
import sys
from pathlib import Path

import pytest

from testkit.paths import ROOT, make_home

WRITTEN = Path(__file__).parent / "70f56b7"
"""What that release wrote, under tools/released_files.py. Never write it again with later code."""


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """A copy of the user's `home`, `account` and `work` folders, with this machine's paths put in."""
    root = shutil.copytree(WRITTEN, tmp_path / "stored")
    for path in filter(Path.is_file, root.rglob("*")):
        content = path.read_bytes().replace(b"@PYTHON@", os.fsencode(sys.executable))
        content = content.replace(b"@CODE@", os.fsencode(ROOT))
        path.write_bytes(content.replace(b"@ROOT@", os.fsencode(root)))
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("WMLENS_HOME", str(make_home(root / "home")))
    monkeypatch.setenv("WMLENS_CATALOGUE", "off")
    return root
