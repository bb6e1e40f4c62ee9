"""`wmlens remotes`: checkers on other machines."""

import json
import sys
from typing import get_args

import click

from wmlens.options import files
from wmlens.render.terminal import complain, plain
from wmserver.service.remotes import store
from wmserver.service.remotes.store import Kind, Remote


@click.group("remotes")
def command() -> None:
    """Manage the checkers on other machines that explicit checks also ask."""


@command.command()
@click.argument("name")
@click.argument("url", required=False)
@click.option(
    "--kind",
    type=click.Choice(get_args(Kind)),
    default="shared",
    show_default=True,
    help="A server run with `wmlens serve --shared`, or Mistral's detection endpoint, whose URL is known.",
)
@click.option("--ca", metavar="FILE", help="Trust this certificate for it, in place of the system's.")
@click.option("--replace", is_flag=True, help="Replace the remote that has this name.")
def add(name: str, url: str | None, kind: Kind, ca: str | None, replace: bool) -> None:
    """Add a remote. From then on, every explicit check sends its text there.

    The token is asked for, or read from standard input. As an argument it would stay in the shell's history.
    """
    if not url and kind == "shared":
        raise click.UsageError("Give the server's URL.")
    url = (url or store.MISTRAL_URL).rstrip("/")
    store.refuse_unsafe(url)
    remote = Remote(name=name, kind=kind, url=url, authority=_authority(ca) if ca else None, token=_token())
    store.add(remote, replace=replace)
    click.echo(f"Added “{name}”. Explicit checks now send their text to {url}.")
    if kind == "shared":
        _greet(remote)


@command.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each remote.")
def list_remotes(as_json: bool) -> None:
    """List the remotes, without their tokens."""
    remotes = store.load()
    for remote in remotes:
        fields = {"name": remote.name, "kind": remote.kind, "url": remote.url}
        click.echo(json.dumps(fields) if as_json else "  ".join(map(plain, fields.values())))
    if not (remotes or as_json):
        click.echo("There are no remotes, so no text leaves this machine.")


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Stop sending text to a remote, and forget its token."""
    store.remove(name)
    click.echo(f"Removed “{plain(name)}”.")


def _token() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Token", hide_input=True, err=True)).strip()
    return sys.stdin.buffer.read(10_000).decode("utf-8-sig", errors="replace").strip()


def _authority(path: str) -> str:
    from cryptography.hazmat.primitives.serialization import Encoding

    from wmcore.provenance.trust import certificates_in

    return "".join(
        each.public_bytes(Encoding.PEM).decode() for each in certificates_in(files.read(path), path)
    )


def _greet(remote: Remote) -> None:
    """A wrong address or token shows now. The remote is kept all the same, since it may only be down."""
    import asyncio

    from wmserver.messages.control import Membership
    from wmserver.service.remotes.transport import Unanswered, call, quoted

    try:
        membership = asyncio.run(call(remote, "/v1/member", None, Membership))
        click.echo(f"It knows you as “{quoted(remote, membership.name)}”.")
    except Unanswered as failure:
        complain(f"“{remote.name}” cannot be used yet. {failure.why}")
