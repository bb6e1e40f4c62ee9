import hashlib
import json
import os
import subprocess
import sys

import pytest
from filelock import FileLock
from hypothesis import settings

from testkit.paths import REAL, ROOT, SHARED, make_home

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")

_DRIVEN = (
    "tests/page/",
    "tests/extension/",
    "tests/lsp/test_vscode",
    "tests/lsp/test_neovim",
    "tests/gateway/test_school_guide",
    "tests/members/test_behind_nginx",
)


def pytest_collection_modifyitems(items):
    """A test that steers a real browser or editor by keys and clicks can lose a race on a busy machine."""
    for item in items:
        if item.nodeid.startswith(_DRIVEN) and "test_installation.py" not in item.nodeid:
            item.add_marker(pytest.mark.flaky(reruns=1))


@pytest.fixture(scope="session", autouse=True)
def _never_the_users_home(tmp_path_factory):
    os.environ["WMLENS_HOME"] = str(make_home(tmp_path_factory.mktemp("home")))


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("WMLENS_HOME", str(make_home(tmp_path / "home")))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def real():
    """The folder of outside texts."""
    from tools.text_sets import SETS

    if absent := [texts.name for texts in SETS if not (REAL / f"{texts.name}.jsonl").exists()]:
        pytest.skip(
            f"`make texts` fetches the outside texts, which are not ours to ship: {', '.join(absent)}"
        )
    return REAL


@pytest.fixture(scope="session")
def cases():
    """The folder of files that came with reports of faults. They are not public, so nothing fetches them."""
    if not (SHARED / "cases").is_dir():
        pytest.skip("../shared/cases is absent: it holds files that are not ours to ship")
    return SHARED / "cases"


@pytest.fixture(scope="session")
def vector():
    return lambda name: json.loads((ROOT / f"tests/vectors/{name}.json").read_bytes())


@pytest.fixture(scope="session")
def essay():
    """The example's text, and the start and end of its marked paragraph."""
    text = (ROOT / "examples/essay.txt").read_text(encoding="utf-8")
    start = text.index("Public libraries offer")
    return text, start, text.index("\n", start)


@pytest.fixture(scope="session")
def wmlens():
    """Runs the real command in the repository's root."""

    def run(*arguments, stdin="", **env):
        command = [sys.executable, "-m", "wmlens", *map(str, arguments)]
        options = {"input": stdin, "cwd": ROOT, "env": os.environ | env, "encoding": "utf-8", "timeout": 300}
        return subprocess.run(command, capture_output=True, check=False, **options)

    return run


@pytest.fixture(scope="session")
def helper_folder():
    """A real export of the default model, made again only when the exporter changes."""
    sources = [*sorted((ROOT / "wmcore/helper/export").glob("*.*")), ROOT / "wmcore/helper/manifest.py"]
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    folder = ROOT / ".tools" / f"helper-{version}"
    folder.parent.mkdir(exist_ok=True)
    with FileLock(folder.parent / "helper.lock"):
        if not folder.is_dir():
            from wmcore.helper.installing import make
            from wmcore.helper.manifest import DEFAULT_MODEL
            from wmcore.helper.store import drafting

            with drafting(folder) as draft:
                make(DEFAULT_MODEL, draft)
    return folder
