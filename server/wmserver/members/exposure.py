"""Where members reach a shared server. Beyond this machine, tokens and texts never travel in the clear."""

import socket
import ssl
from dataclasses import dataclass
from pathlib import Path

from wmcore.errors import WmlensError
from wmserver.service.remotes.store import is_loopback
from wmserver.state import LOOPBACK

PUBLIC_PORT = 8443


@dataclass(frozen=True)
class Exposure:
    host: str = LOOPBACK
    port: int = 0
    certificate: Path | None = None
    private_key: Path | None = None
    """None if it is in the certificate's file."""
    behind_proxy: bool = False

    def __post_init__(self) -> None:
        if self.private_key and not self.certificate:
            raise WmlensError("--tls-key was given without a certificate", "Give --tls-cert too.")
        if not (is_loopback(self.host) or self.certificate or self.behind_proxy):
            raise WmlensError(
                f"On {self.host or 'every address'} without TLS, anyone on the network could read tokens and texts",
                "Give --tls-cert and --tls-key, or --behind-proxy if a proxy adds TLS.",
            )

    @property
    def is_public(self) -> bool:
        """Members then have a socket of their own, on which the operator's token is worth nothing."""
        return bool(self.certificate or self.behind_proxy) or self.host not in (LOOPBACK, "localhost")

    def listen(self) -> socket.socket:
        """Members know the port, so no other can stand in for it."""
        port = self.port or (PUBLIC_PORT if self.is_public else 0)
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            return socket.create_server((self.host, port), family=family, backlog=512)
        except OSError as error:
            cause = f"Cannot listen on {self.host}, port {port}: {error.strerror}"
            raise WmlensError(cause, "Choose another --host or --port.") from None

    def url(self, listener: socket.socket) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.certificate else 'http'}://{host}:{listener.getsockname()[1]}"

    @property
    def knows_its_address(self) -> bool:
        """Whether `url` is what members open. A proxy has another name, and so has a host with a certificate."""
        return is_loopback(self.host) and not self.behind_proxy

    def tls(self) -> ssl.SSLContext | None:
        if not self.certificate:
            return None
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            # With no password at all, OpenSSL would ask for one on the terminal.
            context.load_cert_chain(self.certificate, self.private_key, password="")
        except OSError as error:
            detail = (
                "they are not a matching pair in PEM" if isinstance(error, ssl.SSLError) else error.strerror
            )
            cure = "Give the certificate chain and its key, with no passphrase."
            raise WmlensError(f"The TLS certificate and key cannot be loaded: {detail}", cure) from None
        return context
