"""What the commands that run a language model have in common."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from wmcore.keys.key import Key

key = click.option(
    "--key", "key_name", required=True, metavar="FILE", help="A key file, or a stored key's name."
)
model = click.option(
    "--model",
    required=True,
    metavar="NAME",
    help="A causal language model: its Hugging Face name or its folder.",
)
temperature = click.option("--temperature", type=click.FloatRange(0.01, 100), default=1.0, show_default=True)
top_k = click.option(
    "--top-k", type=click.IntRange(0), default=50, show_default=True, help="0 keeps every token."
)
top_p = click.option("--top-p", type=click.FloatRange(0.01, 1), default=1.0, show_default=True)


def load_key(name: str) -> "Key":
    from wmcore.keys import store
    from wmcore.keys.key import Key

    return Key.load(name) if Path(name).exists() or name.endswith(".json") else store.get(name)
