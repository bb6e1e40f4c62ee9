import json
import sys
from pathlib import Path

import pytest

from testkit.daemon import home_with_keys, serving
from testkit.paths import ROOT
from tests.lsp.texts import OTHER_KEY


@pytest.fixture(scope="package")
def daemon_env(tmp_path_factory):
    """The environment in which `wmlens lsp` finds a running daemon with the two keys."""
    home = home_with_keys(tmp_path_factory.mktemp("editor"))
    (home / "keys/other.json").write_text(json.dumps(OTHER_KEY))
    with serving(home):
        yield {"WMLENS_HOME": str(home), "WMLENS_CATALOGUE": "off"}


@pytest.fixture(scope="session")
def program():
    return Path(sys.executable).with_name("wmlens")


@pytest.fixture(scope="session")
def built():
    def path(name):
        assert (ROOT / name).exists(), f"{name} is missing: run `make lsp-setup`"
        return ROOT / name

    return path
