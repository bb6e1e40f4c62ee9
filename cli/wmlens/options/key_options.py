"""What several of the `wmlens keys` commands take, and how they store a key."""

import json
from pathlib import Path
from typing import Any

import click

from wmcore import wording
from wmcore.check.keyring import store_key
from wmcore.errors import WmlensError
from wmcore.home import write_private
from wmcore.keys import store
from wmcore.keys.key import Key
from wmlens.render.terminal import plain
from wmlens.render.verdicts import paragraph

TOKENIZER = (
    "The model: its name on the Hugging Face Hub, ollama:NAME, its folder, or a tokenizer.json, GGUF,"
    " SentencePiece, tiktoken or tekken.json file."
)

replace_option = click.option("--replace", is_flag=True, help="Replace your key of the same name.")
params_option = click.option(
    "--param", "params", multiple=True, metavar="NAME=VALUE", help="Set a parameter, such as rng=cuda."
)


def parsed(params: tuple[str, ...]) -> dict[str, Any]:
    def value(text: str) -> Any:
        try:
            return json.loads(text)
        except ValueError:
            return text

    if not all("=" in param for param in params):
        raise WmlensError("a --param has no value", "Write it as NAME=VALUE.")
    return {name: value(text) for name, text in (param.split("=", 1) for param in params)}


def add_and_say_so(key: Key, *, replace: bool) -> None:
    try:
        store_key(key, replace=replace)
    except store.NameTaken as error:
        raise WmlensError(error.cause, "Choose another with --name, or give --replace.") from None
    click.echo(f"Added “{plain(key.name)}” ({key.format}).")
    if key.published:
        paragraph(wording.FORGEABLE)
    if missing := key.settings.unsettled([0]):
        paragraph(
            f"It leaves out {' and '.join(missing)}, so each check tries the plausible values.", dim=True
        )


def write_secret(path: Path, content: str) -> None:
    """To a new file that only the user can read."""
    try:
        write_private(path, content.encode(), replace=False)
    except FileExistsError:
        raise WmlensError(f"{path} exists already", "Choose another name, or delete that file.") from None
