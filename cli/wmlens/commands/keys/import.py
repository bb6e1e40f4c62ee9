import os
import sys
from dataclasses import replace as changed
from pathlib import Path
from typing import Any

import click

from wmcore.errors import WmlensError
from wmcore.formats.registry import FORMATS
from wmcore.keys.importing import Ambiguous, import_key
from wmcore.keys.key import MAX_CONFIG_BYTES, read_small
from wmcore.text.tokens.locating import locate_tokenizer
from wmlens.options.key_options import TOKENIZER, add_and_say_so, params_option, parsed, replace_option


@click.command("import")
@click.argument("config")
@click.option("--name", help="By default, the name of the file or of the model's folder.")
@click.option("--tokenizer", default="", help=TOKENIZER)
@click.option(
    "--format", "format_name", type=click.Choice(list(FORMATS)), help="The engine, where that is unclear."
)
@params_option
@replace_option
def command(
    config: str,
    name: str | None,
    tokenizer: str,
    format_name: str | None,
    params: tuple[str, ...],
    replace: bool,
) -> None:
    """Store the key in an engine's own configuration.

    CONFIG is a JSON or YAML file, a launch script, a model's folder, the JSON or the server's command line itself,
    or - for standard input.
    """
    content, folder, default = _configuration(config)
    options: dict[str, Any] = {
        "name": name or default,
        "tokenizer": locate_tokenizer(tokenizer, Path()),
        "folder": folder,
    }
    try:
        key = import_key(content, format=format_name or "", **options)
    except Ambiguous as error:
        if not sys.stdin.isatty():
            raise WmlensError(error.cause, "Say which with --format.") from None
        choice = click.prompt(
            "Engines take this alike but mark differently. Which is it", type=click.Choice(error.choices)
        )
        key = import_key(content, format=choice, **options)
    add_and_say_so(changed(key, params=key.params | parsed(params)), replace=replace)


def _configuration(config: str) -> tuple[str | bytes, Path | None, str]:
    """The content, the folder that it lies in, and a name for its key."""
    if config == "-":
        return sys.stdin.buffer.read(MAX_CONFIG_BYTES + 1), Path(), "imported"
    if ("{" in config or " --" in config) and not os.path.lexists(config):
        return config, Path(), "imported"
    path = Path(os.path.abspath(config))  # noqa: PTH100 - the hub's cache holds links, with the model beside them
    path = path / "generation_config.json" if path.is_dir() else path
    return read_small(path), path.parent, path.parent.name if path.stem == "generation_config" else path.stem
