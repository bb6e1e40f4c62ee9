from dataclasses import replace as changed
from pathlib import Path

import click

from wmcore.keys.key import Key
from wmlens.options.key_options import add_and_say_so, replace_option


@click.command("add")
@click.argument("file", type=Path)
@click.option("--name", help="Store it under this name.")
@replace_option
def command(file: Path, name: str | None, replace: bool) -> None:
    """Store a key file."""
    key = Key.load(file)
    add_and_say_so(changed(key, name=name) if name else key, replace=replace)
