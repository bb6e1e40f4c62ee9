import sys

import click

from wmcore.keys import store
from wmlens.render.terminal import plain


@click.command("remove")
@click.argument("name")
def command(name: str) -> None:
    """Delete one of your keys."""
    if sys.stdin.isatty():
        click.confirm("Without a copy, its mark can never be found again. Delete it?", abort=True)
    store.remove(name)
    click.echo(f"Removed “{plain(name)}”.")
