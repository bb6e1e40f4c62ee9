import sys
from pathlib import Path

import click

from wmcore.keys import catalogue
from wmcore.text.tokens import tokenizers
from wmcore.text.tokens.locating import locate_tokenizer
from wmlens.options import inputs
from wmlens.options.key_options import TOKENIZER
from wmlens.render.terminal import complain


@click.command("fetch")
@click.option(
    "--from", "copies", multiple=True, metavar="MODEL", help=f"Take one from here instead. {TOKENIZER}"
)
def command(copies: tuple[str, ...]) -> None:
    """Download the tokenizers that the published keys still lack."""
    for copy in copies:
        click.echo(f"The catalogue has the tokenizer of {tokenizers.supply(locate_tokenizer(copy, Path()))}.")
    failures = [] if copies else inputs.fetch_catalogue(retry=True)
    for error in failures:
        complain(str(error))
    families, missing = catalogue.families(), catalogue.wanted(retry=True)
    click.echo(f"{len(families) - len(missing)} of the catalogue's {len(families)} tokenizers are at hand.")
    if failures:
        click.echo(
            "`wmlens keys fetch --from MODEL` takes one from a model that you have, such as ollama:NAME."
        )
    sys.exit(2 if failures else 0)
