"""These tests run on Windows only. `make test-windows` runs them under Wine, without the other tests' fixtures."""

import os
import shutil
import subprocess
import sys

import pytest

from testkit.paths import ROOT, TOKENIZERS

collect_ignore_glob = [] if sys.platform == "win32" else ["test_*.py"]


@pytest.fixture(scope="module")
def account(tmp_path_factory):
    """The folder of a user whose name is not in ASCII, with the example's key. It is the working folder too."""
    folder = tmp_path_factory.mktemp("users") / "Zoë Ōta"
    shutil.copytree(ROOT / "examples", folder, copy_function=shutil.copyfile)  # Wine 8 cannot run `copy2`.
    shutil.copytree(TOKENIZERS, folder / "lens/cache/tokenizers", copy_function=shutil.copyfile)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WMLENS_HOME", str(folder / "lens"))
        patch.setenv("WMLENS_CATALOGUE", "off")
        patch.chdir(folder)
        run("keys", "add", "key.json")
        yield folder
        run("stop")


def run(*arguments, status=0):
    command = [sys.executable, "-m", "wmlens", *map(os.fspath, arguments)]
    ran = subprocess.run(command, input=b"", capture_output=True, timeout=600)
    assert ran.returncode == status, (ran.stdout + ran.stderr).decode(errors="replace")
    return ran.stdout.decode()


@pytest.fixture
def wmlens(account):
    """Runs the installed command, and gives what it printed."""
    return run
