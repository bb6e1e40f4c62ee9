import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from wmlens.options import files
from wmlens.render.terminal import plain

if TYPE_CHECKING:
    from wmcore.provenance.identity import Identity

_replace = click.option("--replace", is_flag=True, help="Use it in the place of the identity that you have.")


@click.group("identity")
def command() -> None:
    """Manage who you sign texts and records as."""


def from_files(paths: Sequence[str]) -> "Identity":
    from wmcore.provenance.identity import Identity, NeedsPassword

    content = b"\n".join(map(files.read, paths))
    try:
        return Identity.from_pem(content)
    except NeedsPassword:
        if not sys.stdin.isatty():
            raise
        return Identity.from_pem(content, click.prompt("Password", hide_input=True, err=True).encode())


def _describe(signer: "Identity") -> None:
    from wmcore.provenance import trust

    click.echo(
        f"You sign as “{plain(signer.name)}”, until {signer.certificates[0].not_valid_after_utc:%Y-%m-%d}."
    )
    click.echo(f"Fingerprint: {trust.fingerprint_of(signer.anchor)}")
    click.echo("For others to trust you, publish what `wmlens identity export` prints.")


@command.command()
@click.argument("name")
@_replace
def new(name: str, replace: bool) -> None:
    """Make a private key and a certificate in the name of a person or an organisation."""
    from wmcore.provenance import identity

    identity.store(signer := identity.Identity.new(name), replace=replace)
    _describe(signer)


@command.command("import")
@click.argument("pem_files", nargs=-1, required=True, metavar="PEM...")
@_replace
def import_identity(pem_files: tuple[str, ...], replace: bool) -> None:
    """Store a private key and its certificates, such as an authority issued."""
    from wmcore.provenance import identity

    identity.store(signer := from_files(pem_files), replace=replace)
    _describe(signer)


@command.command()
def show() -> None:
    """Print the name and the fingerprint."""
    from wmcore.provenance import identity

    _describe(identity.current())


@command.command()
def export() -> None:
    """Print the certificate that others give to `wmlens trust add`. It holds no secret."""
    from wmcore.provenance import identity, trust

    click.echo(trust.pem_of(identity.current().anchor), nl=False)
