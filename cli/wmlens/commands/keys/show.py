import sys
from pathlib import Path

import click

from wmcore.keys import store


@click.command("show")
@click.argument("name")
@click.option("--secret", is_flag=True, help="Show the secret too, which makes the output a key file.")
def command(name: str, secret: bool) -> None:
    """Print one of your keys."""
    key = store.get(name)
    # A path into this user's data folder is of no use in a file that goes elsewhere.
    is_local = secret and Path(key.tokenizer).is_absolute() and Path(key.tokenizer).exists()
    click.echo(key.to_json(secret=secret, with_tokenizer=is_local and not sys.stdout.isatty()), nl=False)
    if is_local and sys.stdout.isatty():
        click.echo("To hand the key on with its tokenizer, use `wmlens keys export --output FILE`.", err=True)
