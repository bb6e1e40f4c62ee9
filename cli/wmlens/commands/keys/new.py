from pathlib import Path

import click

from wmcore.check.keyring import store_key
from wmcore.errors import WmlensError
from wmcore.formats.registry import FORMATS
from wmcore.keys import store
from wmcore.keys.generating import DEFAULT_FORMAT, new_key
from wmcore.text.tokens.locating import locate_tokenizer
from wmlens.options.key_options import TOKENIZER, params_option, parsed
from wmlens.render.terminal import plain
from wmlens.render.verdicts import paragraph


@click.command("new")
@click.argument("name")
@click.option("--tokenizer", default="", help=f"{TOKENIZER} Not for publicly-detectable.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(FORMATS)),
    help="By default, the kind that suits a chatbot.",
)
@params_option
def command(name: str, tokenizer: str, format_name: str | None, params: tuple[str, ...]) -> None:
    """Make and store a key with a random secret."""
    if not tokenizer and FORMATS[format_name or DEFAULT_FORMAT].needs_tokenizer:
        raise WmlensError("the key needs its model's tokenizer", "Name the model with --tokenizer.")
    key = new_key(name, format_name or "", locate_tokenizer(tokenizer, Path()), parsed(params))
    try:
        store_key(key)
    except store.NameTaken as error:
        raise WmlensError(error.cause, "Choose another name.") from None
    click.echo(f"Made “{plain(name)}” ({key.format}).")
    if not key.tokenizer:
        paragraph("`wmlens keys show NAME` prints its public half, which anyone may have.")
        return
    paragraph("`wmlens gateway --key NAME` marks a chat server's answers with it.")
    if engine := FORMATS[key.format].engine:
        paragraph(f"`wmlens keys export NAME --for {engine}` prints that engine's configuration.")
    paragraph(
        "`wmlens keys export NAME --output FILE` writes a copy, without which a lost key's mark is lost."
    )
