"""Adds the VS Code extension to an editor, and takes it away, through the editor's own command."""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path

from wmcore.errors import WmlensError

_EXTENSION = "wmlens.wmlens"
_EDITORS = ("code", "code-insiders", "codium", "cursor", "code-server")
_MAC_COMMANDS = "Applications/Visual Studio Code.app/Contents/Resources/app/bin"
"""On macOS, VS Code does not put its command in PATH unless the user asks."""
_SECONDS = 180


def find_editor(named: str | None) -> Path:
    """`named` is a command or its path. Without it, the first of the usual editors that is installed."""
    folders = [*os.get_exec_path(), *(str(top / _MAC_COMMANDS) for top in (Path("/"), Path.home()))]
    for name in [named] if named else _EDITORS:
        if found := shutil.which(name, path=os.pathsep.join(folders)):
            return Path(found)
    cure = "Install it, or give the full path of its command with --editor."
    raise WmlensError(f"{named or 'VS Code'} was not found", cure)


def find_package(given: Path | None) -> Path:
    """A release's wheel carries the .vsix file, and a checkout has one after `make vsix`."""
    here = Path(__file__).parent
    usual = [here / "wmlens.vsix", here.parents[2] / "lsp/vscode/wmlens.vsix"]
    if not (package := given or next(filter(Path.is_file, usual), None)):
        raise WmlensError(
            "this copy of Watermark Lens was not installed from a release, so it lacks the VS Code extension",
            "Download the .vsix file of a release, and run `wmlens install vscode FILE`.",
        )
    if package.suffix != ".vsix" or not zipfile.is_zipfile(package):
        raise WmlensError(f"{package} is not a whole .vsix file", "Download it from the release again.")
    return package.absolute()


def install(editor: Path, package: Path) -> None:
    _run(editor, "--install-extension", str(package), "--force")
    # Some editors report a failure in words only.
    if not _has_it(editor):
        raise WmlensError(f"{editor} did not install the extension", "It needs VS Code 1.106 or later.")


def uninstall(editor: Path) -> bool:
    """Whether the editor had it."""
    if had := _has_it(editor):
        _run(editor, "--uninstall-extension", _EXTENSION)
    return had


def _has_it(editor: Path) -> bool:
    return _EXTENSION in _run(editor, "--list-extensions").lower().split()


def _run(editor: Path, *arguments: str) -> str:
    try:
        ran = subprocess.run(
            [editor, *arguments], stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise WmlensError(f"{editor} did not answer", "Close the editor, and try again.") from None
    if ran.returncode:
        said = " ".join((ran.stderr or ran.stdout).decode(errors="replace").split())[:300]
        raise WmlensError(f"{editor} failed ({said})", "Bring the editor up to date, and try again.")
    return ran.stdout.decode(errors="replace")
