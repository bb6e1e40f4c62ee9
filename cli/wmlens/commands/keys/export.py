import json
import sys
from pathlib import Path

import click

from wmcore.errors import WmlensError
from wmcore.keys import store
from wmcore.keys.exporting import ENGINES, export_for
from wmlens.options.key_options import write_secret


@click.command("export")
@click.argument("name")
@click.option("--for", "engine", type=click.Choice(ENGINES), help="Give this engine's configuration instead.")
@click.option("--output", type=Path, help="Write to this new file, which only you can read.")
def command(name: str, engine: str | None, output: Path | None) -> None:
    """Give out a key, secret included: as one file with its tokenizer, or as an engine's configuration."""
    key = store.get(name)
    if engine:
        export = export_for(key, engine)
        content, usage = json.dumps(export.config) + "\n", export.usage
    elif not output and sys.stdout.isatty():
        raise WmlensError(
            "a key with its tokenizer is too long to print", "Give --output FILE, or --for ENGINE."
        )
    else:
        content = key.to_json(secret=True, with_tokenizer=True)
        usage = (
            "Add it with `wmlens keys add FILE` or on the page's Keys screen; it needs no download."
            " Whoever holds it can forge and remove the mark."
        )
    if output:
        write_secret(output, content)
    else:
        click.echo(content, nl=False)
    click.echo(f"Wrote {output}. {usage}" if output else usage, err=True)
