"""Finds what keeps the extension from reaching the daemon."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from wmcore.errors import WmlensError
from wmlens.install.browser import assembly, installation
from wmlens.install.browser.registration import Registration, script_path
from wmserver.browser import host
from wmserver.version import extension_version

REINSTALL = "Run `wmlens install browser`."
_HOST_SECONDS = 60


def faults(registrations: list[Registration]) -> Iterator[WmlensError]:
    for registration in registrations:
        if not registration.is_in_place():
            yield WmlensError(
                f"{registration.browser.title} is not told where this installation's host is: "
                f"{registration.manifest} is missing, or was changed",
                REINSTALL,
            )
    for family in sorted({registration.browser.family for registration in registrations}):
        place = installation.extension_folder(family)
        if not all(_holds(place / name, content) for name, content in assembly.files(family).items()):
            yield WmlensError(
                f"The extension in {place} is incomplete, or from another version",
                f"{REINSTALL} Then reload the extension in the browser.",
            )
    if fault := _host_fault():
        yield fault


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _host_fault() -> WmlensError | None:
    """Runs the host as a browser does, which starts the daemon."""
    script = script_path(sys.platform)
    try:
        ran = subprocess.run(
            [script], input=host.framed({}), capture_output=True, timeout=_HOST_SECONDS, check=True
        )
        reply = host.unframed(ran.stdout)
    except (OSError, subprocess.SubprocessError, ValueError):
        return WmlensError(f"The host {script} does not run, perhaps because Python was moved", REINSTALL)
    if "error" in reply:
        return WmlensError("The host cannot start the daemon", reply["error"])
    if reply["version"] != extension_version():
        return WmlensError(f"The host {script} belongs to version {reply['version']}", REINSTALL)
    return None
