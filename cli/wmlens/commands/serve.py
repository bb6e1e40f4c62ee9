"""`wmlens serve`: run the daemon in this terminal."""

from pathlib import Path

import click
from click.core import ParameterSource

from wmserver.state import IDLE_MINUTES, LOOPBACK, Address

_ONLY_SHARED = ("host", "tls_cert", "tls_key", "behind_proxy")


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    help="The port to prefer. Default: any free one, or 8443 with --tls-cert or --behind-proxy.",
)
@click.option(
    "--idle",
    type=click.FloatRange(0),
    default=IDLE_MINUTES,
    show_default=True,
    metavar="MINUTES",
    help="Exit after this long without a request; 0 for never. A shared server never does.",
)
@click.option("--shared", is_flag=True, help="Also check texts for members, who get answers but no keys.")
@click.option("--host", default=LOOPBACK, show_default=True, metavar="ADDRESS", help="Where members connect.")
@click.option("--tls-cert", type=Path, metavar="FILE", help="Serve members over TLS, with this chain in PEM.")
@click.option("--tls-key", type=Path, metavar="FILE", help="The certificate's private key.")
@click.option("--behind-proxy", is_flag=True, help="Declare that members come through a proxy that adds TLS.")
def command(
    port: int,
    idle: float,
    shared: bool,
    host: str,
    tls_cert: Path | None,
    tls_key: Path | None,
    behind_proxy: bool,
) -> None:
    """Run the daemon that the page, editors and browsers use.

    They start it by themselves when they need it, so this command is mostly for --shared.
    """
    _refuse_misplaced(shared)
    if shared:
        from wmserver.members.exposure import Exposure

        exposure = Exposure(host, port, tls_cert, tls_key, behind_proxy)
        from wmserver.members.run import serve_shared

        serve_shared(exposure, lambda url: click.echo(f"Serving members on {url}. Ctrl+C stops."))

    from wmserver.daemon.run import serve

    def announce(address: Address) -> None:
        if port not in (0, address.port):
            click.echo(f"Port {port} is taken.", err=True)
        click.echo(f"Listening on {address.url}. `wmlens open` shows the page; Ctrl+C stops.")

    serve(port, idle, announce)


def _refuse_misplaced(shared: bool) -> None:
    source_of = click.get_current_context().get_parameter_source
    for name in () if shared else _ONLY_SHARED:
        if source_of(name) is not ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name.replace('_', '-')} needs --shared.")
