"""Nothing that the user has is lost when a command saves a file."""

import os
import pty
import resource
import subprocess
import sys

import pytest

from testkit.paths import ROOT

CHECK = ("check", "--key", "examples/key.json", "examples/essay.txt")
COMMAND = [sys.executable, "-m", "wmlens", *CHECK]


@pytest.fixture(params=["--csv", "--report"])
def annotated(request, tmp_path, wmlens):
    """An option, and its earlier output with the user's notes in it."""
    (folder := tmp_path / "saved").mkdir()
    assert wmlens(*CHECK, request.param, folder / "out").returncode == 0
    with (folder / "out").open("ab") as file:
        file.write(b"spoke to her on Monday")
    return request.param, folder / "out"


def test_an_earlier_output_is_replaced_only_on_the_users_word(annotated, wmlens):
    option, path = annotated
    refused = wmlens(*CHECK, option, path)
    assert refused.returncode == 2 and "--replace" in refused.stderr and b"Monday" in path.read_bytes()
    path.chmod(0o640)
    assert wmlens(*CHECK, option, path, "--replace").returncode == 0
    assert b"Monday" not in path.read_bytes() and path.stat().st_mode & 0o777 == 0o640


def test_a_terminal_is_asked(tmp_path):
    for answer, kept in (b"n\n", True), (b"y\n", False):
        (path := tmp_path / "class.csv").write_text("notes")
        keyboard, terminal = pty.openpty()
        os.write(keyboard, answer)
        subprocess.run([*COMMAND, "--csv", path], cwd=ROOT, stdin=terminal, stderr=terminal, check=False)
        assert b"exists already. Replace it" in os.read(keyboard, 4096)
        assert (path.read_bytes() == b"notes") == kept
        os.close(keyboard), os.close(terminal)


def test_a_write_that_fails_leaves_the_old_file_whole(annotated):
    option, path = annotated
    before = path.read_bytes()
    result = subprocess.run(
        [*COMMAND, option, path, "--replace"],
        cwd=ROOT,
        capture_output=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert result.returncode == 2 and b"could not be written" in result.stderr
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]
