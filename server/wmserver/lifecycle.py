"""Finding, starting and stopping the user's one daemon."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from typing import Any

from wmcore.errors import WmlensError
from wmcore.home import state_dir
from wmserver.link import BROKEN, Link
from wmserver.state import Address, forget_address, lock_path, log_path, make_state_dir, read_address

_START_SECONDS = 40
_STOP_SECONDS = 5
_POLL_SECONDS = 0.02
_LOG_BYTES = 1_000_000


def find() -> Link | None:
    """A link to the daemon, if one answers. The caller closes it."""
    address = read_address()
    return Link.to(address) if address else None


def connect() -> Link:
    """A link to an up-to-date daemon, which is started if need be. The caller closes it."""
    return _current() or _start()


def ensure() -> Address:
    """The port and token of an up-to-date daemon, which is started if need be."""
    with closing(connect()) as link:
        return link.address


def is_running() -> bool:
    """Whether a daemon lives, even one that is still starting or no longer answers."""
    from filelock import FileLock, Timeout

    if not lock_path().exists():
        return False
    try:
        with FileLock(lock_path(), timeout=0):
            return False
    except Timeout:
        return True


def stop() -> bool:
    """Stop the daemon, by force if it does not answer. False if none was running."""
    if link := find():
        with closing(link), suppress(*BROKEN):
            link.call("POST", "/v1/stop")
        if _has_ended():
            return True
    elif _has_ended(within=0.2):
        return False
    # A daemon deletes its predecessor's address as it takes the lock, so this pid is the holder's.
    if address := read_address():
        with suppress(OSError):  # It may just have ended, which Windows calls a bad parameter.
            os.kill(address.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    if not _has_ended():
        raise WmlensError("The daemon could not be stopped", "Try again in a moment.")
    forget_address()
    return True


def _has_ended(within: float = _STOP_SECONDS) -> bool:
    deadline = time.monotonic() + within
    while is_running():
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def _current() -> Link | None:
    link = find()
    if link and link.outdated:
        link.close()
        return None
    return link


def _start() -> Link:
    from filelock import FileLock

    make_state_dir()
    # Clients take turns here, so the second finds the daemon that the first has started.
    with FileLock(state_dir() / "start.lock", poll_interval=_POLL_SECONDS):
        deadline = time.monotonic() + _START_SECONDS
        child = None
        while time.monotonic() < deadline:
            link = find()
            if link and (child or not link.outdated):
                return link
            if link:
                link.close()
                stop()
            elif child is None:
                child = None if is_running() else _spawn()
            elif child.poll() is not None and not is_running():
                raise WmlensError("The daemon did not start", f"Read why in {log_path()}.")
            time.sleep(_POLL_SECONDS)
    raise WmlensError("The daemon does not answer", "Run `wmlens stop`, then try again.")


def _spawn() -> subprocess.Popen[bytes]:
    """Start a daemon that outlives this process, and holds neither its pipes nor its folder."""
    environment = dict(os.environ)
    if environment.get("WMLENS_HOME"):
        environment["WMLENS_HOME"] = str(state_dir())
    with log_path().open("ab") as log:
        if log.tell() > _LOG_BYTES:
            log.truncate(0)
        child = _detached(
            [sys.executable, "-P", "-m", "wmserver.daemon"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=state_dir().anchor,
            env=environment,
        )
    threading.Thread(target=child.wait, name="reap the daemon", daemon=True).start()
    return child


def _detached(command: list[str], **options: Any) -> subprocess.Popen[bytes]:
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        # Firefox ends a native host's whole job. Other parents' jobs may refuse to be left.
        with suppress(PermissionError):
            return subprocess.Popen(
                command, **options, creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB
            )
        return subprocess.Popen(command, **options, creationflags=flags)
    return subprocess.Popen(command, **options, start_new_session=True)
