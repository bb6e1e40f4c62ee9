"""The native-messaging host. A browser runs it for our extension alone, which gets the daemon's port and token.

It takes one message and gives one. No text passes through it.
"""

import json
import struct
import sys
from pathlib import Path
from typing import Any

from wmcore.errors import WmlensError
from wmcore.home import data_dir
from wmserver import lifecycle
from wmserver.state import read_address
from wmserver.version import extension_version

NAME = "local.wmlens.host"
_LENGTH = struct.Struct("=I")


def framed(message: dict[str, Any]) -> bytes:
    body = json.dumps(message).encode()
    return _LENGTH.pack(len(body)) + body


def unframed(content: bytes) -> Any:
    return json.loads(content[_LENGTH.size :])


def called_path() -> Path:
    """Exists once a browser has run the host, which is the only sign that the extension was added."""
    return data_dir() / "browser" / "called"


def _pairing(from_browser: bool) -> dict[str, Any]:
    try:
        if from_browser:
            called_path().touch()
        before, address = read_address(), lifecycle.ensure()
    except (WmlensError, OSError) as error:
        return {"error": str(error)}
    return {
        "port": address.port,
        "token": address.token,
        "version": extension_version(),
        "started": address != before,
    }


def main() -> None:
    (length,) = _LENGTH.unpack(sys.stdin.buffer.read(_LENGTH.size))
    sys.stdin.buffer.read(length)
    # A browser names the extension in the arguments.
    sys.stdout.buffer.write(framed(_pairing(from_browser=len(sys.argv) > 1)))
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
