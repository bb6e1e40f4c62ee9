"""What a daemon and its clients share on disk: `daemon.json`, and a lock that is held while it lives."""

import hmac
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from wmcore.home import state_dir, when_free, write_private

LOOPBACK = "127.0.0.1"
IDLE_MINUTES = 60.0


@dataclass(frozen=True)
class Address:
    port: int
    token: str = field(repr=False)
    pid: int

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}"

    def proof(self, challenge: str) -> str:
        """What only the holder of the token can answer. Naming the port makes a relayed answer useless."""
        return hmac.new(self.token.encode(), f"{self.port}:{challenge}".encode(), "sha256").hexdigest()


def address_path() -> Path:
    return state_dir() / "daemon.json"


def lock_path() -> Path:
    """The system releases this lock however the daemon dies, which neither a pid nor a port can promise."""
    return state_dir() / "daemon.lock"


def log_path() -> Path:
    return state_dir() / "daemon.log"


def last_port() -> int:
    """Where the last daemon listened, which a page that is still open will try. 0 if that is not known."""
    try:
        return int((state_dir() / "last-port").read_bytes()) % 65536
    except (OSError, ValueError):
        return 0


def remember_port(port: int) -> None:
    write_private(state_dir() / "last-port", str(port).encode())


def make_state_dir() -> None:
    state_dir().mkdir(mode=0o700, parents=True, exist_ok=True)


def read_address() -> Address | None:
    """The address that the last daemon left, or None if the file is missing or damaged."""
    try:
        fields = json.loads(when_free(address_path().read_bytes))
        return Address(int(fields["port"]), str(fields["token"]), int(fields["pid"]))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None


def forget_address() -> None:
    when_free(lambda: address_path().unlink(missing_ok=True))


def write_address(address: Address) -> None:
    write_private(address_path(), json.dumps(asdict(address)).encode())
