"""The library away from this checkout: on a cluster, installed from git, and as a release."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor

from distributed import Client
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from uv import find_uv_bin

from examples.corpus import check_corpus
from testkit.paths import ROOT
from wmcore import Checker

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
UV = find_uv_bin()
PLATFORMS = (
    "x86_64-pc-windows-msvc",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
)
PURE_PYTHON_WITHOUT_WHEELS = {"pylatexenc", "srt"}


def test_the_dask_recipe_gives_the_same_reports_on_two_workers(essay, tmp_path):
    checker, texts = Checker(["examples/key.json"]), [essay[0][cut:] for cut in range(0, 2400, 200)]
    for part in range(4):
        rows = [json.dumps({"text": text}) + "\n" for text in texts[3 * part : 3 * part + 3]]
        (tmp_path / f"{part}.jsonl").write_text("".join(rows))
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as cluster:
        check_corpus(checker, f"{tmp_path}/*.jsonl", f"{tmp_path}/out/*.jsonl")
        assert all(cluster.run(lambda: "wmcore.checker" in sys.modules).values())
    lines = [line for file in sorted((tmp_path / "out").iterdir()) for line in file.read_text().splitlines()]
    assert lines == [checker.check(text).model_dump_json() for text in texts]


def test_one_line_installs_it_from_git_without_node_or_torch(tmp_path):
    source = tmp_path / "repository"
    listed = subprocess.check_output(
        ["git", "ls-files", "-z", "-co", "--exclude-standard"], cwd=ROOT, text=True
    )
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / name, source / name)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "Today"]):
        subprocess.run(["git", *step], cwd=source, check=True, capture_output=True)

    (tmp_path / "bin").mkdir()
    for absent in ("node", "npm", "npx"):
        (tmp_path / "bin" / absent).symlink_to(shutil.which("false"))
    places = {
        "UV_TOOL_DIR": tmp_path / "tools",
        "UV_TOOL_BIN_DIR": tmp_path / "bin",
        "PATH": f"{tmp_path}/bin:{os.defpath}",
    }
    environment = (
        os.environ | {name: str(place) for name, place in places.items()} | {"WMLENS_CATALOGUE": "off"}
    )

    def run(*command):
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    installing = run(
        UV, "tool", "install", "--python", sys.executable, f"wmlens[c2pa] @ git+{source.as_uri()}"
    )
    assert installing.returncode == 0, installing.stderr
    assert "torch" not in installing.stderr
    checked = run(
        "wmlens",
        "check",
        "--fail-if-found",
        "--key",
        source / "examples/key.json",
        source / "examples/essay.txt",
    )
    assert (checked.returncode, checked.stderr) == (1, "")
    assert run("wmlens", "install", "vscode").stderr.count("a release") == 2

    installed = next((tmp_path / "tools/wmlens/lib").glob("*/site-packages"))
    packages = [
        source / folder for folder in PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    ]
    wanted = [file.relative_to(package.parent) for package in packages for file in package.rglob("*")]
    assert [file for file in wanted if not (installed / file).exists()] == []
    assert run(tmp_path / "tools/wmlens/bin/python", "-m", "wmlens.install.browser", "stores").returncode == 0


def claimed():
    """Every platform and version of Python that the README names. onnxruntime left Intel Macs at Python 3.13."""
    allowed = SpecifierSet(PROJECT["project"]["requires-python"])
    pairs = itertools.product(PLATFORMS, allowed.filter(f"3.{minor}" for minor in range(30)))
    return [pair for pair in pairs if pair != ("x86_64-apple-darwin", "3.14")]


def built_from_source(platform, version):
    """It resolves as an installer does, which takes the newest version even if that has no wheel."""
    command = [UV, "pip", "compile", "pyproject.toml", "--extra", "c2pa", "--extra", "parquet", "--quiet"]
    command += ["--python-platform", platform, "--python-version", version, "--format", "pylock.toml"]
    oldest_mac = {"MACOSX_DEPLOYMENT_TARGET": "14.0" if version == "3.14" else "13.0"}
    chosen = tomllib.loads(subprocess.check_output(command, cwd=ROOT, env=os.environ | oldest_mac, text=True))
    return {package["name"] for package in chosen["packages"] if not package.get("wheels")}


def test_no_install_needs_a_compiler():
    with ThreadPoolExecutor(8) as pool:  # Nearly all of the time is spent waiting for the index.
        built = dict(zip(claimed(), pool.map(lambda pair: built_from_source(*pair), claimed()), strict=True))
    assert (
        len(built) > 10
        and [pair for pair, names in built.items() if names - PURE_PYTHON_WITHOUT_WHEELS] == []
    )


def test_the_lock_pins_all_that_the_project_asks_for():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert not any(pin.url for pin in pins)
    here = {pin.name: next(iter(pin.specifier)).version for pin in pins if applies(pin)}
    project = PROJECT["project"]
    for wanted in map(
        Requirement, itertools.chain(project["dependencies"], *project["optional-dependencies"].values())
    ):
        if applies(wanted):
            pinned = here.get(canonicalize_name(wanted.name))
            assert pinned and pinned in wanted.specifier, (
                f"{wanted} is not in constraints.txt: run `make lock`"
            )


def applies(requirement):
    return requirement.marker is None or requirement.marker.evaluate()


def test_a_release_installs_its_extension_into_vs_code(tmp_path):
    release = tmp_path / "release"
    subprocess.run(["make", "--old-file=.venv/.dev", "release", f"RELEASE={release}"], cwd=ROOT, check=True)
    assert sorted(file.suffix for file in release.iterdir()) == [".vsix", ".whl", ".zip", ".zip"]
    zipfile.ZipFile(next(release.glob("*.whl"))).extractall(tmp_path / "a/b/site")
    # The editor's launcher needs the Node that came with it, and a home of its own.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment |= {
        "HOME": str(tmp_path),
        "PYTHONPATH": str(tmp_path / "a/b/site"),
        "EXTENSIONS_GALLERY": "{}",
    }
    environment["PATH"] = os.pathsep.join([str(tmp_path), str(ROOT / ".tools/code-server/bin"), os.defpath])
    (tmp_path / "code").write_text(
        f'#!/bin/sh\nexec code-server --extensions-dir {tmp_path}/extensions "$@"\n'
    )
    (tmp_path / "code").chmod(0o755)

    def wmlens(*arguments):
        command = [sys.executable, "-P", "-m", "wmlens", *arguments]
        ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        return ran.stdout + ran.stderr

    assert "Added" in wmlens("install", "vscode")
    assert list(tmp_path.glob("extensions/wmlens.wmlens-*/dist/extension.js"))
    assert "Removed" in wmlens("uninstall", "vscode")
    assert "is not a whole .vsix" in wmlens("install", "vscode", next(release.glob("*.zip")))
